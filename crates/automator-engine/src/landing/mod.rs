//! From the gate to the run's branch, and from there to the user's.

mod catch_up;
mod in_place;
mod named_branch;
mod overlap;
mod paperwork;
mod run_branch;
mod settle;
mod take_in;
mod turn;
mod unmerged;

use automator_git::{CommitId, Repo};

pub(crate) use self::catch_up::{catch_up, finish_move, mend_rewind};
pub(crate) use self::in_place::prepare_checkout;
pub use self::named_branch::land_on_branch;
pub(crate) use self::overlap::{floor_on, offer};
pub(crate) use self::paperwork::bring_back;
pub(crate) use self::run_branch::RunBranch;
pub(crate) use self::settle::{Sides, relock, settle};
pub(crate) use self::take_in::{take_in, what_came_in};
pub(crate) use self::turn::wait_for_turn;
pub use self::unmerged::{Unmerged, items_done_on, unmerged_items};
use crate::Result;

/// Starts the last line of each commit that a run makes.
const TRAILER: &str = "Automator-";
/// The folder of all runs' own branches.
const BRANCHES: &str = "story-automator";

/// The commit after `base`, up to `tip`, whose message has this line.
pub(crate) fn find_commit(
    repo: &Repo,
    base: Option<&CommitId>,
    tip: &CommitId,
    trailer: &str,
) -> Result<Option<CommitId>> {
    let mut commits = repo.messages(base.as_slice(), tip)?.into_iter();
    let found = commits.rfind(|(_, message)| message.lines().any(|line| line == trailer));
    Ok(found.map(|(commit, _)| commit))
}

/// Adds to `said` what the agent's own commits say: those up to `head` that none of `known` has.
pub(crate) fn collect_messages(
    said: &mut Vec<String>,
    repo: &Repo,
    known: &[&CommitId],
    head: &CommitId,
) -> Result<()> {
    for (_, message) in repo.messages(known, head)? {
        let is_ours = message == Repo::SCAFFOLDING || is_by_a_run(&message);
        if !is_ours && !said.contains(&message) {
            said.push(message);
        }
    }
    Ok(())
}

pub(crate) fn is_by_a_run(message: &str) -> bool {
    message.lines().any(|line| line.starts_with(TRAILER))
}

/// The run and the turn that an item's commit names.
pub(crate) fn landed_turn(message: &str) -> Option<(&str, &str)> {
    let mut trailers = message.lines().filter_map(|line| line.strip_prefix(TRAILER));
    trailers.find_map(|rest| rest.strip_prefix("Item: "))?.rsplit_once(' ')
}
