//! A story that waits to land is checked meanwhile, on top of the one before it.

use automator_testkit::{Rule, TestProject};
use serde_json::json;

use crate::lanes::{
    SECOND, STORIES, assert_both_landed, in_two_lanes, one_after_the_other, set_policy,
};
use crate::sprint;

const BOTH: &str = "1-1-cart.txt 2-1-pay.txt";

/// The first story stays in its commit hook until the second has been checked on top of it, or after
/// a kill has landed without it. The hook then runs `last`. The program `check` logs the code that
/// it sees.
pub fn second_waits_behind_first(last: &str) -> TestProject {
    let project = sprint(&STORIES);
    let (lab, root) = (project.dir(), project.root());
    let clash =
        "grep -qs stamped src/1-1-cart.txt && [ -e src/2-1-pay.txt -a ! -e src/2-1-pay.fixed ]";
    project.program("check", &format!("echo $(ls src) >>{lab}/checked; ! {{ {clash}; }}"));
    let hook = format!(
        "[ -e src/1-1-cart.txt -a ! -e src/2-1-pay.txt ] || exit 0
        : >{lab}/agent/open-hooked
        until [ ! -d {lab} -o -e '{root}/src/2-1-pay.txt' ] || grep -q '{BOTH}' {lab}/checked
        do sleep 0.02; done
        {last}"
    );
    project.hook("pre-commit", &hook);
    project.script([Rule::on("review", "gate hooked; work").item(SECOND)]);
    project
}

#[test]
fn a_pass_in_the_queue_stands_for_the_gates_own_run() {
    let project = second_waits_behind_first("");
    let output = project.run(in_two_lanes(&["--verify", "check", "-v"])).success();
    output.says("2.1 starts, since a lane is free").says("passed on this code in the queue");
    assert_both_landed(&project);
    assert_eq!(project.read(project.dir().join("checked")).matches(BOTH).count(), 1);
}

#[test]
fn it_does_not_once_the_story_before_has_landed_with_other_code() {
    let project = second_waits_behind_first("echo stamped >src/1-1-cart.txt; git add src");
    project.run(in_two_lanes(&["--verify", "check"])).success();
    assert_both_landed(&project);
    assert_eq!(project.launches_of("fix").len(), 1);
    assert!(project.exists("src/2-1-pay.fixed"));
}

#[test]
fn a_check_on_top_of_a_story_that_is_refused_is_ended_and_its_output_goes() {
    let project = second_waits_behind_first("exit 1");
    let lab = project.dir();
    let check = format!(
        "mkdir -p dist; cp src/* dist; echo $(git status --short src) >>{lab}/uncommitted
        [ \"$(ls dist)\" = \"$(ls src)\" ] || touch {lab}/stale
        echo $(ls dist) >>{lab}/checked; [ \"$(echo $(ls src))\" != '{BOTH}' ] || sleep 600
        ! grep -rqs BUG src || exit 127"
    );
    project.program("check", &check);
    project.sh("echo dist >>.git/info/exclude");
    let break_then_mend =
        "f=src/2-1-pay.txt; if grep -q BUG $f; then put $f mended; else put $f BUG; fi";
    project.hook("commit-msg", "[ ! -e src/2-1-pay.txt ] || grep -q mended src/2-1-pay.txt");
    project.script([
        // A check that cannot start is tried on the base, which is where the check on top has run.
        Rule::on("fix", break_then_mend).item(SECOND),
        Rule::on("review", "gate hooked; work").item(SECOND),
        Rule::on("fix", "say 'NEEDS_INPUT: Which hook?'"),
    ]);
    project.run(in_two_lanes(&["--verify", "check"])).exits(3).says("pending on 1.1");
    assert_eq!(project.commits(), ["2.1"]);
    assert!(project.read(lab.join("checked")).contains("2-1-pay.txt\n\n"));
    assert!(!lab.join("stale").exists());
    assert!(project.read(lab.join("uncommitted")).contains("?? src/2-1-pay.txt"));
}

#[test]
fn once_a_hook_has_formatted_a_story_later_ones_are_formatted_before_they_queue() {
    let project = sprint(&STORIES);
    let log = project.dir().join("checked");
    project.hook(
        "pre-commit",
        "for f in $(git diff --cached --name-only -- src); do echo tidy >$f; done",
    );
    project.script(one_after_the_other(&project, "review", ["", ""]));
    let check = format!("echo $(cat src/*) >>{log}");
    project.run(in_two_lanes(&["--verify", &check])).success();
    let checked = project.read(log);
    assert!(checked.ends_with("tidy tidy\n") && !checked.contains("tidy 2-1-pay"), "{checked}");
}

#[test]
fn checks_that_must_not_run_at_once_never_do() {
    let project = sprint(&STORIES);
    set_policy(&project, json!({"verify": {"atOnce": false}}));
    let lab = project.dir();
    project.program(
        "check",
        &format!("mkdir {lab}/port || touch {lab}/clash; sleep 0.3; rmdir {lab}/port"),
    );
    let meet = "work; : >\"$LAB/agent/open-$ITEM\"; gate 1-1-cart; gate 2-1-pay";
    project.script([Rule::on("dev", meet)]);
    project.run(in_two_lanes(&["--verify", "check"])).success();
    assert_both_landed(&project);
    assert!(!project.exists(lab.join("clash")));
}
