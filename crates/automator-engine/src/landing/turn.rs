//! An item's wait for its turn to land. Meanwhile its checks run on top of the items before it, so
//! that a slow suite does not limit how many can land in a night.

use std::sync::{Arc, OnceLock};

use automator_git::CommitId;

use super::RunBranch;
use crate::company::Company;
use crate::gate::{Expected, check_ahead, check_names, inspect_early};
use crate::queue::{Place, Queued};
use crate::tree::{Inventory, Workspace, draft_of_work, note_has_landed};
use crate::workflow::Footprint;
use crate::{Error, Result};

/// Further back, some item ahead is so likely to be refused that a check would be for nothing.
const MOST_AHEAD: usize = 8;

/// Returns once no other item is before this one.
pub(crate) fn wait_for_turn<'a>(
    workspace: &Workspace<'a>,
    footprint: &Footprint,
) -> Result<Place<'a>> {
    let (context, draft) = (workspace.context, draft_to_check(workspace, footprint)?);
    let (paperwork, has_landed) = (workspace.paperwork(footprint), OnceLock::new());
    let place = context.queue.join(Queued { draft, paperwork, has_landed });
    loop {
        let ahead = place.ahead();
        if ahead.is_empty() {
            return Ok(place);
        }
        context.trace(format!("it waits to land behind {} more", ahead.len()));
        // The gate runs the checks itself if this comes to nothing.
        let is_settled = check_behind(workspace, footprint, &ahead, &place.own)
            .inspect_err(
                |error| tracing::debug!(%error, "the checks could not run ahead of its turn"),
            )
            .unwrap_or(true);
        loop {
            if context.was_stopped() {
                return Err(Error::Stopped);
            }
            if place.moves_up(ahead.len()) || !is_settled {
                break;
            }
        }
    }
}

/// Tells those behind the item that what they were checked on holds.
pub(crate) fn leave_as_landed(workspace: &Workspace<'_>, place: &Place<'_>) -> Result<()> {
    place.own.has_landed.get_or_init(|| true);
    if workspace.context.turn.borrow().has_used_check_ahead {
        note_has_landed(workspace)?;
    }
    Ok(())
}

fn draft_to_check(workspace: &Workspace<'_>, footprint: &Footprint) -> Result<Option<CommitId>> {
    if !workspace.engine().rules.queues_landings || check_names(workspace).is_empty() {
        return Ok(None);
    }
    let mut inventory = Inventory::of(workspace)?;
    // A draft cannot hold what was done in a submodule, and must not hold a secret.
    if !inventory.repositories.is_empty() || inspect_early(workspace, &inventory.changes)?.is_some()
    {
        return Ok(None);
    }
    // A formatter that ran only at the commit would void the checks of all that wait behind it.
    let (context, repo) = (workspace.context, workspace.repo()?);
    if context.queue.has_seen_a_rewrite() && !repo.commit_hooks().is_empty() {
        let _turn = context.wait_for(Company::Any)?;
        repo.let_pre_commit_tidy(&inventory.changes)?;
        inventory = Inventory::of(workspace)?;
    }
    draft_of_work(workspace, footprint, &inventory.changes).map(Some)
}

/// Checks the tree that the branch will have if all of `ahead` land, and then `own`. Says `false`
/// if that was cut off, and is to be done again.
fn check_behind(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    ahead: &[Arc<Queued>],
    own: &Queued,
) -> Result<bool> {
    const SUBJECT: &str = "Work that waits to land (never merged)";
    let (context, engine) = (workspace.context, workspace.engine());
    let is_worth_it = ahead.len() <= MOST_AHEAD && !context.state.item.extra;
    let Some(own_draft) = own.draft.as_ref().filter(|_| is_worth_it) else { return Ok(true) };
    let checkout = engine.checkout()?;
    let mut base = RunBranch::lock(engine, &context.branch, &*context.outbox)?.tip()?;
    for draft in ahead.iter().filter_map(|item| item.draft.as_ref()) {
        // One that conflicts has landed just now, or will leave the queue for a fix.
        base = checkout.move_draft(draft, &base, SUBJECT)?.unwrap_or(base);
    }
    let Some(commit) = checkout.move_draft(own_draft, &base, SUBJECT)? else { return Ok(true) };
    let paperwork = ahead.iter().flat_map(|item| &item.paperwork).chain(&own.paperwork);
    let expected = Expected { base, commit, paperwork: paperwork.cloned().collect() };

    let is_refused =
        |item: &Arc<Queued>| item.draft.is_some() && item.has_landed.get() == Some(&false);
    let queue = &*context.queue;
    let in_the_way = || queue.is_asked_for_quiet() || ahead.iter().any(is_refused);
    check_ahead(workspace, footprint, expected, &in_the_way)
}
