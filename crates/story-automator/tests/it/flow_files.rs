//! The verbs that show, change and mend a flow's files.

use automator_testkit::{Rule, TestProject};

use crate::project;
use crate::samples::{assert_snapshot, sample};

/// What has changed since the fixture was committed. `run.json` holds a random id.
fn changes(project: &TestProject) -> String {
    project.git(["add", "--all"]);
    let diff = project.git(["diff", "--cached", "--unified=0", "--no-prefix", "--", ":!*run.json"]);
    let is_noise =
        |line: &&str| ["index ", "diff ", "@@"].iter().any(|start| line.starts_with(start));
    diff.lines().filter(|line| !is_noise(line)).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_run_in_each_layout_goes_on_from_its_open_step() {
    let project = sample("flows/layouts");
    let mut said = project.run(["flow", "ls"]).success().text();
    for name in ["in-definition", "per-flow", "per-run"] {
        project.run(["flow", "go", name, "--yes", "--ai-command", "scripted"]).success();
        said += &project.run(["flow", "status", name]).success().text();
    }
    assert_eq!(project.steps(), ["flow 2"; 3]);
    assert!(project.launches().iter().all(|launch| launch.prompt.contains("slug=rounding")));
    assert_snapshot("flow_layouts", &project, &(said + &changes(&project)));
}

#[test]
fn the_doctor_finds_each_fault_and_heals_it_once() {
    let project = sample("flows/ailing");
    let found = project.run(["flow", "fix"]).exits(1);
    assert_eq!(project.git_status(), "");
    assert_snapshot("flow_doctor", &project, &found.text());
    let fixed = project.run(["flow", "doctor", "--fix"]).success();
    assert_snapshot("flow_doctor_fix", &project, &(fixed.text() + &changes(&project)));
    let healed = project.files();
    let report = project.json(["flow", "doctor", "--fix"]);
    assert!(report["flows"].as_array().unwrap().iter().all(|flow| flow["repairs"][0].is_null()));
    assert_eq!(project.files(), healed);
}

#[test]
fn a_change_in_the_global_scope_is_announced() {
    let project = project();
    project.run(["flow", "new", "ship", "/spec go", "-g"]).success();
    let stray = project.home().join(".codevoyant/flows/ship/context.md");
    project.write(&stray, "[step 1 · /spec go] → none\n");
    project
        .run(["flow", "doctor", "--fix", "--json"])
        .success()
        .says(&format!("about to change {stray}"));
    assert!(!stray.exists());
}

#[test]
fn a_flow_is_made_updated_printed_and_saved() {
    let project = project();
    project.run(["flow", "new", "Ship It", "/deploy stage", "--model", "small"]).success();
    let update = ["flow", "edit", "ship-it", "--yes", "--ai-command", "scripted"];
    project.run(update).exits(2).says("nothing to change");
    let edit = "for file in flow.md implementation/step-1.md; do rewrite \"$FILE/$file\" sed s/stage/live/; done";
    project.script([Rule::new("").times(1), Rule::new(edit)]);
    project.command(update).args(["deploy", "elsewhere"]).run().exits(3).says("did not change");
    project.command(update).args(["deploy", "to", "live"]).run().success().says("6 PASS");
    project.run(["resume", "--yes"]).success().says("nothing to resume");
    assert!(project.launches()[1].prompt.contains("deploy to live"));

    let steps = project.run(["flow", "print", "ship-it", "--steps"]).success().stdout;
    assert_eq!(steps, "1. [ ] /deploy live --model small\n");
    project.run(["flow", "get", "ship-it"]).success().says("--- implementation/step-1.md ---");
    project.run(["flow", "publish", "ship-it", "--skill", "ship"]).success();
    assert!(project.read("skills/ship/SKILL.md").contains("/deploy live"));
    project.run(["flow"]).success().says("doctor");
}
