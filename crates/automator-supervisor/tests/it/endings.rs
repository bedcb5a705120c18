use std::fs;
use std::time::Duration;

use automator_agents::Dialect;
use automator_core::{Cap, Fault};
use automator_supervisor::{Ending, LOG_CAP_BYTES, State};
use automator_tmux::SessionName;

use crate::lab::{Lab, is_alive, until};

crate::tests![
    the_prompt_goes_in_and_both_outputs_come_out,
    the_environment_is_exactly_the_launchs_and_is_not_kept,
    a_command_that_cannot_start_is_the_environments_fault,
    a_signal_is_no_exit_code,
    an_agent_that_only_retries_is_idle,
    a_silent_agent_lives_while_its_tree_changes_and_leaves_no_provisions,
    a_busy_agent_meets_the_total_deadline,
    a_process_that_stays_after_its_result_ended_well,
    the_cap_holds_during_the_step,
    strays_end_with_the_agent,
    an_agent_that_ignores_the_request_to_stop_is_killed,
    the_pane_shows_the_work_and_killing_it_ends_the_agent,
    a_flood_keeps_its_start_and_its_end,
    following_ends_with_the_session,
];

/// Starts a process in a session of its own, which writes its id to `stray`.
pub const STRAY: &str = r#"perl -MPOSIX -e 'setsid; system "echo $$ >stray"; sleep 100' &
    until [ -s stray ]; do sleep 0.05; done"#;

fn the_prompt_goes_in_and_both_outputs_come_out() {
    let lab = Lab::new();
    let mut launch = lab.shell("cat; echo oops >&2; exit 3");
    launch.prompt = format!("{}\nNEEDS_INPUT: $(why)?\n", "x".repeat(300_000));
    let outcome = lab.run(&launch);
    assert_eq!((&outcome.ending, lab.session.state()), (&Ending::Exited(3), State::Ended));
    assert_eq!(outcome.report.question.as_deref(), Some("$(why)?"));
    assert!(lab.record("readable.log").contains("oops\n") && outcome.tail.contains("why"));
    assert_eq!(lab.record("stdout.log"), launch.prompt);
    assert_eq!(lab.record("prompt.txt"), launch.prompt);
    assert_eq!(lab.session.wait().unwrap(), outcome);
}

fn the_environment_is_exactly_the_launchs_and_is_not_kept() {
    let lab = Lab::new();
    let mut launch = lab.shell("");
    (launch.program, launch.args) = ("env".into(), Vec::new());
    lab.start_in_tmux(&launch);
    let wanted: Vec<_> = launch.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(lab.session.wait().unwrap().report.text, wanted.join("\n"));

    let lab = Lab::new();
    assert!(lab.run(&lab.shell("true")).report.ended_well);
    for path in automator_fs::list(lab.session.folder()).unwrap().iter().filter(|p| p.is_file()) {
        assert!(!fs::read_to_string(path).unwrap().contains("made-up-secret"), "{path}");
    }
}

fn a_command_that_cannot_start_is_the_environments_fault() {
    for (program, folder) in [("no-such-agent", ""), ("/bin/sh", "gone"), ("/bin/sh", "")] {
        let lab = Lab::new();
        let mut launch = lab.shell("./no-such-check");
        (launch.program, launch.cwd) = (program.into(), lab.path.join(folder));
        let outcome = lab.run(&launch);
        assert!(matches!(outcome.report.fault, Some(Fault::Environment { .. })), "{outcome:?}");
        let shell_ran = (program, folder) == ("/bin/sh", "");
        assert_eq!(outcome.ending == Ending::Exited(127), shell_ran);
        assert_eq!(matches!(outcome.ending, Ending::CouldNotStart(_)), !shell_ran);
    }
}

fn a_signal_is_no_exit_code() {
    let lab = Lab::new();
    assert_eq!(lab.run(&lab.shell("kill -9 $$")).ending, Ending::Signalled(9));
}

fn an_agent_that_only_retries_is_idle() {
    let lab = Lab::new();
    let mut launch = lab
        .shell(r#"while echo '{"type":"error","message":"Reconnecting..."}'; do sleep 0.1; done"#);
    (launch.dialect, launch.idle_timeout) = (Dialect::Codex, Some(Duration::from_secs(3)));
    let outcome = lab.run(&launch);
    assert_eq!(outcome.ending, Ending::IdleTimeout);
    assert!(matches!(outcome.report.fault, Some(Fault::Passing { .. })));
}

fn a_silent_agent_lives_while_its_tree_changes_and_leaves_no_provisions() {
    let lab = Lab::new();
    let mut launch = lab.shell(
        "cat lent/a >temp/copy && echo mine >lent/b || exit
        for n in 1 2 3 4 5 6 7 8 9 10; do echo $n >work; sleep 0.5; done; : >finished; sleep 100",
    );
    (launch.dialect, launch.idle_timeout) = (Dialect::OpenCode, Some(Duration::from_secs(3)));
    launch.provisions.temp = Some(lab.path.join("temp"));
    launch.provisions.lent_files =
        ["lent/a", "lent/b"].map(|it| (lab.path.join(it), "lent".into())).into();
    assert_eq!(lab.run(&launch).ending, Ending::IdleTimeout);
    let left = ["finished", "temp", "lent/a", "lent/b"].map(|it| lab.path.join(it).exists());
    assert_eq!(left, [true, false, false, true]);
}

fn a_busy_agent_meets_the_total_deadline() {
    let lab = Lab::new();
    let mut launch = lab.shell("while printf . >&2; do sleep 0.1; done");
    launch.idle_timeout = Some(Duration::from_secs(4));
    launch.total_timeout = Duration::from_millis(4100);
    let outcome = lab.run(&launch);
    assert_eq!((outcome.ending, outcome.report.fault), (Ending::TotalTimeout, None));
}

fn a_process_that_stays_after_its_result_ended_well() {
    let lab = Lab::new();
    let mut launch = lab.shell(r#"echo '{"type":"turn.completed"}'; sleep 100"#);
    (launch.dialect, launch.idle_timeout) = (Dialect::Codex, Some(Duration::from_secs(3)));
    let outcome = lab.run(&launch);
    assert_eq!((outcome.ending, outcome.report.ended_well), (Ending::Lingered, true));
}

fn the_cap_holds_during_the_step() {
    let lab = Lab::new();
    let mut launch = lab.shell(r#"echo '{"type":"step_finish","part":{"cost":2}}'; sleep 100"#);
    (launch.dialect, launch.cap) = (Dialect::OpenCode, Cap::new(Some(1.0), None));
    let outcome = lab.run(&launch);
    assert_eq!((outcome.ending, outcome.report.usage.cost_usd), (Ending::OverBudget, Some(2.0)));
}

fn strays_end_with_the_agent() {
    let lab = Lab::new();
    lab.start(&lab.shell(&format!("{STRAY}; until [ -e go ]; do sleep 0.05; done")));
    let stray = lab.pid("stray");
    if !cfg!(target_os = "linux") {
        // Without a subreaper, an orphan is known only if it was seen before.
        until(|| lab.record("processes.json").contains(&format!(":{stray}")).then_some(()));
    }
    fs::write(lab.path.join("go"), "").unwrap();
    assert_eq!(lab.session.wait().unwrap().ending, Ending::Exited(0));
    assert!(!is_alive(stray));
}

fn an_agent_that_ignores_the_request_to_stop_is_killed() {
    let lab = Lab::new();
    lab.start(&lab.shell("trap '' TERM; echo $$ > agent; exec sleep 100"));
    let agent = lab.pid("agent");
    lab.session.stop().unwrap();
    assert_eq!(lab.session.wait().unwrap().ending, Ending::Stopped);
    assert!(!is_alive(agent));
}

fn the_pane_shows_the_work_and_killing_it_ends_the_agent() {
    let (lab, name) = (Lab::new(), SessionName::new("sa-1"));
    let script = "(: </dev/tty) 2>/dev/null || echo no terminal";
    let mut launch = lab.shell(&format!("{script}; {STRAY}; wait"));
    launch.title = "dev 1.1".into();
    lab.start_in_tmux(&launch);
    let stray = lab.pid("stray");
    let screen = || lab.tmux.capture(&name, 0).unwrap();
    assert_eq!(until(|| screen().filter(|s| s.contains("no t"))).trim(), "== dev 1.1\nno terminal");
    assert!(lab.tmux.kill(&name).unwrap());
    let outcome = lab.session.wait().unwrap();
    assert_eq!((outcome.ending, outcome.tail.as_str()), (Ending::HungUp, "no terminal\n"));
    assert!(!is_alive(stray));
}

fn a_flood_keeps_its_start_and_its_end() {
    let lab = Lab::new();
    let script = r#"perl -e 'print "first\n"; print "x" x 9999, "\n" for 1..3600; print "last"'"#;
    lab.start_in_tmux(&lab.shell(script));
    let outcome = lab.session.wait().unwrap();
    assert!(outcome.report.text.ends_with("x\nlast") && outcome.tail.ends_with("x\nlast\n"));
    let mut log = Vec::new();
    lab.session.write_log(&mut log).unwrap();
    let log = String::from_utf8(log).unwrap();
    assert!(log.len() as u64 <= LOG_CAP_BYTES);
    assert!(log.starts_with("first\n") && log.contains("not kept]") && log.contains("x\nlast\n"));
}

fn following_ends_with_the_session() {
    let (lab, mut log) = (Lab::new(), Vec::new());
    lab.start(&lab.shell("echo one; sleep 0.3; echo two"));
    lab.session.follow_log(&mut log).unwrap();
    assert_eq!(String::from_utf8(log).unwrap(), "one\ntwo\n== The process exited with code 0.\n");
}
