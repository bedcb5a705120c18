//! Finds the git folder that a project lies under, without running git.

use camino::{Utf8Path, Utf8PathBuf};

/// A project's place in a git checkout.
pub(crate) struct Checkout {
    /// The project's root.
    pub root: Utf8PathBuf,
    /// The root as seen from the top of the checkout. It is empty for a project at the top.
    pub below_top: Utf8PathBuf,
    /// This checkout's own git folder, which for a linked worktree is not the common one.
    pub git_folder: Utf8PathBuf,
}

impl Checkout {
    /// The nearest checkout that holds `root`.
    pub fn around(root: &Utf8Path) -> Option<Self> {
        let (top, git_folder) = root.ancestors().find_map(|top| Some((top, git_folder(top)?)))?;
        let below_top = root.strip_prefix(top).ok()?.to_owned();
        Some(Self { root: root.to_owned(), below_top, git_folder })
    }
}

fn git_folder(top: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut folder = top.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that names the folder.
    if folder.is_file() {
        let pointer = String::from_utf8(automator_fs::read(&folder).ok()?).ok()?;
        folder = top.join(pointer.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n']));
    }
    folder.join("HEAD").exists().then_some(folder)
}
