//! How the commands grow from 400 stories to 4,000.

use std::time::{Duration, Instant};

use automator_testkit::{Rule, TestProject};

use crate::{BINARY, Figure, RUN, fastest_in_turns, sprint, timed};

const COMMANDS: [&str; 5] = ["stories", "plan", "status", "validate", "resume"];

/// A run whose first story waits for a decision, so `resume` does all that comes before a launch,
/// and then stops.
fn waiting_run(size: usize) -> TestProject {
    let (project, _) = sprint(size, 10);
    project.script([Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'")]);
    project.run(RUN).exits(3);
    project
}

fn time(project: &TestProject, command: &str) -> Duration {
    if command != "resume" {
        return timed(project.sealed(BINARY).arg(command));
    }
    let started = Instant::now();
    let output = project.sealed(BINARY).args(["resume", "--yes"]).output().expect("it starts");
    assert_eq!(output.status.code(), Some(3));
    started.elapsed()
}

pub fn commands() -> Vec<Figure> {
    let [few, many] = [400, 4000].map(waiting_run);
    let figure = |command: &str| {
        let (small, large) = fastest_in_turns(15, || (time(&few, command), time(&many, command)));
        let ratio = large.div_duration_f64(small);
        Figure {
            text: format!("{command}: {ratio:.1} x ({large:.0?} against {small:.0?})"),
            holds: ratio <= 12.0,
        }
    };
    COMMANDS.map(figure).into()
}
