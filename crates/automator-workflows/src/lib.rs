//! Turns stories, tasks and flows into plans, prompts and proofs. Nothing here launches anything.
//!
//! Each kind of work is a [`Workflow`].

mod error;
mod prompts;
pub mod steps;
mod workflow;

pub use error::{Error, Result};
pub use prompts::Prompts;
pub use workflow::{
    Assignment, Brief, Copies, End, Files, Message, Opening, Site, SkillCall, Subject, Tree,
    Workflow,
};
