//! Where an item stands, and how to tell from a document that has no journal.

use serde::{Deserialize, Serialize};

/// Where an item stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// Its turn has not come.
    #[default]
    Waiting,
    /// It depends on an item that was set aside.
    Held,
    /// An attempt is under way.
    Running,
    /// It has begun, and nothing works on it now.
    Begun,
    /// It waits for a decision.
    SetAside,
    /// It is left undone.
    Skipped,
    /// It is finished.
    Done,
}

/// Whether a document's current step is one of the old tool's phases, such as `step-03-execute`,
/// and so no step of an item.
pub(crate) fn is_phase(step: &str) -> bool {
    step.starts_with("step-")
}

/// Agents wrote these cells by hand, often with a symbol before the word or a remark after it.
pub(crate) fn written_standing(cell: &str) -> Standing {
    let cell = cell.to_lowercase();
    match cell.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()) {
        Some("done" | "complete" | "completed") => Standing::Done,
        Some("skipped") => Standing::Skipped,
        None | Some("pending" | "backlog" | "ready" | "not") => Standing::Waiting,
        Some(_) => Standing::Begun,
    }
}
