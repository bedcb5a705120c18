//! Sealed projects, a scripted agent and a scripted model server for tests.
//!
//! Start with [`TestProject`]. Nothing here uses the product's own crates, so a fault in one of
//! their readers cannot hide itself. Every helper panics when it fails.
//!
//! Internal and free to change, except for the table of promises that `examples/checklist` shows.
#![allow(clippy::unwrap_used)]

mod agent;
mod backlog;
mod crash;
pub mod draws;
mod fuzz;
mod model;
mod process;
mod project;
pub mod promises;
mod real;
mod schema;
mod secrets;
mod signals;
mod terminal;
mod wait;

pub use agent::{Launch, Rule};
pub use backlog::{BUILD_SKILLS, Bmad, CLASSIC_SKILLS, Task};
pub use crash::{Points, Scenario};
pub use fuzz::{changed_span, fuzz};
pub use model::{ModelServer, Reply, Request, Wire};
pub use process::{Background, Invocation, Output};
pub use project::TestProject;
pub use real::RealCli;
pub use schema::assert_fits_schema;
pub use secrets::{lookalike_key, lookalike_token};
pub use signals::is_alive;
pub use terminal::Terminal;
pub use wait::{wait_for, wait_for_some};
