//! What the orchestrator and a supervisor take while an agent works.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use automator_testkit::Rule;

use crate::{Figure, RUN, sprint};

/// Linux counts a process's time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

fn status_field(pid: u32, name: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
        .unwrap_or(0.0)
}

pub fn peak_megabytes(pid: u32) -> f64 {
    status_field(pid, "VmHWM:") / 1000.0
}

/// The process's own time, without its children's.
pub fn cpu_seconds(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>()
        / TICKS_PER_SECOND
}

pub fn waiting() -> Vec<Figure> {
    let (project, _) = sprint(40, 10);
    project.script([Rule::new("sleep 600")]);
    let run = project.start(RUN);
    project.wait_for_launch("create");
    sleep(Duration::from_secs(1));
    let before = cpu_seconds(run.pid());
    sleep(Duration::from_secs(30));
    let (cpu, memory) =
        (cpu_seconds(run.pid()) - before, status_field(run.pid(), "VmRSS:") / 1000.0);
    vec![Figure {
        text: format!("{cpu:.2} s of CPU in 30 s, {memory:.1} MB resident"),
        holds: cpu <= 0.02 && memory < 20.0,
    }]
}

pub fn flood() -> Vec<Figure> {
    let floods = [
        ("one line", "echo hello"),
        (
            "1 GB in lines",
            "yes 'A line of output that goes on and on, as a build log does.' | head -c 1000000000",
        ),
        ("one line of 100 MB", "head -c 100000000 /dev/zero | tr '\\0' x"),
    ];
    let measure = |(what, script): (&str, &str)| {
        let (project, _) = sprint(1, 1);
        project
            .script([Rule::on("create", format!("{script}; : >\"$LAB/printed\"; gate go; work"))]);
        let run = project.start(RUN);
        let supervisor = status_field(project.wait_for_launch("create").pid, "PPid:") as u32;
        while !project.dir().join("printed").exists() {
            sleep(Duration::from_millis(100));
        }
        let memory = [supervisor, run.pid()].map(peak_megabytes);
        project.open_gate("go");
        run.wait().success();
        let logs: f64 =
            project.sh("du -sk \"$HOME/.local/state\" | cut -f1").trim().parse().expect("a size");
        let text = format!(
            "{what}: supervisor {:.1} MB, orchestrator {:.1} MB, {:.1} MB on disk",
            memory[0],
            memory[1],
            logs / 1000.0
        );
        Figure {
            text,
            holds: memory.iter().all(|peak| (1.0..20.0).contains(peak)) && logs < 200_000.0,
        }
    };
    floods.map(measure).into()
}
