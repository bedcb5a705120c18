//! Storage of run instances: ownership, journal, inbox and marker. Nothing here writes in a
//! definition.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod checkout;
pub mod flow;
mod identity;
mod inbox;
mod journal;
mod marker;
mod store;

pub use inbox::{Delivery, Inbox};
pub use journal::{Journal, JournalError};
pub use marker::Marker;
pub use store::{Ownership, RunFolder, Store, safe_name};
