//! The branch that lanes start from and land on.

use automator_git::{Baseline, Obstacle};
use camino::Utf8PathBuf;

use super::file_set::{FileSet, once};
use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::journal::CleanStop;

impl Context {
    fn branch_file(&self) -> Utf8PathBuf {
        self.folder.path().join("branch.json")
    }

    /// The user's checkout, in which only shared files count as dirty, and those files.
    pub(super) fn look_at_branch(&self) -> Result<(Baseline, FileSet)> {
        let (main, shared) = (self.main_repo()?, self.workflow().shared_files());
        // Not in the middle of a landing, when the branch has moved and the board has not.
        let _landing = self.users_branch();
        if let Some(operation) = main.operation_in_progress() {
            return Err(Error::refused(
                format!("your checkout is in the middle of a {operation}"),
                "finish or abort it, then resume",
            ));
        }
        let tip = main.baseline(|path| !shared.iter().any(|file| file == path))?;
        let expected = once(&self.branch_file(), || Ok(tip.branch.clone()))?;
        if expected != tip.branch {
            let moved = Obstacle::BranchChanged { expected, found: tip.branch };
            return Err(Error::refused(moved.to_string(), "switch back, then resume"));
        }
        Ok((tip, FileSet::read(main.root(), &shared)?))
    }

    /// A branch that the user chose during a pause is the run's from here on.
    pub(crate) fn follow_branch(&self, stop: &CleanStop) -> Result<()> {
        if self.branch_file().exists() && self.main_repo()?.branch()? != stop.branch {
            automator_fs::remove_if_present(&self.branch_file())?;
        }
        Ok(())
    }
}
