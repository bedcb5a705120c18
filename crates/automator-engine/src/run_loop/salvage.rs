//! Finds a run's unfinished work by its refs alone, once its journal is lost.

use automator_core::{Event, Plan};
use automator_git::Repo;
use automator_runs::RunFolder;

use crate::tree::Lane;
use crate::words::is_turn_of;
use crate::{Entry, Result};

/// The entries with which each item goes on from its last checkpoint. The run's worktrees are moved
/// out of the way, since nothing says what they hold beyond that.
pub fn salvage(checkout: &Repo, run: &RunFolder, plan: &Plan) -> Result<Vec<Entry>> {
    let (refs, mut entries) = (checkout.saved_refs_under(run.name())?, Vec::new());
    for item in plan.items() {
        let turn = |reference: &String| {
            let name = reference.rsplit('/').next().filter(|name| is_turn_of(name, &item.id))?;
            Some((name.rsplit_once("-try")?.1.parse::<u32>().ok()?, reference.clone()))
        };
        if let Some((_, saved_ref)) = refs.iter().filter_map(turn).max() {
            entries.push(Entry::Inheriting { item: item.id.clone(), saved_ref });
        }
    }
    for lane in Lane::all(checkout, run)? {
        if let Some(place) = lane.move_away()? {
            let message = format!("its worktree {} is kept as {place}", lane.name());
            entries.push(Event::Noted { item: None, message }.into());
        }
    }
    Ok(entries)
}
