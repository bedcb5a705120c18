//! What users stored with an earlier release opens, whole, in this one.

mod sample;

use automator_testkit::{Rule, TestProject};

use self::sample::{SAMPLES, restore};
use crate::sprint;

#[test]
fn a_killed_run_of_format_1_is_read_and_finished() {
    let project = sprint(&["1-1-cart: done", "2-1-ship: ready-for-dev", "3-1-tips: done"]);
    project.sh(&format!("cp -R '{SAMPLES}/v1/records' _bmad-output/story-automator"));
    // Any command that writes makes the run's private folder, whose name depends on the project's path.
    project.run(["edit", "--status", "IN_PROGRESS"]).success();
    let private = project.sh("ls -d \"$HOME\"/.local/state/*/*/runs/*").trim().to_owned();
    project.sh(&format!("cp -R '{SAMPLES}/v1/private/.' '{private}'; cp -R '{SAMPLES}/v1/records/.' _bmad-output/story-automator"));
    let journal = format!("{private}/journal.jsonl");
    project.write(
        &journal,
        project.read(&journal).replace(&"1".repeat(40), project.git(["rev-parse", "HEAD"]).trim()),
    );

    let status = project.json(["status"]);
    assert_eq!(
        (&status["decisions"][0]["item"], &status["running"][0]["item"]),
        (&"2.1".into(), &"3.1".into())
    );
    assert_ne!(project.json(["validate"])["severity"], "critical");
    project.run(["logs", "2.1"]).success().says("Which carrier?");
    project.run(["decide", "2.1", "retry"]).success();
    project.run(["resume", "--yes"]).success().says("3 done");
    assert_eq!(project.steps(), ["dev 2-1-ship", "review 2-1-ship", "retro 2", "retro 3"]);
    assert!(project.launches()[0].prompt.contains("Use tabs."));
}

#[test]
fn a_task_in_a_lane_of_format_1_lands_without_another_launch() {
    let project = restore("v1-task");
    project.run(["resume", "--yes"]).success().says("1 done");
    assert!(project.launches().is_empty());
    project.git(["cat-file", "-e", "HEAD:src/AB-1-0.txt"]);
    project.git(["cat-file", "-e", "HEAD:tasks/AB-1-chore/.DONE"]);
}

#[test]
fn a_run_of_format_1_gains_no_found_checks() {
    let project = restore("v1-task");
    project.program("make", "exit 1");
    project.write("Makefile", "test:\n\t./run-tests\n");
    project.git(["add", "Makefile"]);
    project.git(["commit", "--quiet", "--message", "Add tests"]);
    project.run(["resume", "--yes"]).success().says("1 done");
    assert!(project.launches().is_empty());
}

#[test]
fn a_flow_of_format_1_goes_on_with_its_values_and_handoffs() {
    let project = restore("v1-flow");
    project.run(["flow", "go", "ship", "--yes"]).success();
    assert_eq!(project.steps(), ["flow 2"]);
    let prompt = &project.launches()[0].prompt;
    assert!(prompt.contains("/deploy stage") && prompt.contains("slug=fix-round"), "{prompt}");
}

#[test]
fn a_story_paused_in_the_checkout_goes_on_from_its_partial_work() {
    let project = restore("v1-paused");
    project.script([Rule::on("dev", "test -e src/half.txt; work")]);
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps(), AFTER_THE_FIRST_CREATE);
    assert_finished(&project, &["1.1", "1.2"]);
    assert_eq!(project.git(["show", "HEAD:src/half.txt"]), "half\n");
}

#[test]
fn a_story_that_its_skill_committed_in_the_checkout_is_not_built_again() {
    let project = restore("v1-built");
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps(), ["build 1-2-pay", "retro 1"]);
    assert_finished(&project, &["1.1", "1.2"]);
    assert_eq!(project.git(["show", "HEAD:src/1-1-cart.txt"]), "1-1-cart\n");
}

#[test]
fn a_story_that_was_set_aside_is_retried_from_its_saved_ref() {
    let project = restore("v1-set-aside");
    project.script([Rule::on("dev", "test -e src/kept.txt; test -e src/loose.txt; work")]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps(), AFTER_THE_FIRST_CREATE);
    assert_finished(&project, &["1.1", "1.2"]);
    assert_eq!(project.git(["show", "HEAD:src/kept.txt", "HEAD:src/loose.txt"]), "kept\nloose\n");
}

#[test]
fn a_lane_paused_at_a_conflict_needs_only_its_fix_and_an_audit() {
    let project = restore("v1-conflict");
    let settle = "grep -q tiered src/prices.txt; grep -q rounded src/prices.txt
        put src/prices.txt 'tiered and rounded'";
    project.script([Rule::on("fix", settle)]);
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps(), ["fix 1-1-cart", "audit 1-1-cart", "retro 1"]);
    assert_finished(&project, &["1.1"]);
    assert_eq!(project.read("src/prices.txt"), "tiered and rounded\n");
    assert_eq!(project.git(["show", "HEAD:src/1-1-cart.txt"]), "1-1-cart\n");
}

/// What is left of two classic stories once the first one's file is written.
const AFTER_THE_FIRST_CREATE: [&str; 6] = [
    "dev 1-1-cart",
    "review 1-1-cart",
    "create 1-2-pay",
    "dev 1-2-pay",
    "review 1-2-pay",
    "retro 1",
];

#[track_caller]
fn assert_finished(project: &TestProject, stories: &[&str]) {
    assert_eq!(project.commits(), stories);
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 1);
}
