//! A tree whose changes have only just been listed, for a question that changes nothing.

use camino::{Utf8Path, Utf8PathBuf};

use super::Workspace;
use crate::workflow::{Result, Tree};

pub(crate) struct AsListed<'a> {
    pub workspace: &'a Workspace<'a>,
    pub work: &'a [Utf8PathBuf],
}

impl Tree for AsListed<'_> {
    fn root(&self) -> &Utf8Path {
        self.workspace.root()
    }

    fn baseline_commit(&self) -> Option<&str> {
        self.workspace.baseline_commit()
    }

    fn changed(&self) -> Result<Vec<Utf8PathBuf>> {
        Ok(self.work.to_vec())
    }

    fn marked_in_checkout(&self) -> Result<Vec<Utf8PathBuf>> {
        self.workspace.marked_in_checkout()
    }

    fn is_ignored(&self, path: &Utf8Path) -> Result<bool> {
        self.workspace.is_ignored(path)
    }

    fn fingerprint(&self, ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String> {
        Ok(self.workspace.digest_of(self.work.iter().filter(|path| !ignore(path))))
    }
}
