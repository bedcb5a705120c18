//! Finished work that only a branch of an earlier run has.

use automator_core::{ItemId, Plan};
use automator_git::{CommitId, Repo};
use automator_runs::RunFolder;

use super::BRANCHES;
use crate::Result;
use crate::trailers::landed_turn;
use crate::words::is_turn_of;

/// A branch of ours that the checkout does not hold.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unmerged {
    /// Its name.
    pub branch: String,
    /// The items that are done on it.
    pub items: Vec<ItemId>,
}

/// The branches on which items of this plan are done already, so that a run would buy them again.
/// A branch of one of `run`'s siblings counts for any item: files that git ignores may call that item
/// done, and the run would build on code that is not there.
pub fn unmerged_items(checkout: &Repo, run: &RunFolder, plan: &Plan) -> Result<Vec<Unmerged>> {
    let Some(head) = checkout.head()? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (branch, tip) in checkout.unmerged_branches(BRANCHES, &head)? {
        let commits = checkout.messages(&[&head], &tip)?;
        let turns: Vec<_> = commits.iter().filter_map(|(_, text)| landed_turn(text)).collect();
        let mut items = items_done_on(checkout, &tip, plan)?;
        if items.is_empty() {
            let is_sibling =
                |name: &str| name != run.name() && run.path().with_file_name(name).exists();
            let own = turns.iter().filter(|(run, _)| is_sibling(run));
            items.extend(own.filter_map(|(_, turn)| Some(turn.rsplit_once("-try")?.0.into())));
        }
        if !items.is_empty() {
            found.push(Unmerged { branch, items });
        }
    }
    Ok(found)
}

/// The items of this plan that have landed on `tip`, in commits that the checkout lacks.
pub fn items_done_on(checkout: &Repo, tip: &CommitId, plan: &Plan) -> Result<Vec<ItemId>> {
    let commits = checkout.messages(checkout.head()?.as_ref().as_slice(), tip)?;
    let turns: Vec<_> = commits.iter().filter_map(|(_, text)| landed_turn(text)).collect();
    let ids = plan.items().iter().filter(|item| !item.extra).map(|item| &item.id);
    Ok(ids.filter(|id| turns.iter().any(|(_, turn)| is_turn_of(turn, id))).cloned().collect())
}
