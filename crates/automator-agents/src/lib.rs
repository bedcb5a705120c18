//! Each agent CLI's command line, event stream, usage and faults.
//!
//! An [`Agent`] says what to run, and a [`Reader`] turns what it prints into a [`Report`].
//! Nothing here starts a process or decides what happens next.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod access;
mod agent;
mod assemble;
mod closing;
mod command;
mod dialect;
mod payer;
mod probe;
mod recorded;
mod records;
mod report;
mod settings;
mod stream;
mod words;

pub use access::{SUBAGENT_WORKTREES, Shortfall, Workplace};
pub use agent::{Agent, Profile};
pub use command::{CommandLine, Options, PARENT_MARKERS, Permissions, Provisions};
pub use dialect::{Dialect, Reported, UsageReporting};
pub use payer::Payer;
pub use probe::{Login, read_version};
pub use recorded::Recorded;
pub use records::Records;
pub use report::{Exit, Report};
pub use stream::{Channel, Reader, Update};
pub use words::CommandError;
