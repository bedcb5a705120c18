//! Whole sprints, against the least that they could take.

use std::time::{Duration, Instant};

use automator_testkit::{Rule, wait_for};

use crate::resources::{cpu_seconds, peak_megabytes};
use crate::{BINARY, Figure, RUN, fastest_in_turns, sprint, timed};

/// The same launches in tmux and the same commits, with no proof, state or journal.
const BARE_LOOP: &str = r#"
set -e
tmux() { command tmux -L bare -f /dev/null "$@"; }
tmux new-session -d -s hold sleep 9000
mkfifo ../ended
exec 3<>../ended
launch() {
    file="$PWD/_bmad-output/implementation-artifacts/$2.md"
    tmux new-session -d -c "$PWD" sh -c "STORY_AUTOMATOR_STEP=$1 STORY_AUTOMATOR_ITEM=$2 STORY_AUTOMATOR_FILE='$file' scripted </dev/null; echo >../ended"
    read -r _ <&3
}
commit() { git add -A; git commit -qm "$1"; }
for key; do
    launch create "$key"; launch dev "$key"; launch review "$key"; commit "$key"
    case $key in *-10-work) launch retro "${key%%-*}"; commit retro ;; esac
done
tmux kill-server
"#;

pub fn overhead(size: usize, rounds: usize, most: f64) -> Vec<Figure> {
    // Removed only at the end: on ext4, making files is slow for a while after many were deleted.
    let mut projects = Vec::new();
    let mut measure = |program: &str| {
        let (project, keys) = sprint(size, 10);
        let mut command = project.sealed(program);
        let time = timed(if program == BINARY {
            command.args(RUN)
        } else {
            command.args(["-c", BARE_LOOP, "sh"]).args(&keys)
        });
        assert!(
            keys.iter()
                .all(|key| project.read(project.board_file()).contains(&format!("{key}: done")))
        );
        projects.push(project);
        time
    };
    let (ours, bare) = fastest_in_turns(rounds, || (measure(BINARY), measure("sh")));
    let ratio = ours.div_duration_f64(bare);
    vec![Figure {
        text: format!("{ratio:.2} x a bare loop at {size} stories ({ours:.1?} against {bare:.1?})"),
        holds: ratio <= most,
    }]
}

/// Eight stories that are ready at one moment, with checks of five seconds. One after another,
/// all but the first would each wait for a check of their own.
pub fn queue() -> Vec<Figure> {
    const STORIES: usize = 8;
    const CHECK_SECONDS: f64 = 5.0;
    let (project, _) = sprint(STORIES, 1);
    let (lanes, check) = (STORIES.to_string(), format!("sleep {CHECK_SECONDS}"));
    project.script([Rule::on("review", "gate go; work")]);
    let flags = ["--independent-epics", "--max-parallel", &lanes, "--verify", &check];
    let run = project.start([&RUN[..], &flags].concat());
    wait_for("every review", || project.launches_of("review").len() == STORIES);
    let started = Instant::now();
    project.open_gate("go");
    wait_for("every landing", || project.commits().len() == STORIES);
    let checks = started.elapsed().as_secs_f64() / CHECK_SECONDS;
    run.wait().success();
    let text =
        format!("{STORIES} stories that are ready at once land in the time of {checks:.1} checks");
    vec![Figure { text, holds: checks <= 3.0 }]
}

/// One epic for each lane, with an agent that takes five seconds.
pub fn makespan(lanes: usize, per_epic: usize, most: Option<f64>) -> Vec<Figure> {
    let (project, keys) = sprint(lanes * per_epic, per_epic);
    project.script([Rule::new("sleep 5; work")]);
    let critical_path = Duration::from_secs(5 * (3 * per_epic as u64 + 1));
    let mut command = project.sealed(BINARY);
    command.args(RUN).args(["--independent-epics", "--max-parallel", &lanes.to_string()]);
    let (started, quiet) = (Instant::now(), std::process::Stdio::null);
    let mut run = command.stdout(quiet()).stderr(quiet()).spawn().expect("the run starts");
    let (mut memory, mut cpu) = (0.0, 0.0);
    while run.try_wait().expect("the run's state").is_none() {
        (memory, cpu) = (peak_megabytes(run.id()).max(memory), cpu_seconds(run.id()).max(cpu));
        std::thread::sleep(Duration::from_millis(50));
    }
    let (time, landed) = (started.elapsed(), project.commits().len());
    let ratio = time.div_duration_f64(critical_path);
    let text = format!(
        "{ratio:.2} x the critical path on {lanes} lanes ({time:.1?}); the orchestrator took {cpu:.1} s of CPU and {memory:.1} MB"
    );
    vec![Figure { text, holds: landed == keys.len() && most.is_none_or(|most| ratio <= most) }]
}
