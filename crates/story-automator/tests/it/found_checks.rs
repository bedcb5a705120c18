//! The checks of a run for which the user names none.

use automator_testkit::{Rule, Task, TestProject};
use serde_json::json;

use crate::{RUN, project, run_with, sprint};

const RED: &str = "echo no database; exit 1";

/// One story, and a Makefile whose tests are `script`.
fn tested_by(script: &str) -> TestProject {
    let project = sprint(&["1-1-cart"]);
    project.program("make", script);
    project.write("Makefile", "test:\n\t./run-tests\n");
    project.commit_all();
    project
}

#[test]
fn the_plan_says_where_each_check_came_from() {
    let project = sprint(&["1-1-cart"]);
    project.write("Cargo.toml", "[package]\n");
    for folder in ["web", "scratch"] {
        project.write(format!("{folder}/package.json"), r#"{"scripts": {"test": "jest"}}"#);
    }
    project.write(".gitignore", "scratch/\n");
    project.commit_all();
    let plan = project.json(["plan"]);
    assert_eq!(plan["checks"], json!(["cargo test", "cd web && npm test"]));
    assert_eq!(
        plan["check_sources"][0],
        json!({"command": "cargo test", "origin": "found", "file": "Cargo.toml", "sandboxed": false})
    );
    project.run(["plan"]).says("outside any sandbox").says("found in web/package.json");
    assert_eq!(project.json(["plan", "--verify", "true"])["checks"], json!(["true"]));
    let without = project.json(["plan", "--no-checks"]);
    assert_eq!((&without["checks"], &without["finds_checks"]), (&json!([]), &json!(false)));
    assert_eq!(project.json(["init"])["checks"], plan["check_sources"]);
}

#[test]
fn a_project_without_tests_is_told_that_the_run_keeps_looking() {
    let project = sprint(&["1-1-cart"]);
    assert_eq!(project.json(["plan"])["finds_checks"], true);
    project.run(["plan"]).says("until an item brings");
}

#[test]
fn a_found_check_that_is_red_refuses_the_run_unpaid() {
    let project = tested_by(RED);
    for place in [&[][..], &["--in-place"]] {
        let refused = project.run(run_with(place)).exits(2).says("no database");
        refused.says("found in Makefile").says("--verify").says("--no-checks");
    }
    let doctor = project.run(["doctor", "--json"]).json();
    let verify = doctor["checks"].as_array().unwrap().iter().find(|it| it["check"] == "verify");
    assert_eq!(verify.unwrap()["result"], "FAIL");
    assert!(project.launches().is_empty());
    project.run(run_with(&["--no-checks"])).success();
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn a_named_check_that_is_red_is_a_warning() {
    let project = tested_by("test -d src");
    project.run(run_with(&["--verify", "make test"])).success().says("fails before any work");
}

#[test]
fn found_checks_outlast_their_file_and_only_a_flag_ends_them() {
    let project = tested_by("! grep -rqs BUG src");
    project.script([Rule::on("dev", "put src/cart.txt BUG; work"), Rule::on("fix", "true")]);
    project.run(RUN).exits(3);
    project.git(["rm", "--quiet", "Makefile"]);
    project.git(["commit", "--quiet", "--message", "Drop the tests"]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["resume", "--yes"]).exits(3);
    assert_ne!(project.board()["1-1-cart"], "done");
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["resume", "--yes", "--no-checks"]).success();
    assert_eq!(project.board()["1-1-cart"], "done");
}

#[test]
fn the_tests_of_a_part_that_an_item_adds_judge_it_too() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.program("cargo", "true");
    project.program("make", "! grep -rqs BUG .");
    project.write("Cargo.toml", "[package]\n");
    project.commit_all();
    project.script([
        Rule::on("dev", "work; put api/total.txt BUG; printf 'test:\\n\\t./run\\n' > api/Makefile"),
        Rule::on("fix", "put api/total.txt mended"),
    ]);
    project.run(RUN).success();
    assert_eq!(project.steps()[..3], ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"]);
}

#[test]
fn taskplanes_commands_count_as_found() {
    let project = project();
    project.add_task(Task::new("AB-1"));
    project.write("Cargo.toml", "[package]\n");
    let config =
        json!({"configVersion": 1, "taskRunner": {"testing": {"commands": {"unit": RED}}}});
    project.write(".pi/taskplane-config.json", config.to_string());
    project.commit_all();
    let run = ["task", "run", "--yes", "--ai-command", "scripted", "tasks"];
    let refused = project.run(run).exits(2).says("from the backlog's settings").says("--no-checks");
    assert!(!refused.text().contains("cargo test") && project.launches().is_empty());
    project.run([&run[..], &["--verify", "true"]].concat()).success();
}
