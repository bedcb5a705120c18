//! Taskplane task folders: reading them, making one, and planning a run of them.
//!
//! A target is `all`, an area, a task's id, or the path of a task or of a folder of tasks. Paths
//! count from the `base` that a call is given, else from the project's root. No target means `all`.

pub use automator_truth::tasks::{
    NewTask, Reference, Review, ReviewKind, Size, StepState, StepSummary, Summary, TaskId, Verdict,
};
pub use automator_workflows::tasks::Listing;
