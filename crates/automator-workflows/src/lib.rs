//! Turns stories, checklists, tasks and flows into plans, prompts and proofs. Nothing here launches anything.
//!
//! Each kind of work has a folder, with a [`Kind`](kind::Kind) that loads a run's [`Workflow`].
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

pub mod bmad;
mod boxes;
mod built_in;
pub mod checklists;
mod file_copy;
pub mod flows;
pub mod kind;
mod others;
mod picking;
mod project_context;
mod prompts;
pub mod tasks;
pub mod tickets;

pub use automator_engine::workflow::{
    Assignment, Brief, Cache, Copies, End, FileSet, Footprint, Join, Mark, Message, Opening,
    ProjectFiles, Result, SharedFile, Site, SkillCall, Standing, State, Subject, Tree, Workflow,
    WorkflowError as Error,
};
pub use prompts::Prompts;
