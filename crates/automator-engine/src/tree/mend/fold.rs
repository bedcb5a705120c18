//! Takes an agent's commits off its lane's branch early, if they hold what no ref of ours may reach.

use automator_git::Changes;

use crate::Result;
use crate::trailers::collect_messages;
use crate::tree::Workspace;

/// Their changes stay in the tree, and their messages go into the item's commit. The gate would do
/// the same later. Says whether there were any.
pub(super) fn fold_private_commits(
    workspace: &mut Workspace<'_>,
    changes: &Changes,
) -> Result<bool> {
    let (repo, base) = (workspace.repo()?.clone(), workspace.base.git.head.clone());
    let is_plain = workspace.base.lane.is_some()
        && changes.head != base
        && !changes.branch_changed
        && repo.operation_in_progress().is_none()
        && workspace.lost_base(changes.head.as_ref())?.is_none();
    let Some(head) = changes.head.as_ref().filter(|_| is_plain) else { return Ok(false) };
    let Some(last) = workspace.context.turn.borrow().checkpoint.clone() else { return Ok(false) };
    if !repo.saved(&last.reference)?.is_some_and(|saved| saved.lacks_commits()) {
        return Ok(false);
    }
    collect_messages(&mut workspace.base.messages, &repo, base.as_ref().as_slice(), head)?;
    workspace.save_base()?;
    repo.uncommit(base.as_ref(), head)?;
    repo.commit_scaffolding(&workspace.base.git)?;
    Ok(true)
}
