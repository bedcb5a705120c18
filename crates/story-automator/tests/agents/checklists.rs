//! The real OpenSpec and Spec Kit, whose skills and scripts must work in a lane.

use automator_testkit::{ModelServer, RealCli, Rule, TestProject};
use serde_json::json;

use crate::{good_work, project};

const CHANGE: &str = "openspec/changes/add-cart";
const FEATURE: &str = "specs/002-cart";

const PROPOSAL: &str = "## Why\n\nBuyers can order only one thing at a time, and so pay for shipping again and again.\n\n## What Changes\n\n- Add a cart.\n";
const DELTA: &str = "## Purpose\n\nLets a buyer gather several things, and then order them all at once.\n\n## ADDED Requirements\n\n### Requirement: A cart holds items\nThe shop SHALL keep a buyer's items in a cart.\n\n#### Scenario: Adding one\n- **WHEN** a buyer adds an item\n- **THEN** the cart lists it\n";

/// Runs both groups of a list, and wants a line of the skill's body in each of their conversations.
/// `probe` is what the skill has its agent run first.
fn finish(project: &TestProject, cli: RealCli, (skill, words): (&str, &str), probe: &str) {
    let server = ModelServer::start(good_work);
    project.use_real(cli, &server);
    project.commit_all();
    project.script([Rule::on("implement", format!("{probe}; work"))]);
    project.command(["run", "--yes", "--agent", cli.name()]).run_long().success();

    assert_eq!(project.steps(), ["implement 1", "audit 1", "implement 2", "audit 2"]);
    assert!(project.read(format!(".claude/skills/{skill}/SKILL.md")).contains(words));
    let requests = server.requests();
    let openings = requests.iter().filter(|request| request.tool_results().is_empty());
    let has_skill: Vec<bool> = openings.map(|request| request.text().contains(words)).collect();
    assert_eq!(has_skill, [true, false, true, false]);
    assert_eq!((project.subjects().len(), project.git_status().as_str()), (3, ""));
}

fn a_change(cli: RealCli) {
    let project = project();
    project.install_openspec();
    project.write(format!("{CHANGE}/proposal.md"), PROPOSAL);
    project.write(format!("{CHANGE}/specs/cart/spec.md"), DELTA);
    project.write(
        format!("{CHANGE}/tasks.md"),
        "## 1. Model\n\n- [ ] 1.1 Add it\n\n## 2. Page\n\n- [ ] 2.1 Show it\n- [ ] 2.2 Style it\n",
    );
    let probe =
        r#"openspec instructions apply --change add-cart --json | grep -q '"state": "ready"'"#;
    finish(
        &project,
        cli,
        ("openspec-apply-change", "Implement tasks (loop until done or blocked)"),
        probe,
    );

    let listed =
        &project.invoke("openspec", ["list", "--json"]).run().success().json()["changes"][0];
    assert_eq!(
        json!([listed["completedTasks"], listed["totalTasks"], listed["status"]]),
        json!([3, 3, "complete"])
    );
    project.invoke("openspec", ["validate", "add-cart", "--strict"]).run().success();
    let archive = project.json(["report"])["next"][0].take();
    project.sh(&format!("{} --yes", archive.as_str().unwrap()));
    assert!(project.exists("openspec/specs/cart/spec.md"));
}

fn a_feature(cli: RealCli) {
    let project = project();
    project.install_spec_kit();
    // The user's checkout points at an older feature, which is finished.
    project.write("specs/001-shelf/tasks.md", "## Phase 1: Setup\n\n- [X] T001 Add it\n");
    project.write(".specify/feature.json", r#"{"feature_directory": "specs/001-shelf"}"#);
    for name in ["spec.md", "plan.md"] {
        project.write(format!("{FEATURE}/{name}"), "# Cart\n\nBuyers need a cart.\n");
    }
    project.write(format!("{FEATURE}/tasks.md"), "## Phase 1: Setup\n\n- [ ] T001 Add it\n\n## Phase 2: User Story 1\n\n- [ ] T002 [P] [US1] Show it\n");
    let probe = format!(
        r#".specify/scripts/bash/check-prerequisites.sh --json --require-tasks | grep -q "$PWD/{FEATURE}""#
    );
    finish(
        &project,
        cli,
        ("speckit-implement", "Execute implementation following the task plan"),
        &probe,
    );

    assert!(!project.read(format!("{FEATURE}/tasks.md")).contains("[ ]"));
    assert!(project.read(".specify/feature.json").contains("001-shelf"));
}

#[test]
fn claude_finishes_an_openspec_change() {
    a_change(RealCli::Claude);
}

#[test]
fn codex_finishes_an_openspec_change() {
    a_change(RealCli::Codex);
}

#[test]
fn claude_finishes_a_spec_kit_feature() {
    a_feature(RealCli::Claude);
}

#[test]
fn codex_finishes_a_spec_kit_feature() {
    a_feature(RealCli::Codex);
}
