//! An item's wait for its turn to land. Meanwhile its checks run on top of the items before it, so
//! that a slow suite does not limit how many can land in a night.

use std::sync::Arc;

use automator_git::CommitId;

use super::RunBranch;
use crate::gate::{check_ahead, check_names, inspect_early};
use crate::queue::{Place, Queued};
use crate::tree::{Inventory, Workspace, draft_of_work};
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
    let place = context.queue.join(Queued { draft, paperwork: workspace.paperwork(footprint) });
    loop {
        let ahead = place.ahead();
        if ahead.is_empty() {
            return Ok(place);
        }
        context.trace(format!("it waits to land behind {} more", ahead.len()));
        // The gate runs the checks itself if this comes to nothing.
        if let Err(error) = check_behind(workspace, footprint, &ahead, &place.own) {
            tracing::debug!(%error, "the checks could not run ahead of its turn");
        }
        loop {
            if context.was_stopped() {
                return Err(Error::Stopped);
            }
            if place.moves_up(ahead.len()) {
                break;
            }
        }
    }
}

fn draft_to_check(workspace: &Workspace<'_>, footprint: &Footprint) -> Result<Option<CommitId>> {
    if !workspace.engine().rules.queues_landings || check_names(workspace).is_empty() {
        return Ok(None);
    }
    let inventory = Inventory::of(workspace)?;
    // A draft cannot hold what was done in a submodule, and must not hold a secret.
    if !inventory.repositories.is_empty() || inspect_early(workspace, &inventory.changes)?.is_some()
    {
        return Ok(None);
    }
    draft_of_work(workspace, footprint, &inventory.changes).map(Some)
}

/// Checks the tree that the branch will have if all of `ahead` land, and then `own`.
fn check_behind(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    ahead: &[Arc<Queued>],
    own: &Queued,
) -> Result<()> {
    const SUBJECT: &str = "Work that waits to land (never merged)";
    let (context, engine) = (workspace.context, workspace.engine());
    let is_worth_it = ahead.len() <= MOST_AHEAD && !context.state.item.extra;
    let Some(own_draft) = own.draft.as_ref().filter(|_| is_worth_it) else { return Ok(()) };
    let checkout = engine.checkout()?;
    let mut commit = RunBranch::lock(engine, &context.branch, &*context.outbox)?.tip()?;
    for draft in ahead.iter().filter_map(|item| item.draft.as_ref()) {
        // One that conflicts has landed just now, or will leave the queue for a fix.
        commit = checkout.move_draft(draft, &commit, SUBJECT)?.unwrap_or(commit);
    }
    let Some(commit) = checkout.move_draft(own_draft, &commit, SUBJECT)? else { return Ok(()) };
    let paperwork = ahead.iter().flat_map(|item| &item.paperwork).chain(&own.paperwork);
    check_ahead(workspace, footprint, commit, paperwork.cloned().collect())
}
