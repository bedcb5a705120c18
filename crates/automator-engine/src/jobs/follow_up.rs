//! What the engine adds to the proof of a workflow's step.

use automator_core::{Outcome, Proof, Tries};

use super::find_tree;
use crate::gate::{check_names, inspect_early, old_tests};
use crate::item_context::ItemContext;
use crate::tree::Inventory;
use crate::{Result, steps};

/// Keeps a review from being paid for work that cannot land, and has an audit follow the last step
/// if that leaves old tests weakened in a way that no reviewer has seen.
pub(super) fn add_steps(context: &ItemContext, proof: &mut Proof) -> Result<()> {
    let engine = &*context.engine;
    let Some(step) = context.state.current().map(|current| &current.step) else { return Ok(()) };
    let mut later: Vec<_> = proof.next.iter().chain(context.state.remaining().skip(1)).collect();
    later.retain(|step| !engine.rules.waived.contains_key(&step.name));
    let commits = later.iter().any(|step| step.name == steps::COMMIT);
    if !commits || context.state.item.extra || !steps::is_workflows(step) {
        return Ok(());
    }
    let is_last = !later.iter().any(|step| steps::is_workflows(step) || steps::is_review(step));
    let next_review = later.first().filter(|next| steps::is_review(next));
    let (needs_checks, is_reviewed) =
        (next_review.is_some_and(|it| it.after_checks), next_review.is_some());
    // What a review has seen matters only if more steps follow, and then it may spare an audit.
    let remembers = steps::is_review(step) && !is_last;
    let may_need_audit = !steps::is_review(step) && is_last;
    if !(is_reviewed || remembers || may_need_audit) {
        return Ok(());
    }
    let workspace = &find_tree(context)?;
    let changes = &Inventory::of(workspace)?.changes;
    if remembers {
        let weakened = old_tests::weakened(workspace, changes)?;
        context.remember(|seen| seen.reviewed = weakened);
    }
    // An earlier review may judge work that is half done, on which the checks rightly fail.
    if needs_checks && !check_names(workspace).is_empty() {
        proof.next.insert(0, steps::verify(engine));
    } else if is_reviewed
        && let Some(refusal) = inspect_early(workspace, changes)?
        && let Outcome::Unproven { reason } = refusal.outcome()
    {
        // The step that runs the checks would do this, but a run without checks leaves it out.
        let mut fix = steps::fix(Tries::Total(1));
        fix.feedback = Some(reason);
        proof.next.insert(0, fix);
    }
    if may_need_audit {
        let reviewed = context.turn.borrow().seen.reviewed.clone();
        let weakened = old_tests::weakened(workspace, changes)?;
        if weakened.iter().any(|(path, print)| reviewed.get(path) != Some(print)) {
            context.trace("an audit follows: old tests are weakened, and no reviewer was told");
            proof.next.extend([steps::verify(engine), steps::audit(1)]);
        }
    }
    Ok(())
}
