//! The plan, the events and the decisions of a run.

mod fault;
mod usage;

pub use fault::Fault;
pub use usage::{Cap, Usage};
