//! Temporary folders, in the place that the host's environment names.

use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};

use crate::{Host, Result};

/// A private folder that is removed when this is dropped.
pub(crate) struct Scratch(Utf8PathBuf);

impl Scratch {
    pub fn new(host: &Host, name: &str) -> Result<Self> {
        host.new_temporary_folder(&format!("{name}-{}", std::process::id())).map(Self)
    }

    pub fn path(&self) -> &Utf8Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = std::fs::remove_dir_all(&self.0) {
            tracing::warn!("cannot remove {}: {error}", self.0);
        }
    }
}

impl Host {
    /// A private folder that did not exist, with a name that is easy to type.
    pub(crate) fn new_temporary_folder(&self, name: &str) -> Result<Utf8PathBuf> {
        let parent = Utf8Path::new(self.var("TMPDIR").unwrap_or("/tmp"));
        let parent = parent.canonicalize_utf8().map_err(FsError::on("open", parent))?;
        let (mut folder, mut number) = (parent.join(name), 1);
        loop {
            match std::fs::DirBuilder::new().mode(0o700).create(&folder) {
                Ok(()) => return Ok(folder),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(FsError::on("create", &folder)(error).into()),
            }
            folder = parent.join(format!("{name}-{number}"));
        }
    }
}
