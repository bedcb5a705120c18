//! The real agent CLIs and real BMAD releases, against a scripted model on loopback.
//!
//! `cargo xtask test-agents` installs them and runs this without a network.

#![allow(clippy::unwrap_used, reason = "a helper that panics fails its test")]

mod at_work;
#[cfg(feature = "every-release")]
mod checklists;
mod faults;
#[cfg(feature = "every-release")]
mod hooks;
mod lanes;
#[cfg(feature = "every-release")]
mod projects;
mod releases;
mod sprints;
mod tasks_and_flows;

use automator_testkit::{Reply, Request, TestProject};

fn project() -> TestProject {
    TestProject::new(env!("CARGO_BIN_EXE_story-automator"))
}

/// A model that does each step well, through the CLI's own shell tool.
fn good_work(request: &Request) -> Reply {
    Reply::shell_then_done(request, "scripted </dev/null")
}
