//! All that a kind of work of your own needs.
//!
//! Implement [`Kind`] and [`Workflow`], add the kind with [`Host::with_kind`](crate::Host::with_kind),
//! and plan a run with [`Project::plan_kind`](crate::Project::plan_kind). The repository's
//! `examples/checklist` is a whole one.

pub use automator_core::{Actor, Item, Plan, Run, Step, Tries, WhenSpent};
pub use automator_fs::{FsError, read, write_atomic};
pub use automator_policy::Policy;
pub use automator_state::{Column, StateDocument};
pub use automator_workflows::kind::{
    Adoption, Backlogs, Chosen, ClosingCommand, Fit, FoundBacklog, Kind, KindSpec, Loaded, Loading,
    Ranges, Role, RunView, Scored, SkillTrial, StartCommand, StepSpec, Trial, decode,
};
pub use automator_workflows::{
    Assignment, Brief, Cache, Copies, End, Error, FileSet, Footprint, Mark, Message, Opening,
    ProjectFiles, Prompts, Result, SharedFile, Site, SkillCall, Standing, State, Subject, Tree,
    Workflow,
};
pub use camino::{Utf8Path, Utf8PathBuf};
pub use serde_json::{Value, json};
