//! The engine's own step that mends, and what must follow it.

use automator_agents::Report;
use automator_core::{Outcome, Proof, Step};
use automator_git::CommitId;
use serde::Deserialize;
use serde_json::json;

use crate::file_set::FileSet;
use crate::gate::{Refusal, cut_work, inspect_early, old_tests, remember_dropped, remember_notes};
use crate::tree::{Workspace, checkpoint};
use crate::workflow::{Brief, End, Mark, Subject, Tree};
use crate::{Entry, Result, steps};

pub(super) fn brief(workspace: &Workspace<'_>, subject: Subject) -> Result<Brief> {
    let context = workspace.context;
    let mut brief = Brief::new(subject, "");
    let (last, inventory) = checkpoint(workspace, &workspace.footprint()?)?;
    let has_conflict = crate::gate::open_conflict(workspace)?.is_some();
    let refusal = inspect_early(workspace, &inventory.changes)?;

    let mut seen = context.turn.borrow().seen.clone();
    if seen.before_fixes.is_none() {
        seen.before_fixes = Some(old_tests::fingerprints(workspace)?);
    }
    // What came out of the user's stash is not the item's work, and the fix is to remove it.
    if !matches!(refusal, Some(Refusal::UsersStash(..))) {
        seen.cuts = cut_work::before_fix(workspace, &inventory.changes)?;
    }
    if seen != context.turn.borrow().seen {
        context.turn.borrow_mut().seen = seen.clone();
        // Once the agent runs, nobody could work this out again.
        context
            .outbox
            .save(Entry::Seen { item: context.state.item.id.clone(), seen: Box::new(seen) })?;
    }
    brief.before = json!({
        "tree": workspace.fingerprint(&|_| false)?,
        "has_conflict": has_conflict,
        "checkpoint": last.commit,
        "is_for_versions": matches!(refusal, Some(Refusal::LostVersions(_))),
        "is_for_stash": matches!(refusal, Some(Refusal::UnprovenInStash(_))),
    });
    Ok(brief)
}

/// A fix is proven by the checks and the gate, which follow. Only one that was cut short is not.
pub(super) fn judge(
    workspace: &Workspace<'_>,
    marks: &FileSet,
    end: &End<'_>,
    report: &Report,
) -> Result<Outcome> {
    let is_idle = end.before["tree"] == workspace.fingerprint(&|_| false)?;
    workspace.engine().workflow.guard(&workspace.site(), marks, end)?;
    workspace.mark(Mark::Unproven)?;
    remember_dropped(workspace)?;
    let weakened = match Option::<CommitId>::deserialize(&end.before["checkpoint"])? {
        Some(checkpoint) => {
            remember_notes(workspace, &checkpoint)?;
            old_tests::weakened_by_fix(workspace, &checkpoint)?
        }
        None => Vec::new(),
    };
    let has_weakened = cut_work::after_fix(workspace)? || !weakened.is_empty();
    workspace.context.remember(|seen| seen.weakened.extend(weakened));
    if report.fault.is_some() || report.question.is_some() || workspace.context.was_stopped() {
        return Ok(Outcome::Unproven { reason: "the fix is unfinished".to_owned() });
    }
    if end.before["is_for_versions"] == true {
        workspace.context.remember(|seen| seen.is_told_of_versions = true);
    }
    if end.before["is_for_stash"] == true {
        workspace.context.remember(|seen| seen.is_told_of_stash = true);
    }
    let answers_audit = |step: &Step| step.name == steps::AUDIT && step.detail != 1;
    if is_idle && workspace.context.state.remaining().nth(2).is_some_and(answers_audit) {
        // Another audit of the same tree would be bought for nothing.
        let refusal = workspace.context.state.current().and_then(|fix| fix.feedback.as_deref());
        return Ok(Outcome::Unproven {
            reason: format!("it changed nothing. {}", refusal.unwrap_or_default()),
        });
    }
    let did = if is_idle { "it changed nothing" } else { "it changed the work" };
    let mut proof = Proof::new(format!("{did}; the checks and the gate judge it again"));
    if needs_audit(workspace, has_weakened || end.before["has_conflict"] == true)? {
        workspace.context.trace(
            "an audit follows: the fix changed tests, cut work or settled a conflict, and no review is left",
        );
        proof.next = vec![steps::verify(workspace.engine()), steps::audit(1)];
    }
    Ok(Outcome::Proven(proof))
}

/// Whether the fixes have done what no check can judge, and no review is still to come.
fn needs_audit(workspace: &Workspace<'_>, is_doubtful: bool) -> Result<bool> {
    if workspace.context.state.remaining().any(steps::is_review)
        || crate::gate::open_conflict(workspace)?.is_some()
    {
        return Ok(false);
    }
    let now = old_tests::fingerprints(workspace)?;
    let before = workspace.context.turn.borrow().seen.before_fixes.clone().unwrap_or_default();
    Ok(is_doubtful || now.iter().any(|(path, print)| before.get(path) != Some(print)))
}
