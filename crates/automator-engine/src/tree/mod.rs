//! The tree that an item works in: a lane, or the user's checkout.

mod base;
mod before;
mod checkpoint;
mod draft;
mod file_time;
mod furnish;
mod install;
mod lane;
mod left_lane;
mod left_out;
mod mend;
mod shared;
mod stale_output;
mod trial;
mod working_copy;
mod workspace;

pub(crate) use self::base::{Aside, Base, Floor, PendingMove};
pub(crate) use self::before::{note_has_landed, note_may_not_land, tree_before, tree_beside};
pub(crate) use self::checkpoint::{Inventory, checkpoint, note_paperwork, restore_private};
pub(crate) use self::checkpoint::{new_secrets, text, text_of};
pub(crate) use self::draft::{draft_of_work, draft_subject};
pub(crate) use self::file_time::{system_time, touch};
pub use self::furnish::Source;
pub(crate) use self::furnish::{Furnished, furnish, hand_over_planning, refresh};
pub(crate) use self::install::install;
pub(crate) use self::lane::Lane;
pub use self::left_lane::LeftLane;
pub(crate) use self::mend::{flatten_new_repositories, mend};
pub use self::shared::last_good_copy;
pub(crate) use self::shared::{joined, keep_good_copies};
pub(crate) use self::stale_output::{outdate_output, remove_output_since};
pub use self::trial::TrialLane;
pub use self::working_copy::WorkingCopy;
pub(crate) use self::workspace::{Workspace, newest_change};
