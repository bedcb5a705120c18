use std::io;

use camino::{Utf8Path, Utf8PathBuf};

/// A file operation that failed, with the path concerned.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} `{path}`: {cause}")]
#[non_exhaustive]
pub struct FsError {
    /// What was tried, as a verb: `read`, `write`.
    pub action: &'static str,
    /// The file or folder.
    pub path: Utf8PathBuf,
    /// What the system answered.
    pub cause: io::Error,
}

impl FsError {
    /// Makes a function for `map_err` that names the action and the path.
    pub fn on(action: &'static str, path: &Utf8Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { action, path: path.to_owned(), cause }
    }

    /// Whether the path, or a folder on the way to it, does not exist.
    pub fn is_not_found(&self) -> bool {
        matches!(self.cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
    }
}
