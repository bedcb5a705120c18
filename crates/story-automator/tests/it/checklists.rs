//! Checklists go from their boxes to commits, through every command.

use automator_testkit::{Rule, TestProject};
use serde_json::json;

use crate::project;

const RUN: [&str; 4] = ["run", "--yes", "--ai-command", "scripted"];
const CHANGE: &str = "openspec/changes/add-cart/tasks.md";
const FEATURE: &str = "specs/001-cart/tasks.md";

fn with_list(path: &str, text: &str) -> TestProject {
    let project = project();
    project.write(path, text);
    project.commit_all();
    project
}

#[test]
fn a_change_lands_group_by_group_and_its_archiving_is_left_to_the_user() {
    let list = "## 1. Model\r\n- [ ] 1.1 Add it\r\n- [ ] 1.2 Try it on a phone\r\n## 2. Check\r\n- [ ] 2.1 Run the tests\r\n";
    let project = with_list(CHANGE, list);
    let careless =
        r#"put src/cart.txt cart; rewrite "$FILE" sed -e '/1.1/d' -e 's/\[ \] 2/[x] 2/'"#;
    let honest =
        r#"rewrite "$FILE" sed -e 's/\[ \] 1.1/[x] 1.1/' -e 's/phone/& (deferred: no phone)/'"#;
    project.script([
        Rule::on("implement", careless).times(1),
        Rule::on("implement", honest).item("1"),
        Rule::on("implement", "tick_group"),
    ]);
    project.run(RUN).success().says("and they are back");

    assert_eq!(
        project.steps(),
        ["implement 1", "implement 1", "audit 1", "implement 2", "audit 2"]
    );
    let done = list.replace("[ ] 1.1", "[x] 1.1").replace("[ ] 2", "[x] 2");
    assert_eq!(project.read(CHANGE), done.replace("phone", "phone (deferred: no phone)"));
    assert_eq!((project.subjects().len(), project.git_status().as_str()), (3, ""));
    let audit = &project.launches_of("audit")[0].prompt;
    assert!(audit.contains("- 1.1 Add it") && !audit.contains("2.1"), "{audit}");
    assert_eq!(
        project.json(["report"])["next"],
        json!(["openspec archive add-cart  # first do and tick 1.2"])
    );
    assert_eq!(project.json(["validate"])["severity"], "ok");
    project.run(RUN).success().says("Nothing to do").says("left for a person: 1.2");
}

#[test]
fn stories_of_a_feature_run_side_by_side_with_the_tools_own_skill() {
    let project = project();
    project.write(
        FEATURE,
        "## Phase 1: User Story 1\n- [ ] T001 A\n## Phase 2: User Story 2\n- [ ] T002 B\n",
    );
    project.write("specs/001-cart/plan.md", "# Plan\n");
    project.write(".specify/scripts/bash/common.sh", "");
    project.add_skills(&["speckit-implement"]);
    project.commit_all();
    project.script([Rule::on("implement", r#"gate "$ITEM"; work"#)]);
    let run = project.start(["run", "--yes", "--agent", "claude", "--max-parallel", "2"]);
    ["1", "2"].iter().for_each(|gate| project.wait_at_gate(gate));
    ["1", "2"].iter().for_each(|gate| project.open_gate(gate));
    run.wait().success();

    assert!(!project.read(FEATURE).contains("[ ]") && project.launches_of("fix").is_empty());
    for launch in project.launches_of("implement") {
        let opening = format!("/speckit-implement Only Phase {}", launch.item);
        assert!(launch.prompt.starts_with(&opening), "{}", launch.prompt);
        assert_eq!(launch.env["SPECIFY_FEATURE_DIRECTORY"], "specs/001-cart");
    }
}

#[test]
fn a_group_that_was_set_aside_keeps_its_proof_and_its_deferral() {
    let list = "## Cart\n- [ ] Add it\n- [ ] Buy a domain\n## Pay\n- [ ] Take cards\n";
    let project = with_list("TODO.md", list);
    let defer = r#"put src/cart.txt BUG; rewrite "$FILE" sed -e 's/\[ \] Add/[x] Add/' -e 's/domain/& (deferred: money)/'"#;
    project.script([Rule::on("implement", defer), Rule::on("fix", "say 'NEEDS_INPUT: Which?'")]);
    let run = project.command(RUN).args(["--backlog", "./TODO.md", "--in-place"]);
    run.args(["--verify", "! grep -rqs BUG src"]).run().exits(3);
    assert_eq!(project.read("TODO.md"), list);

    project.script([Rule::on("fix", "put src/cart.txt mended")]);
    project.run(["decide", "cart", "retry"]).success();
    project.run(["edit", "--range", "cart", "--yes"]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.launches_of("implement").len(), 1);
    let done = list.replace("[ ] Add", "[x] Add").replace("domain", "domain (deferred: money)");
    assert_eq!(project.git(["show", "HEAD:TODO.md"]), done);
}

#[test]
fn a_backlog_is_found_or_named_and_never_guessed() {
    let project = with_list("README.md", "# Shop\n");
    project.run(["plan"]).exits(2).says("no backlog").says("OpenSpec").says("--backlog");
    project.run(["plan", "--backlog", "README.md"]).exits(2).says("has no boxes");
    project.run(["stories", "--backlog", "TODO.md"]).exits(2).says("no such file");

    let spec = ".kiro/specs/cart/tasks.md";
    project.write(CHANGE, "## 1. Model\n- [ ] 1.1 Add it\n");
    project.write(spec, "- [ ] 1. Cart\n- [ ] 2. Pay\n  - _Blocked: no account_\n- [ ] 3. Ship\n");
    project.run(["plan"]).exits(2).says(CHANGE).says(spec).says("--backlog");
    project.replace(CHANGE, "[ ]", "[x]");
    project.commit_all();
    assert_eq!(project.json(["stories"])["stories"][1]["status"], "blocked");
    let held = "2 is held: it is blocked (no account). Waiting for it: 3";
    project.run(["doctor", "--ai-command", "scripted"]).success().says(held);
    project.run(["plan", "--prompts", "--ai-command", "scripted"]).success().says("- 1. Cart");
    project.command(RUN).args(["--rehearse"]).run().success().says("1 went through");

    project.write(".kiro/specs/cart/spec.json", r#"{"approvals": {"tasks": {"approved": false}}}"#);
    project.run(["plan"]).exits(2).says("not approved");
}

#[test]
fn accepting_a_group_ticks_no_box_that_its_agent_left_open() {
    let project = with_list(CHANGE, "## 1. Cart\n- [ ] 1.1 Add it\n- [ ] 1.2 Sign it\n");
    let partly = r#"put src/cart.txt cart; rewrite "$FILE" sed -e 's/\[ \] 1.1/[x] 1.1/' -e 's/\[ \] 1.2/[~] 1.2/'"#;
    project.script([Rule::on("implement", partly)]);
    project.run(RUN).exits(3);
    assert!(project.launches()[1].prompt.contains("Finish and tick each."));

    project.run(["decide", "1", "accept"]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(
        project.read(CHANGE),
        "## 1. Cart\n- [x] 1.1 Add it\n- [ ] 1.2 Sign it (deferred: its group was accepted without it)\n"
    );
}

#[test]
fn accepting_code_without_any_tick_defers_the_boxes() {
    let project = with_list(CHANGE, "## 1. Cart\n- [ ] 1.1 Add it\n");
    project.script([Rule::on("implement", "put src/cart.txt half; say 'NEEDS_INPUT: Which tax?'")]);
    project.run(RUN).exits(3);
    project.run(["decide", "1", "accept"]).success();
    project.run(["resume", "--yes"]).success();
    assert!(project.read(CHANGE).contains("- [ ] 1.1 Add it (deferred"));
}

#[test]
fn a_groups_number_never_stands_for_the_same_number_of_another_list() {
    let groups = "## 1. Cart\n- [ ] 1.1 Add it\n## 2. Pay\n- [ ] 2.1 Add it\n";
    let (project, other) = (with_list(CHANGE, groups), "openspec/changes/tax/tasks.md");
    project.write(other, groups);
    project.commit_all();
    project.script([Rule::on("implement", "say 'NEEDS_INPUT: Which tax?'").item("2")]);
    project.command(RUN).args(["--backlog", CHANGE, "1"]).run().success();
    let document = project.state_file();
    let first = document.file_name().unwrap();
    project.run(["validate", first]).success().says("Result: ok");
    project.command(RUN).args(["--backlog", other, "2"]).run().exits(3);

    project.run(["undo", "1", "--yes"]).exits(2).says("no item `1`");
    project
        .run(["redo", "1", "--note", "Round.", "--state", first])
        .exits(2)
        .says("cannot take in 1");
    project.run(["abort"]).success();
    project.run(["undo", "1", "--yes", "--state", first]).success();
    assert_eq!(project.json(["status", first])["stories"][0]["status"], "pending");
    assert_eq!([project.read(CHANGE), project.read(other)], [groups; 2]);
}

#[test]
fn an_earlier_run_cannot_undo_what_a_later_one_has_changed() {
    let project = with_list(CHANGE, "## 1. Cart\n- [ ] 1.1 Add it\n");
    project.run(RUN).success();
    let first = project.state_file();
    project.script([Rule::on("implement", "put src/more.txt more; work")]);
    project.run(["redo", "1", "--note", "Round.", "--yes"]).success();
    project.run(["undo", "1", "--yes", "--state", first.as_str()]).exits(2).says("a later run");
    project.run(["undo", "1", "--yes"]).success();
    assert!(!project.exists("src/1.txt") && !project.exists("src/more.txt"));
}

#[test]
fn a_phase_is_known_by_its_number_in_any_list() {
    let project =
        with_list(CHANGE, "## Phase 1: Cart\n- [ ] Add it\n## Phase 2: Pay\n- [ ] Add it\n");
    project.run(["plan", "2"]).success().says("Pay");
}

#[test]
fn a_retry_asks_only_for_the_box_that_was_reopened() {
    let list = "## 1. Cart\n- [ ] 1.1 Add it\n- [ ] 1.2 Wire it\n";
    let project = with_list(CHANGE, list);
    let reopen = r#"rewrite openspec/changes/add-cart/tasks.md sed 's/\[.\] 1.2/[ ] 1.2/'; say 'NEEDS_INPUT: How?'"#;
    project.script([
        Rule::on("implement", "put src/cart.txt BUG; tick_group"),
        Rule::on("fix", reopen),
    ]);
    project.command(RUN).args(["--verify", "! grep -rqs BUG src"]).run().exits(3);

    let wire = r#"put src/cart.txt wired; rewrite "$FILE" sed 's/\[ \] 1.2/[x] 1.2/'"#;
    project.script([Rule::on("implement", wire)]);
    project.run(["decide", "1", "retry"]).success();
    project.run(["resume", "--yes"]).success();
    let launches = project.launches_of("implement");
    assert_eq!(launches.len(), 2);
    assert!(!launches[1].prompt.contains("- 1.1 Add it"), "{}", launches[1].prompt);
    assert_eq!(project.read(CHANGE), list.replace("[ ]", "[x]"));
}
