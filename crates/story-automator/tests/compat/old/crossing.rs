//! A run that one tool began, in the hands of the other.

use automator_testkit::TestProject;

use super::{BUILD, with_old_tool};
use crate::shell;

const OUT: &str = "_bmad-output/story-automator";

/// Does what the step files do before the first story, and gives the state document.
fn begin(project: &TestProject) -> String {
    let made = shell(project, &BUILD.replace("folder out", &format!("folder {OUT}"))).json();
    let state = made["path"].as_str().unwrap().to_owned();
    let stories =
        r#"{"storyId":"1.1"},{"storyId":"1.2"},{"storyId":"1.10","complexity":{"level":"High"}}"#;
    project.write(format!("{OUT}/complexity.json"), format!(r#"{{"stories":[{stories}]}}"#));
    project.sh(&format!(
        r#"o agents-build --state-file {state} --complexity-file {OUT}/complexity.json --output {OUT}/agents/agents.md --config-json '{{"high":{{"dev":{{"primary":"codex"}}}}}}'
        o state-update {state} --set "agentsFile=\"$PWD/{OUT}/agents/agents.md\"" --set 'complexityFile="{OUT}/complexity.json"' --set status=IN_PROGRESS --set currentStory=1.2 --set currentStep=step-03a-execute-review
        helper ensure-marker-gitignore --gitignore .gitignore --entry .claude/.story-automator-active
        o marker create --epic 1 --story 1.1 --remaining 3 --state-file {state} --pid $$"#
    ));
    state
}

#[test]
fn resume_finishes_a_run_of_the_old_helper() {
    let project = with_old_tool();
    let state = begin(&project);
    project.commit_all();
    project.run(["resume", "--yes"]).success();
    assert_eq!(
        project.steps(),
        ["review 1-2-refund", "create 1-10-tips", "dev 1-10-tips", "review 1-10-tips", "retro 1"]
    );
    assert_eq!(project.launches_of("dev")[0].agent, "codex");
    assert_eq!(project.commits(), ["1.2", "1.10"]);
    let summary = shell(&project, &format!("o state-summary {state}")).json();
    assert_eq!((summary["status"].as_str(), summary.get("policyError")), (Some("COMPLETE"), None));
}

#[test]
fn the_old_helper_goes_on_with_our_document() {
    let project = with_old_tool();
    project.run(["install-skill", "--replace-old"]).success();
    let state = begin(&project);
    project.run(["install-skill", "--undo"]).success();
    let old = |line: &str| shell(&project, &line.replace("STATE", &state)).success().json();
    old("o state-update STATE --set currentStory=1.10");
    let summary = old("o state-summary STATE");
    assert_eq!([&summary["currentStory"], &summary["status"]], ["1.10", "IN_PROGRESS"]);
    assert_eq!(summary.get("policyError"), None);
    assert_eq!(
        old("o agents-resolve --state-file STATE --story 1.10 --task dev")["primary"],
        "codex"
    );
    assert_eq!(old("helper validate-state --state STATE")["structure"], "ok");
    shell(&project, "helper tmux-wrapper build-cmd dev 1.10").success();
}

#[test]
fn the_swap_needs_no_restart_of_the_chat() {
    let project = with_old_tool();
    let ensure = "helper ensure-stop-hook --settings s.json --command x stop-hook";
    assert_eq!(shell(&project, ensure).json()["changed"], true);
    project.run(["install-skill", "--replace-old"]).success();
    assert_eq!(shell(&project, ensure).json()["changed"], false);
}

#[test]
fn the_old_helper_reads_all_of_a_native_run_but_its_policy() {
    let project = with_old_tool();
    project.commit_all();
    project.run(["run", "1.2", "--yes"]).success();
    let old =
        |line: &str| shell(&project, &line.replace("STATE", &format!("{OUT}/orch*.md"))).json();
    let summary = old("o state-summary STATE");
    assert_eq!(summary["status"], "COMPLETE");
    assert!(summary["policyError"].is_string());
    assert_eq!(
        old("o agents-resolve --state-file STATE --story 1.2 --task dev")["primary"],
        "claude"
    );
    assert_eq!(
        old("o verify-step dev 1.2 --state-file STATE")["reason"],
        "verifier_contract_invalid"
    );
    project.run(["install-skill", "--replace-old"]).success();
    assert_eq!(old("o verify-step dev 1.2 --state-file STATE")["verified"], true);
}
