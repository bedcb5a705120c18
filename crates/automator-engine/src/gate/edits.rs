//! An item's change, as text.

use std::collections::BTreeMap;

use automator_git::{Changes, CommitId};
use camino::Utf8PathBuf;

use crate::Result;
use crate::tree::{Workspace, text};
use crate::workflow::Tree;

/// A larger file is data, whose lines are not compared.
const LARGEST_TEXT: u64 = 2 << 20;

/// One changed file. Bytes that are no text count as an empty file.
pub(crate) struct Edit {
    pub path: Utf8PathBuf,
    /// `None` for a new file, and for a shared one, which holds neither tests nor checks.
    pub before: Option<String>,
    /// `None` for a deleted one.
    pub after: Option<String>,
}

pub(crate) fn edits(workspace: &Workspace<'_>, changes: &Changes) -> Result<Vec<Edit>> {
    let (repo, base) = (workspace.repo()?, workspace.base.git.head.as_ref());
    let shared = workspace.engine().files.shared_paths();
    // Git is not started for an item that has only added files.
    let is_new =
        |path: &Utf8PathBuf| changes.head.as_ref() == base && changes.is_untracked(repo, path);
    let mut old = changes.work.clone();
    old.retain(|path| !is_new(path) && !shared.contains(path));
    let before = base.map(|base| repo.files_in(base, &old, LARGEST_TEXT)).transpose()?;
    compare(workspace, before.unwrap_or_default(), &changes.work)
}

pub(super) fn edits_since(
    workspace: &Workspace<'_>,
    commit: &CommitId,
    paths: &[Utf8PathBuf],
) -> Result<Vec<Edit>> {
    compare(workspace, workspace.repo()?.files_in(commit, paths, LARGEST_TEXT)?, paths)
}

fn compare(
    workspace: &Workspace<'_>,
    mut before: BTreeMap<Utf8PathBuf, Vec<u8>>,
    paths: &[Utf8PathBuf],
) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for path in paths {
        let place = workspace.root().join(path);
        let after = match place.symlink_metadata() {
            Ok(file) if file.is_file() && file.len() <= LARGEST_TEXT => {
                automator_fs::read_if_present(&place)?
            }
            Ok(_) => Some(Vec::new()),
            Err(_) => None,
        };
        edits.push(Edit {
            path: path.clone(),
            before: before.remove(path).as_deref().map(text),
            after: after.as_deref().map(text),
        });
    }
    Ok(edits)
}
