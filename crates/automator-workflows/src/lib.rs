//! Turns stories, tasks and flows into plans, prompts and proofs. Nothing here launches anything.
//!
//! Each kind of work has a folder, with a [`Kind`](kind::Kind) that loads a run's [`Workflow`].

pub mod bmad;
mod error;
mod file_copy;
pub mod flows;
pub mod kind;
mod prompts;
pub mod steps;
pub mod tasks;
mod workflow;

pub use error::{Error, Result};
pub use prompts::Prompts;
pub use workflow::{
    Assignment, Brief, Copies, End, Files, Message, Opening, Site, SkillCall, Subject, Tree,
    Workflow,
};
