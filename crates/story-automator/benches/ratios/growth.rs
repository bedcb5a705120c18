//! How the commands grow from 400 stories to 4,000.

use std::time::{Duration, Instant};

use automator_testkit::Rule;

use crate::{BINARY, Figure, RUN, fastest, sprint, timed};

const COMMANDS: [&str; 5] = ["stories", "plan", "status", "validate", "resume"];

/// Each command's time on a run of `size` stories whose first story waits for a decision. So
/// `resume` does all that comes before a launch, and then stops.
fn times(size: usize) -> [Duration; 5] {
    let (project, _) = sprint(size, 10);
    project.script([Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'")]);
    project.run(RUN).exits(3);
    let resume = || {
        let started = Instant::now();
        let output = project.sealed(BINARY).args(["resume", "--yes"]).output().expect("it starts");
        assert_eq!(output.status.code(), Some(3));
        started.elapsed()
    };
    COMMANDS.map(|command| {
        fastest(5, || {
            if command == "resume" { resume() } else { timed(project.sealed(BINARY).arg(command)) }
        })
    })
}

pub fn commands() -> Vec<Figure> {
    let figure = |(command, (small, large)): (&str, (Duration, Duration))| {
        let ratio = large.div_duration_f64(small);
        Figure {
            text: format!("{command}: {ratio:.1} x ({large:.0?} against {small:.0?})"),
            holds: ratio <= 12.0,
        }
    };
    COMMANDS.into_iter().zip(times(400).into_iter().zip(times(4000))).map(figure).collect()
}
