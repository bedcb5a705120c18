//! Temporary folders, in the place that the host's environment names.

use camino::{Utf8Path, Utf8PathBuf};

use crate::error::Result;
use crate::project::host::Host;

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
