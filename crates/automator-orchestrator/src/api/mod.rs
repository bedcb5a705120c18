//! The public types. Each method calls the module that does the job.

pub mod flows;
pub(crate) mod helper;
pub mod kind;
pub(crate) mod preview;
pub(crate) mod project;
mod redact;
pub(crate) mod runner;
pub(crate) mod stored_run;
pub mod tasks;
