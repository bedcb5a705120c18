//! The branches that an agent committed to beside its own. They are the user's to delete.

use automator_git::CommitId;
use automator_toolchain::was_written_since;
use jiff::Timestamp;

use crate::Result;
use crate::tree::file_time::system_time;
use crate::tree::{Workspace, new_secrets};

/// Names those that hold commits which the tree at `head` lacks, or a secret.
pub(super) fn name_side_branches(
    workspace: &Workspace<'_>,
    head: Option<&CommitId>,
    since: Timestamp,
) -> Result<()> {
    let (repo, baseline) = (workspace.repo()?, &workspace.base.git);
    let (Some(base), Some(head)) = (&baseline.head, head) else { return Ok(()) };
    // Reading the reflog costs more with each item that a lane has served, and most agents leave it
    // alone. A repository with a reftable has no such file, and is always asked.
    let reflog = repo.git_dir().join("logs/HEAD");
    if reflog.exists() && !was_written_since(&reflog, system_time(since)) {
        return Ok(());
    }
    for (name, tip) in repo.branches_committed_to(base, since.as_second())? {
        if baseline.branch.as_ref() == Some(&name) {
            continue;
        }
        let (added, gate) = (repo.added_by_commits(Some(base), &tip)?, &workspace.gate());
        let has_secret = added
            .iter()
            .any(|(path, lines)| !new_secrets(gate, (repo, Some(base)), path, lines).is_empty());
        let holds = match (has_secret, repo.is_ancestor(&tip, head)?) {
            (true, true) => "a secret; do not push it",
            (true, false) => "work that the item may lack, and a secret; do not push it",
            (false, false) => "work that the item may lack",
            (false, true) => continue,
        };
        let line = format!("its agent left the branch {name}, whose commits hold {holds}");
        if !workspace.context.turn.borrow().seen.side_branches.contains(&line) {
            workspace.context.remark(line.clone());
            workspace.context.remember(|seen| _ = seen.side_branches.insert(line));
        }
    }
    Ok(())
}
