//! The one way to a commit that may land, for every kind of work and in every tree.

mod checks;
mod refusal;

use automator_git::{Changes, CommitId, CommitOutcome};
use automator_text::one_line;

pub(crate) use self::checks::run_checks;
pub(crate) use self::refusal::Refusal;
use crate::Result;
use crate::file_set::is_under;
use crate::tree::{Inventory, Workspace};
use crate::workflow::{Footprint, Mark, Message};

/// A commit that the gate has passed. Landing needs one, and only this module can make one.
pub(crate) struct Passed {
    commit: Option<CommitId>,
}

impl Passed {
    /// `None` if there was nothing to commit.
    pub fn commit(&self) -> Option<&CommitId> {
        self.commit.as_ref()
    }
}

pub(crate) type Verdict = std::result::Result<Passed, Refusal>;

/// Judges the item's work, and commits it in its own tree. After a refusal there is no commit, and
/// nothing says that the item is done.
pub(crate) fn judge(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: Inventory,
) -> Result<Verdict> {
    let verdict = try_to_pass(workspace, footprint, inventory);
    if !matches!(verdict, Ok(Ok(_))) {
        workspace.mark(Mark::Unproven)?;
    }
    verdict
}

fn try_to_pass(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: Inventory,
) -> Result<Verdict> {
    if let Some(refusal) = inspect(workspace, footprint, &inventory.changes)? {
        return Ok(Err(refusal));
    }
    if let Some(refusal) = run_checks(workspace, footprint, inventory.changes)? {
        return Ok(Err(refusal));
    }
    workspace.mark(Mark::Done)?;
    let (repo, changes) = (workspace.repo()?.clone(), Inventory::of(workspace)?.changes);
    let text =
        commit_text(&footprint.message, &workspace.base.messages, &workspace.trailer("Item"));
    // Commits that could not be folded still get one on top that names the item.
    let has_commits = changes.head != workspace.base.git.head;
    let commit = match repo.commit_work(&changes, &text, has_commits)? {
        CommitOutcome::Committed(commit) => commit,
        CommitOutcome::Refused { output } => return Ok(Err(Refusal::Hook(output))),
        _ => return Ok(Ok(Passed { commit: None })),
    };
    if workspace.engine().checks.is_empty() {
        return Ok(Ok(Passed { commit: Some(commit) }));
    }
    // The hooks may have rewritten the code. Where they have not, this runs nothing.
    let checked =
        Inventory::of(workspace).and_then(|it| run_checks(workspace, footprint, it.changes));
    if matches!(checked, Ok(None)) {
        return Ok(Ok(Passed { commit: Some(commit) }));
    }
    repo.uncommit(changes.head.as_ref(), &commit)?;
    Ok(checked?.map_or(Ok(Passed { commit: Some(commit) }), Err))
}

/// What can be told without running anything.
fn inspect(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    if let Some(refusal) = open_conflict(workspace)? {
        return Ok(Some(refusal));
    }
    if !workspace.base.is_vouched_for {
        if let Some(refusal) = missing_work(workspace, footprint, changes) {
            return Ok(Some(refusal));
        }
        let left = workspace.engine().workflow.steps_left(&workspace.site(), Some(Vec::new()))?;
        if let Some(step) = left.into_iter().next() {
            return Ok(Some(Refusal::StepUndone(step)));
        }
    }
    let repositories = changes.unfinished_repositories(workspace.repo()?);
    if !repositories.is_empty() {
        return Ok(Some(Refusal::InnerChanges(repositories)));
    }
    Ok((!changes.misnamed.is_empty()).then(|| Refusal::Misnamed(changes.misnamed.clone())))
}

/// A conflict from the last merge that is still there.
pub(crate) fn open_conflict(workspace: &Workspace<'_>) -> Result<Option<Refusal>> {
    let with = |marked: bool| -> Vec<_> {
        let conflicts = workspace.base.conflicts.iter().filter(|it| it.marked == marked);
        conflicts.map(|conflict| conflict.path.clone()).collect()
    };
    if !with(false).is_empty() {
        return Ok(Some(Refusal::UnmarkedConflict(with(false))));
    }
    // Only files that we merged can hold our markers. Elsewhere they may be a test's data.
    let marked = workspace.repo()?.with_conflict_markers(&with(true));
    Ok((!marked.is_empty()).then_some(Refusal::Conflict(marked)))
}

/// Refuses an item with nothing but paperwork, if it needs work or once had some.
pub(crate) fn missing_work(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Option<Refusal> {
    let is_extra = workspace.context.state.item.extra;
    if is_extra || changes.work.iter().any(|path| workspace.is_work(path, footprint)) {
        return None;
    }
    let turn = workspace.context.turn.borrow();
    match turn.checkpoint.as_ref().and_then(|last| last.with_work.clone()) {
        Some(commit) => Some(Refusal::WorkIsGone(commit)),
        None => footprint.needs_work.then_some(Refusal::NoWork),
    }
}

/// Commits the history of an item that was set aside. It holds no code, so only the hooks judge it.
pub(crate) fn judge_history(workspace: &Workspace<'_>, footprint: &Footprint) -> Result<Verdict> {
    let mut changes = workspace.changes()?;
    changes.work.retain(|path| is_under(path, &footprint.history));
    let subject = format!("chore: record that {} was set aside", workspace.context.state.item.id);
    let message = Message { subject, body: String::new() };
    let text = commit_text(&message, &[], &workspace.trailer("Aside"));
    Ok(match workspace.repo()?.commit_work(&changes, &text, false)? {
        CommitOutcome::Committed(commit) => Ok(Passed { commit: Some(commit) }),
        CommitOutcome::Refused { output } => Err(Refusal::Hook(output)),
        _ => Ok(Passed { commit: None }),
    })
}

fn commit_text(message: &Message, agents_messages: &[String], trailer: &str) -> String {
    let subject = one_line(&message.subject);
    let mut parts = vec![subject.as_str(), message.body.trim()];
    parts.extend(agents_messages.iter().map(String::as_str));
    parts.push(trailer);
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}
