//! What a project's tools keep beside the code, how a lane gets its own, and how the project is
//! tested.
//!
//! A lane is a second working tree of the project; the checkout is the user's. This crate reads and
//! copies files. It starts no process, and leaves it to the caller to say what git ignores.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod by_hand;
mod checks;
mod copy;
mod env_files;
mod environment;
mod folder;
mod install;
mod lock_file;
mod look;
mod node;
mod python;
mod reach;
mod recipes;
mod relocate;
mod role;
mod script;
mod test_code;
mod test_output;

pub use by_hand::{ByHand, was_written_since, written_by_hand};
pub use checks::{FoundCheck, changes_checks, find_checks};
pub use copy::copy_into_lane;
pub use env_files::find_env_files;
pub use environment::{forbid_replays, point_into_lane};
pub use install::{Install, installs_for, installs_in};
pub use lock_file::{Relock, pinned_versions, relock_for};
pub use reach::reaches_checkout;
pub use role::{AGENT_SETTINGS, Role, is_built_from, is_env_file, role_of};
pub use test_code::{
    TestChange, adds_tests, is_code, is_test_file, leaves_discovery, narrows_discovery, test_change,
};
pub use test_output::is_test_output;
