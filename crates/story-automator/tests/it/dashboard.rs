//! `watch`, driven by keys in real tmux.
#![cfg(feature = "dashboard")]

use automator_testkit::{Bmad, Rule, Task, is_alive, wait_for};

use crate::watching::{UsersTmux, old_run};
use crate::{project, run_with};

#[test]
fn keys_attach_answer_and_pause_and_closing_touches_nothing() {
    let project = project();
    let stories = Bmad::new(["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    project.add_bmad(stories.note("1-2-pay", "Depends on: none"));
    project.script([
        Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").item("1-1-cart").times(1),
        Rule::on("dev", "echo first words; gate one; echo later words; gate two; work"),
    ]);
    let mut run = project.start(run_with(&[]));
    project.wait_at_gate("one");

    let closed = project.terminal(["watch"]);
    closed.wait_for("first words").press(&["q"]).wait_for("The run goes on.");
    assert_eq!(closed.wait(), 0);
    assert!(run.is_running());

    let terminal = project.terminal(["watch"]);
    terminal.wait_for("Question on 1.1").resize(80, 24).wait_for("first words");
    project.open_gate("one");
    terminal.wait_for("later words");
    terminal.press(&["a"]).wait_for("Ctrl-b d leaves").press(&["C-b", "d"]).wait_for("q quit");
    terminal.press(&["r"]).wait_for("Retry 1.1").type_text("Euros, quite so.").press(&["Enter"]);
    terminal.wait_for("1.1 gets another try.");
    terminal.press(&["p"]).wait_for("Pause the run").press(&["Enter"]).wait_for("Stopping");
    project.open_gate("two");
    run.wait().exits(3);
    terminal.wait_for("Paused").wait_for("Next: story-automator resume");

    project.run(["resume", "--yes"]).success();
    terminal.wait_for("Complete").wait_for("2 of 2 done").press(&["C-c"]);
    assert_eq!(terminal.wait(), 0);
    assert!(project.launches_of("dev")[2].prompt.contains("Euros, quite so."));
}

#[test]
fn tasks_and_flows_are_watched_and_reported_alike() {
    let (tasks, flow) = (project(), project());
    tasks.add_task(Task::new("AB-1"));
    flow.run(["flow", "new", "ship", "/spec go"]).success();
    let kinds = [
        (tasks, ["task", "run", "all"], "1 of 1 tasks done"),
        (flow, ["flow", "go", "ship"], "1 of 1 steps done"),
    ];
    for (project, start, tally) in kinds {
        project.script([Rule::new("echo at work; gate step; work")]);
        let run = project.command(start).args(["--yes", "--ai-command", "scripted"]).start();
        project.wait_at_gate("step");
        let terminal = project.terminal(["watch"]);
        terminal.wait_for("0 of 1 done").wait_for("at work");
        project.open_gate("step");
        run.wait().success();
        terminal.wait_for("Complete").wait_for("1 of 1 done");
        project.run(["report"]).success().says(tally);
        project.run(["logs"]).success().says("at work");
    }
}

#[test]
fn it_shows_an_old_run_restores_the_terminal_on_a_signal_and_ends_with_the_terminal() {
    let project = old_run();
    project.run(["watch"]).exits(2).says("needs a terminal");
    let watch = r#"sh -c 'echo $$ >../pid; exec "$0" watch' "$0""#;
    let script = format!(r#"was=$(stty -g); {watch}; test "$was" = "$(stty -g)""#);
    let tmux = UsersTmux::start(&project, &format!("{script}; echo same $?; read -r _; {watch}"));
    let shown = || ["1 of 3 done", "Story 1.2 was created"].map(|words| tmux.wait_for(words));
    let pid = || project.read("../pid").trim().parse::<u32>().unwrap();
    shown();
    project.sh(&format!("kill -TERM {}", pid()));
    tmux.wait_for("same 0");
    assert_eq!(tmux.call(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).trim(), "0 1");

    tmux.call(&["send-keys", "Enter"]);
    shown();
    tmux.call(&["kill-server"]);
    wait_for("the dashboard's end", || !is_alive(pid()));
}
