//! One module for each command: its arguments, and how its result is shown.

pub mod control;
pub mod demo;
pub mod edit;
pub mod install_skill;
pub mod flow;
pub mod list;
pub mod plan;
pub mod resume;
pub mod run;
pub mod status;
pub mod stories;
pub mod task;
pub mod validate;
