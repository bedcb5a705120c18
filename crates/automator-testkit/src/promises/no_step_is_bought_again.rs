//! A run that is killed and resumed launches each step once, as an unbroken one does.

use std::collections::BTreeSet;

use super::Trial;
use super::trial::CHECK;

/// The agent outlives the run, and ends while the next one starts.
pub fn killed_while_an_agent_lives(trial: &Trial) {
    trial.script([trial.first_coder("gate go; good_work; put src/total.txt right")]);
    trial.run_to_the_gate(CHECK).kill();
    let resumed = trial.resume().start();
    trial.project.open_gate("go");
    resumed.wait().success();
    assert_finished_with_each_step_once(trial);
}

/// The machine goes down while the first item's code is being checked.
pub fn killed_during_the_checks(trial: &Trial) {
    trial.script([trial.first_coder("good_work; put src/total.txt right")]);
    let run = trial.run_to_the_gate(&wait_once_there_is_code(trial));
    trial.project.kill_everything();
    run.wait();
    trial.project.open_gate("go");
    trial.resume().run().success();
    assert_finished_with_each_step_once(trial);
}

/// The run dies while the user's hook looks at the first item's commit, and git goes on without it.
pub fn killed_during_a_hook(trial: &Trial) {
    trial.script([trial.first_coder("good_work; put src/total.txt right")]);
    trial.project.hook("pre-commit", &wait_once_there_is_code(trial));
    trial.run_to_the_gate(CHECK).kill();
    trial.project.open_gate("go");
    trial.resume().run().success();
    assert_finished_with_each_step_once(trial);
}

/// With overlap, the run dies while a hook looks at the first item's commit. Where the kind has steps
/// that only test or review, the second item has started on the first's code by then.
pub fn killed_while_items_overlap(trial: &Trial) {
    trial.script([trial.first_coder("good_work; put src/total.txt right")]);
    trial.project.hook("pre-commit", &wait_once_there_is_code(trial));
    let run = trial.command(CHECK).args(["--overlap", "--max-parallel", "2"]).start();
    trial.project.wait_at_gate("go");
    run.kill();
    trial.project.open_gate("go");
    trial.resume().run().success();
    assert_finished_with_each_step_once(trial);
}

/// Checks and hooks are also tried before any work, and must not wait then.
fn wait_once_there_is_code(trial: &Trial) -> String {
    format!("test ! -e src/total.txt || {}", trial.gate_command())
}

#[track_caller]
fn assert_finished_with_each_step_once(trial: &Trial) {
    let steps = trial.project.steps();
    assert_eq!(steps.iter().collect::<BTreeSet<_>>().len(), steps.len(), "{steps:?}");
    assert!(trial.project.launches_of("fix").is_empty(), "{steps:?}");
    trial.assert_both_landed();
    assert_eq!(trial.project.git(["show", "main:src/total.txt"]), "right\n");
    assert_eq!(trial.project.git_status(), "");
}
