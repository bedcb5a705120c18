//! The figures of `docs/benchmarks.md`. Each is measured beside its yardstick in one run, so it
//! says little about the machine. `cargo xtask bench [NAME]...` runs them; it needs Linux.

mod growth;
mod large_repo;
mod nights;
mod old_helper;
mod resources;
mod sprints;

use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use automator_testkit::TestProject;

const BINARY: &str = env!("CARGO_BIN_EXE_story-automator");
const RUN: [&str; 5] = ["run", "--yes", "--ai-command", "scripted", "--skip-automate"];

/// One measurement, and whether it is within what the project promises.
struct Figure {
    text: String,
    holds: bool,
}

type Benchmark = fn() -> Vec<Figure>;

const BENCHMARKS: [(&str, Benchmark); 15] = [
    ("share-done", nights::share_done),
    ("chain", nights::chain),
    ("forty", nights::forty),
    ("conflicts", nights::forty_with_conflicts),
    ("queue", sprints::queue),
    ("overhead", || sprints::overhead(40, 5, 3.0)),
    ("overhead-400", || sprints::overhead(400, 3, 3.0)),
    ("large-repo", large_repo::warm_lane),
    ("lanes", || sprints::makespan(8, 2, Some(1.15))),
    ("lanes-64", || sprints::makespan(64, 1, None)),
    ("end-noticed", old_helper::end_noticed),
    ("helper-call", old_helper::one_call),
    ("waiting", resources::waiting),
    ("flood", resources::flood),
    ("growth", growth::commands),
];

fn main() -> ExitCode {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let mut all_hold = chosen.iter().all(|name| BENCHMARKS.iter().any(|(known, _)| known == name));
    if !all_hold {
        eprintln!("choose among: {}", BENCHMARKS.map(|(name, _)| name).join(", "));
    }
    for (name, measure) in BENCHMARKS
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name))
    {
        for Figure { text, holds } in measure() {
            println!("{} {name:<13} {text}", if holds { "ok  " } else { "MISS" });
            all_hold &= holds;
        }
    }
    if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A classic project with `size` stories in the backlog, `per_epic` to an epic.
fn sprint(size: usize, per_epic: usize) -> (TestProject, Vec<String>) {
    let keys: Vec<String> =
        (0..size).map(|n| format!("{}-{}-work", 1 + n / per_epic, 1 + n % per_epic)).collect();
    let project = TestProject::new(BINARY);
    project.bmad(&keys);
    (project, keys)
}

/// How long a command takes to succeed.
fn timed(command: &mut Command) -> Duration {
    let started = Instant::now();
    let output =
        command.stdin(Stdio::null()).stdout(Stdio::null()).output().expect("the command starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    started.elapsed()
}

/// The best time of each side. They take turns, so that both meet the same machine.
fn fastest_in_turns(
    times: usize,
    measure: impl FnMut() -> (Duration, Duration),
) -> (Duration, Duration) {
    let pairs = std::iter::repeat_with(measure).take(times);
    pairs.reduce(|best, pair| (best.0.min(pair.0), best.1.min(pair.1))).expect("a measurement")
}
