//! Finished work that only a branch of an earlier run has.

use automator_core::{ItemId, Plan};
use automator_git::Repo;

use super::{BRANCHES, landed_turn};
use crate::Result;
use crate::words::is_turn_of;

/// A branch of ours that the checkout does not hold.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unmerged {
    /// Its name.
    pub branch: String,
    /// The planned items that are done on it.
    pub items: Vec<ItemId>,
}

/// The branches on which items of this plan are done already, so that a run would buy them again.
pub fn unmerged_items(checkout: &Repo, plan: &Plan) -> Result<Vec<Unmerged>> {
    let Some(head) = checkout.head()? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (branch, tip) in checkout.unmerged_branches(BRANCHES, &head)? {
        let commits = checkout.messages(&[&head], &tip)?;
        let turns: Vec<_> = commits.iter().filter_map(|(_, text)| landed_turn(text)).collect();
        let ids = plan.items().iter().filter(|item| !item.extra).map(|item| &item.id);
        let items: Vec<ItemId> =
            ids.filter(|id| turns.iter().any(|(_, turn)| is_turn_of(turn, id))).cloned().collect();
        if !items.is_empty() {
            found.push(Unmerged { branch, items });
        }
    }
    Ok(found)
}
