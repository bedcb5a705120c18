//! The process around each agent: deadlines, readable output and the result.
//!
//! The caller describes a [`Launch`] and starts it through a [`Session`]. That starts the host
//! program again, in a tmux pane or detached, and the host calls [`supervise`]. The two sides
//! share only a folder, so either may die and the other carries on. Nothing here judges the work.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod bell;
mod error;
mod folder;
mod launch;
mod log;
mod lost;
mod outcome;
mod process;
mod provisions;
mod session;
mod state;
mod supervisor;

pub use error::SessionError;
pub use launch::{Host, Launch};
pub use log::LOG_CAP_BYTES;
pub use outcome::{Ending, Outcome};
pub use session::Session;
pub use state::State;
pub use supervisor::supervise;
