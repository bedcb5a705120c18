//! The old helper's commands, the stop hook and `install-skill`, through the real program.
//!
//! `cargo xtask test-compat` adds the tests under `old`, which need the archived tool.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail the test")]

mod hook;
#[cfg(feature = "old-helper")]
mod old;
mod sessions;
mod skill;
mod state;

use automator_testkit::{Output, TestProject};

const BINARY: &str = env!("CARGO_BIN_EXE_story-automator");

/// A project in which `helper` is this program.
fn project() -> TestProject {
    let project = TestProject::new(BINARY);
    project.program("helper", &format!("exec '{BINARY}' \"$@\""));
    project
}

fn shell(project: &TestProject, line: &str) -> Output {
    project.invoke("/bin/sh", ["-c", line]).run()
}
