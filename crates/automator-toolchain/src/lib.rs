//! What a project's tools keep beside the code, and how a lane gets its own.
//!
//! A lane is a second working tree of the project; the checkout is the user's. This crate reads and
//! copies files. It starts no process, and leaves it to the caller to say what git ignores.

mod copy;
mod environment;
mod install;
mod look;
mod python;
mod reach;
mod relocate;
mod role;

pub use copy::copy_into_lane;
pub use environment::point_into_lane;
pub use install::{Install, installs_for, installs_in};
pub use reach::reaches_checkout;
pub use role::{AGENT_SETTINGS, Role, is_env_file, role_of};
