use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::{fs, thread};

use automator_agents::Dialect;
use automator_supervisor::{Ending, Host, Launch, Session, SessionError, State};
use automator_tmux::{NewSession, Server, SessionName};
use camino::Utf8Path;
use rustix::process::{Pid, Signal, kill_process};

use crate::endings::STRAY;
use crate::lab::{Lab, PATIENCE, env, host, is_alive, until};

crate::tests![
    many_starts_run_one_agent,
    a_failed_start_leaves_nothing_and_can_be_repeated,
    stopping_cancels_a_launch_that_has_not_begun,
    a_detached_session_outlives_its_starter,
    a_lost_supervisors_agent_is_ended_and_its_usage_is_kept,
    a_reused_process_id_is_left_alone,
    a_newer_result_is_refused_and_a_torn_one_is_rebuilt,
    the_largest_result_fits_the_room_that_was_reserved_for_it,
    an_agent_without_room_for_its_result_is_not_started,
    logs_that_cannot_be_written_cost_nothing_else,
];

pub fn start_and_leave(path: &Utf8Path) {
    let script = "until [ -e go ]; do sleep 0.05; done; echo done";
    let launch = Launch::shell(script, &env(path), path, PATIENCE);
    Session::at(path.join("my attempt;")).start(&host(), None, "sa-1", &launch).unwrap();
}

fn many_starts_run_one_agent() {
    let lab = Lab::new();
    let launch = lab.shell("echo ran >> runs");
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| lab.start_in_tmux(&launch));
            scope.spawn(|| lab.start(&launch));
        }
    });
    assert_eq!(lab.session.wait().unwrap().ending, Ending::Exited(0));
    assert_eq!(lab.run(&launch).ending, Ending::Exited(0));
    assert_eq!(fs::read_to_string(lab.path.join("runs")).unwrap(), "ran\n");
    assert_eq!(lab.record("launch.json"), "");
}

fn a_failed_start_leaves_nothing_and_can_be_repeated() {
    let lab = Lab::new();
    let launch = lab.shell("true");
    let no_tmux = Server::named("no-such-tmux", "test", &launch.env);
    let failed = lab.session.start(&host(), Some(&no_tmux), "sa-1", &launch);
    assert!(matches!(failed, Err(SessionError::Tmux(_))));
    let failed = lab.session.start(&Host::new("/bin/sh", ["-c", "exit 1"]), None, "sa-1", &launch);
    assert!(matches!(failed, Err(SessionError::NeverAppeared { .. })));
    fs::write(lab.session.folder().join("launch.json"), "left by a kill").unwrap();
    let has_arrived = || !until(|| lab.tmux.list().ok().filter(|all| !all.is_empty())).is_empty();
    let failed = lab
        .session
        .start_with(&host(), Some(&lab.tmux), "sa-1", || (!has_arrived()).then_some(&launch));
    assert!(matches!(failed, Err(SessionError::Withdrawn)));
    until(|| lab.tmux.list().ok().filter(Vec::is_empty));
    assert_eq!((lab.session.state(), lab.record("launch.json")), (State::Nothing, String::new()));
    assert!(matches!(lab.session.wait(), Err(SessionError::NotStarted(_))));
    assert_eq!(lab.run(&launch).ending, Ending::Exited(0));
}

fn stopping_cancels_a_launch_that_has_not_begun() {
    let lab = Lab::new();
    let launch = lab.shell("touch ran");
    // With the name taken, the request waits for a supervisor that never comes.
    let other = NewSession::new(SessionName::new("sa-1"), vec!["sleep".into(), "60".into()]);
    lab.tmux.start(&other).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| lab.start_in_tmux(&launch));
        until(|| (lab.session.state() == State::Requested).then_some(()));
        lab.session.stop().unwrap();
    });
    assert!(lab.tmux.kill(&other.name).unwrap());
    assert_eq!(lab.run(&launch).ending, Ending::Stopped);
    assert!(!lab.path.join("ran").exists() && lab.record("launch.json").is_empty());
}

fn a_detached_session_outlives_its_starter() {
    let lab = Lab::new();
    let mut starter = Command::new(std::env::current_exe().unwrap());
    assert!(starter.args(["start-and-leave", lab.path.as_str()]).status().unwrap().success());
    assert_eq!(lab.session.state(), State::Running);
    fs::write(lab.path.join("go"), "").unwrap();
    assert_eq!(lab.session.wait().unwrap().report.text, "done");
}

fn a_lost_supervisors_agent_is_ended_and_its_usage_is_kept() {
    let lab = Lab::new();
    let event = r#"echo '{"type":"step_finish","part":{"cost":2}}'"#;
    let mut launch =
        lab.shell(&format!("{event}; echo $PPID >boss; echo $$ >agent; {STRAY}; wait"));
    launch.dialect = Dialect::OpenCode;
    lab.start(&launch);
    let (agent, stray) = (lab.pid("agent"), lab.pid("stray"));
    until(|| lab.record("stdout.log").contains("cost").then_some(()));
    kill_process(Pid::from_raw(lab.pid("boss")).unwrap(), Signal::KILL).unwrap();
    until(|| (lab.session.state() == State::Lost).then_some(()));
    assert!(is_alive(agent));
    let outcome = lab.session.wait().unwrap();
    assert_eq!((outcome.ending, outcome.report.usage.cost_usd), (Ending::Lost, Some(2.0)));
    assert!(!is_alive(agent) && !is_alive(stray));
    assert_eq!(lab.session.state(), State::Ended);
}

fn a_reused_process_id_is_left_alone() {
    let lab = Lab::new();
    lab.run(&lab.shell("echo $$ > agent"));
    let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
    let [old, new] = [lab.pid("agent").unsigned_abs(), bystander.id()].map(|id| format!(":{id}"));
    // The same clock tick could give both one birth.
    let record =
        lab.record("processes.json").replace(&old, &new).replace("birth\":\"", "birth\":\"0");
    fs::write(lab.session.folder().join("processes.json"), record).unwrap();
    fs::remove_file(lab.session.folder().join("result.json")).unwrap();
    assert_eq!(lab.session.wait().unwrap().ending, Ending::Lost);
    assert_eq!(bystander.try_wait().unwrap(), None);
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

fn a_newer_result_is_refused_and_a_torn_one_is_rebuilt() {
    let lab = Lab::new();
    lab.run(&lab.shell("echo words"));
    let result = lab.session.folder().join("result.json");
    fs::write(&result, r#"{"version": 2}"#).unwrap();
    assert!(matches!(lab.session.wait(), Err(SessionError::Newer { version: 2, .. })));
    fs::write(&result, "").unwrap();
    let outcome = lab.session.wait().unwrap();
    assert_eq!((outcome.ending, outcome.report.text.as_str()), (Ending::Lost, "words"));
}

/// Filling a disk takes the right to mount one, so this shows that no new room is asked for.
fn the_largest_result_fits_the_room_that_was_reserved_for_it() {
    let lab = Lab::new();
    let quotes = r#"yes '""""""""' | head -n 20000"#;
    lab.start(&lab.shell(&format!("until [ -e go ]; do sleep 0.05; done; {quotes}")));
    let file = |name| fs::metadata(lab.session.folder().join(name)).unwrap();
    // Held open, so that no later file can get its inode.
    let held = fs::File::open(lab.session.folder().join("result.json.new")).unwrap();
    let room = held.metadata().unwrap();
    assert_eq!(lab.session.state(), State::Running);
    fs::write(lab.path.join("go"), "").unwrap();
    assert!(lab.session.wait().unwrap().report.text.len() > 60_000);
    assert_eq!(file("result.json").ino(), room.ino());
    assert!(file("result.json").len() <= room.blocks() * 512);
}

fn an_agent_without_room_for_its_result_is_not_started() {
    let lab = Lab::new();
    fs::create_dir_all(lab.session.folder().join("result.json.new")).unwrap();
    let refusal = lab.session.start(&host(), None, "sa-1", &lab.shell("true")).unwrap_err();
    assert!(refusal.to_string().contains("cannot reserve room for"), "{refusal}");
    assert_eq!(lab.session.state(), State::Nothing);
}

fn logs_that_cannot_be_written_cost_nothing_else() {
    let lab = Lab::new();
    for log in ["stdout.log", "stderr.log", "readable.log"] {
        fs::create_dir_all(lab.session.folder().join(log)).unwrap();
    }
    let words = r#"echo '{"type":"text","part":{"text":"all done"}}'"#;
    let cost = r#"echo '{"type":"step_finish","part":{"cost":2}}'"#;
    let mut launch = lab.shell(&format!("yes noise | head -n 50000 >&2; sleep 1; {words}; {cost}"));
    launch.dialect = Dialect::OpenCode;
    let outcome = lab.run(&launch);
    assert_eq!((outcome.ending, outcome.report.usage.cost_usd), (Ending::Exited(0), Some(2.0)));
    assert_eq!(outcome.report.text, "all done");
    assert!(outcome.tail.contains("all done") && outcome.tail.len() <= 16 << 10);
}
