//! Finds `project-context.md`, in which a project keeps its rules for code.

use camino::{Utf8Path, Utf8PathBuf};

/// The first such file in `folders` or in the usual places, relative to `root`.
pub(crate) fn find(root: &Utf8Path, folders: &[&Utf8Path]) -> Option<Utf8PathBuf> {
    let folders = folders.iter().copied().chain(["_bmad-output", "docs", ""].map(Utf8Path::new));
    folders.map(|folder| folder.join("project-context.md")).find(|path| root.join(path).is_file())
}
