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

pub(crate) use self::catch_up::{catch_up, finish_move, mend_rewind};
pub(crate) use self::in_place::{hide_for_the_run, prepare_checkout};
pub use self::named_branch::land_on_branch;
pub(crate) use self::overlap::{floor_on, offer};
pub(crate) use self::paperwork::bring_back;
pub(crate) use self::run_branch::RunBranch;
pub(crate) use self::settle::{Sides, relock, settle};
pub(crate) use self::take_in::{take_in, what_came_in};
pub(crate) use self::turn::{leave_as_landed, wait_for_turn};
pub use self::unmerged::{Unmerged, items_done_on, unmerged_items};

/// The folder of all runs' own branches.
const BRANCHES: &str = "story-automator";
