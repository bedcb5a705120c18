//! Lets an item start on work that has not landed. The item below offers its checked work as a
//! commit, and the item above gets a floor: what has landed, with those offers laid on it. All that
//! it changes counts from that floor, so its own commit holds nothing of theirs.

use automator_core::ItemId;
use automator_git::CommitId;

use crate::item_context::ItemContext;
use crate::progress::{Entry, Offer};
use crate::trailers::find_commit;
use crate::tree::{Floor, Inventory, Workspace, draft_of_work, draft_subject};
use crate::workflow::Footprint;
use crate::{Error, Result};

/// Offers the item's work as it is now.
pub(crate) fn offer(workspace: &Workspace<'_>, footprint: &Footprint) -> Result<()> {
    if workspace.base.lane.is_none() {
        return Ok(());
    }
    let (context, base) = (workspace.context, &workspace.base);
    let head = base.git.head.clone().ok_or(Error::NoCommit)?;
    let item = context.state.item.id.clone();
    let offer = Offer {
        commit: draft_of_work(workspace, footprint, &Inventory::of(workspace)?.changes)?,
        tip: base.landed().unwrap_or(&head).clone(),
        base: head,
        trailer: workspace.trailer("Item"),
    };
    context.outbox.tell(Entry::Offered { item, offer });
    Ok(())
}

/// The floor for an item on `tip`, or else the item below whose offer does not fit there. `known`
/// is the floor that it has, which is kept if nothing has changed.
pub(crate) fn floor_on(
    context: &ItemContext,
    tip: &CommitId,
    known: Option<&Floor>,
) -> Result<std::result::Result<Floor, ItemId>> {
    let checkout = context.engine.checkout()?;
    let mut offers = Vec::new();
    for below in &context.state.stands_on {
        let Some(offer) = context.offers.get(below) else { return Ok(Err(below.clone())) };
        // It may have landed since this job began.
        if offer.tip == *tip
            || find_commit(checkout, Some(&offer.tip), tip, &offer.trailer)?.is_none()
        {
            offers.push((below, offer));
        }
    }
    let commits = offers.iter().map(|(_, offer)| offer.commit.clone()).collect();
    let mut floor = Floor { commit: tip.clone(), tip: tip.clone(), offers: commits };
    if let Some(known) = known.filter(|it| it.tip == floor.tip && it.offers == floor.offers) {
        return Ok(Ok(known.clone()));
    }
    for (below, offer) in offers {
        floor.commit = if offer.base == floor.commit {
            offer.commit.clone()
        } else {
            match checkout.move_draft(&offer.commit, &floor.commit, &draft_subject(below))? {
                Some(commit) => commit,
                None => return Ok(Err(below.clone())),
            }
        };
    }
    Ok(Ok(floor))
}
