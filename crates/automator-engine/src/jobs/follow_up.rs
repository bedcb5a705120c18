//! What the engine adds to the proof of a workflow's step.

use automator_core::{Outcome, Proof, Step, Tries};
use automator_git::Changes;

use crate::gate::{check_names, inspect_early, old_tests};
use crate::tree::Workspace;
use crate::{Result, steps};

/// Keeps a review from being paid for work that cannot land, has the checks run that the step has
/// brought, and has an audit follow the last step if that leaves tests weakened in a way that no
/// reviewer has seen.
pub(super) fn add_steps(
    workspace: &Workspace<'_>,
    changes: &Changes,
    proof: &mut Proof,
) -> Result<()> {
    let (context, engine) = (workspace.context, workspace.engine());
    let Some(step) = context.state.current().map(|current| &current.step) else { return Ok(()) };
    let mut later: Vec<_> = proof.next.iter().chain(context.state.remaining().skip(1)).collect();
    later.retain(|step| !engine.rules.waived.contains_key(&step.name));
    let commits = later.iter().any(|step| step.name == steps::COMMIT);
    if !commits || context.state.item.extra || !steps::is_workflows(step) {
        return Ok(());
    }
    let is_last = !later.iter().any(|step| steps::is_workflows(step) || steps::is_review(step));
    // A review that a proof adds may judge work that is half done, on which the checks rightly fail.
    let next = later[0];
    let needs_checks = next.after_checks
        || next.name == steps::COMMIT
        || (steps::judges_it_all(next) && proof.next.is_empty());
    let first = step_before(workspace, changes, next, needs_checks)?;

    // What a review has seen matters only if more steps follow, and then it may spare an audit.
    if steps::is_review(step) && !is_last {
        let weakened = old_tests::weakened(workspace, changes)?;
        context.remember(|seen| seen.reviewed = weakened);
    }
    if !steps::is_review(step) && is_last {
        let reviewed = context.turn.borrow().seen.reviewed.clone();
        let weakened = old_tests::weakened(workspace, changes)?;
        if weakened.iter().any(|(path, print)| reviewed.get(path) != Some(print)) {
            context.trace("an audit follows: tests are weakened, and no reviewer was told");
            proof.next.extend([steps::verify(engine), steps::audit(1)]);
            return Ok(());
        }
    }
    proof.next.splice(0..0, first);
    Ok(())
}

/// The step that must come before `next`, if one must.
fn step_before(
    workspace: &Workspace<'_>,
    changes: &Changes,
    next: &Step,
    needs_checks: bool,
) -> Result<Option<Step>> {
    let engine = workspace.engine();
    if needs_checks && !check_names(workspace).is_empty() {
        return Ok(Some(steps::verify(engine)));
    }
    if !steps::is_review(next) {
        return Ok(None);
    }
    Ok(match inspect_early(workspace, changes)?.map(|refusal| refusal.outcome()) {
        Some(_) if needs_checks && !engine.checks.are_off() => Some(steps::verify(engine)),
        Some(Outcome::Unproven { reason }) => {
            let mut fix = steps::fix(Tries::Total(1));
            fix.feedback = Some(reason);
            Some(fix)
        }
        _ => None,
    })
}
