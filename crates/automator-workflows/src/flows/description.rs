//! The stored form of a flow's run.

use automator_truth::flows::{Location, Store};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

/// What the engine keeps in order to find a flow's run again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    pub(super) version: u32,
    pub(super) store: Store,
    /// The definition.
    pub location: Location,
    /// The same for every `flow go` that resumes this run, and for no other run.
    pub id: String,
    /// The steps that were open when this `flow go` began.
    pub(super) steps: Vec<u32>,
}
