//! One module for each command: its arguments, and how its result is shown.

pub mod amend;
pub mod attach;
pub mod clean;
pub mod control;
pub mod demo;
pub mod diff;
pub mod doctor;
pub mod edit;
pub mod flow;
pub mod init;
#[cfg(feature = "compat")]
pub mod install_skill;
mod interview;
pub mod list;
pub mod logs;
pub mod manual;
pub mod open;
mod outlook;
pub mod plan;
mod plan_views;
pub mod policy;
pub mod publish;
mod rehearse;
pub mod report;
pub mod resume;
pub mod run;
pub mod status;
pub mod stories;
pub mod task;
pub mod validate;
#[cfg(feature = "dashboard")]
pub mod watch;
