//! Starts, lists and ends tmux sessions. Begin with [`Server`].
//!
//! tmux loses exit statuses, so nothing here says how a program ended. A server that does not
//! answer is an error, never an empty list.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod call;
mod error;
mod hold;
mod name;
mod server;
mod session;

pub use error::TmuxError;
pub use hold::Hold;
pub use name::SessionName;
pub use server::{Server, minimal_environment};
pub use session::{NewSession, SessionInfo};
