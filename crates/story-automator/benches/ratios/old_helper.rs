//! Side by side with the helper of the archived Story Automator, which `cargo xtask bench` installs.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use automator_testkit::{Rule, TestProject};

use crate::{BINARY, Figure, RUN, fastest_in_turns, sprint, timed};

/// The agent ends at each of these seconds, so that no one moment flatters a polling loop.
const AGENT_SECONDS: [u64; 3] = [7, 19, 31];

/// Installs the old tool in the project, and gives its helper.
fn install(project: &TestProject) -> String {
    let tools = std::env::var("STORY_AUTOMATOR_TOOLS")
        .expect("`cargo xtask bench` names the installed tools");
    project.sh(&format!(
        "cp -R '{tools}'/old-helper/node_modules/bmad-story-automator/skills/* .claude/skills/"
    ));
    project.commit_all();
    project.root().join(".claude/skills/bmad-story-automator/scripts/story-automator").into_string()
}

pub fn one_call() -> Vec<Figure> {
    let (project, _) = sprint(40, 10);
    let old = install(&project);
    let call = ["orchestrator-helper", "sprint-status", "get", "2-5-work"];
    let time = |program: &str| timed(project.sealed(program).args(call));
    let (ours, old) = fastest_in_turns(40, || (time(BINARY), time(&old)));
    let ratio = old.div_duration_f64(ours);
    vec![Figure {
        text: format!("{ratio:.0} x faster than the old helper ({ours:.1?} against {old:.1?})"),
        holds: ratio >= 15.0,
    }]
}

/// The time from the moment in the file `ended` to `noticed`.
fn delay(project: &TestProject, noticed: SystemTime) -> Duration {
    let ended = UNIX_EPOCH
        + Duration::from_nanos(project.read("../ended").trim().parse().expect("nanoseconds"));
    noticed.duration_since(ended).expect("it is noticed after it has ended")
}

/// Until the attempt's end is in the journal, with its proof tried.
fn our_delay(seconds: u64) -> Duration {
    let (project, _) = sprint(1, 1);
    let ended = project.dir().join("ended");
    project
        .script([Rule::on("create", format!("work; sleep {seconds}; exec date +%s%N >{ended}"))]);
    let events = project.command(RUN).args(["--json"]).run().success().events();
    let ended = events
        .iter()
        .find(|event| event["event"] == "attempt_ended")
        .and_then(|event| event["time"].as_str());
    let noticed: jiff::Timestamp = ended.expect("an end").parse().expect("a time");
    delay(&project, UNIX_EPOCH + noticed.as_duration().unsigned_abs())
}

/// Until `monitor-session` returns, with its default waits.
fn old_delay(seconds: u64) -> Duration {
    let (project, _) = sprint(1, 1);
    let helper = install(&project);
    let agent = format!("sleep {seconds}; date +%s%N >../ended");
    let spawn = project
        .sealed(&helper)
        .args(["tmux-wrapper", "spawn", "dev", "1", "1.1", "--command", &agent])
        .output();
    let session = String::from_utf8(spawn.expect("the old helper starts").stdout).expect("a name");
    timed(project.sealed(&helper).args(["monitor-session", session.trim(), "--json"]));
    delay(&project, SystemTime::now())
}

pub fn end_noticed() -> Vec<Figure> {
    let mean = |measure: fn(u64) -> Duration| {
        let threads = AGENT_SECONDS.map(|seconds| std::thread::spawn(move || measure(seconds)));
        threads.into_iter().map(|thread| thread.join().expect("a delay")).sum::<Duration>()
            / AGENT_SECONDS.len() as u32
    };
    let (ours, old) = (mean(our_delay), mean(old_delay));
    let ratio = old.div_duration_f64(ours);
    vec![Figure {
        text: format!("{ratio:.0} x sooner than the old helper ({ours:.1?} against {old:.1?})"),
        holds: ratio >= 100.0,
    }]
}
