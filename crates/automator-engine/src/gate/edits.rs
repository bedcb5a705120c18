//! An item's change, as text.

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
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a deleted one.
    pub after: Option<String>,
}

pub(crate) fn edits(workspace: &Workspace<'_>, changes: &Changes) -> Result<Vec<Edit>> {
    edits_since(workspace, workspace.base.git.head.as_ref(), &changes.work)
}

pub(super) fn edits_since(
    workspace: &Workspace<'_>,
    commit: Option<&CommitId>,
    paths: &[Utf8PathBuf],
) -> Result<Vec<Edit>> {
    let mut before = match commit {
        Some(commit) => workspace.repo()?.files_in(commit, paths, LARGEST_TEXT)?,
        None => Default::default(),
    };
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
