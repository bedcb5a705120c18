//! The real program, real git and real tmux, with a scripted agent.

#![allow(clippy::unwrap_used, reason = "a helper that panics fails its test")]

mod automation;
mod build;
mod checklists;
mod crash;
mod dashboard;
mod demo;
mod doctor;
mod draws;
mod fixture_runs;
mod flow_files;
mod flows;
mod found_checks;
mod fresh_clone;
mod gate;
mod lane_crashes;
mod lanes;
mod manual;
mod menus;
mod morning;
mod morning_crashes;
mod night;
mod order;
mod overlap;
mod planning;
mod promises;
mod pull_request;
mod queue;
mod recover;
mod rehearse;
mod rogue;
mod run;
mod samples;
mod saved_forms;
mod secrets;
mod stored;
mod task_and_flow_crashes;
mod tasks;
mod tickets;
mod trouble;
mod watching;

use automator_testkit::TestProject;

/// Runs every unfinished story with the scripted agent, without the step that writes tests.
const RUN: [&str; 5] = ["run", "--yes", "--ai-command", "scripted", "--skip-automate"];

fn project() -> TestProject {
    TestProject::new(env!("CARGO_BIN_EXE_story-automator"))
}

/// A classic BMAD project. A story is a key, or a row of the board.
fn sprint(stories: &[&str]) -> TestProject {
    let project = project();
    project.bmad(stories);
    project
}

/// [`RUN`] with more arguments.
fn run_with<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&RUN[..], more].concat()
}
