//! What scripts and shells rely on: the published schemas, completions and manual pages.

use automator_testkit::{Rule, Task, TestProject, assert_fits_schema, wait_for};

use crate::{project, run_with, sprint};

/// Runs a command with `--json`, and holds its output against a schema.
fn printer(project: &TestProject) -> impl Fn(&str, &[&str]) {
    |schema, args| assert_fits_schema(schema, &project.command(["--json"]).args(args).run().json())
}

#[test]
fn the_json_of_tasks_and_flows_fits_the_published_schemas() {
    let project = project();
    let prints = printer(&project);
    let task = project.add_task(Task::new("AB-1").review_level(2));
    project.run(["task", "run", &task, "--yes", "--ai-command", "scripted"]).success();
    prints("task-status", &["task", "status", &task]);
    prints("task-list", &["task", "list", "tasks"]);
    prints("task-new", &["task", "new", "Sweep"]);
    prints("flow-get", &["flow", "new", "ship", "/deploy {{env}}"]);
    prints("flow-save", &["flow", "save", "ship", "--skill", "ship"]);
    project.script([Rule::new("say 'NEEDS_INPUT: Where to?'")]);
    project.run("flow go ship --yes --ai-command scripted --set env=stage".split(' ')).exits(3);
    prints("flow-list", &["flow", "list"]);
    prints("flow-status", &["flow", "status", "ship"]);
    prints("flow-doctor", &["flow", "doctor"]);
}

#[test]
fn json_output_fits_the_published_schemas() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: review"]);
    let prints = printer(&project);
    prints("error", &["status"]);
    prints("stories", &["stories"]);
    prints("plan", &["plan", "--prompts"]);
    prints("plan", &["plan", "--mermaid"]);
    prints("init", &["init"]);
    project.commit_all();
    prints("policy", &["policy"]);
    prints("doctor", &["doctor"]);

    project.script([
        Rule::on("review", "say 'NEEDS_INPUT: Which bank?'").item("1-2-pay").times(1),
        Rule::on("review", "gate review; work").item("1-2-pay"),
    ]);
    let run = ["run", "--json", "--yes", "--agent", "claude", "--notify", "cat >>../notices"];
    let events = project.run(run).exits(3).events();
    events.iter().for_each(|event| assert_fits_schema("event", event));
    wait_for("a notice", || {
        project.exists("../notices") && project.read("../notices").contains('\n')
    });
    let notice = project.read("../notices").lines().next().unwrap().parse().unwrap();
    assert_fits_schema("event", &notice);

    prints("list", &["list"]);
    prints("resume-view", &["resume", "--view"]);
    prints("edit", &["edit", "--instructions", "Be brief."]);
    prints("status", &["decide", "1.2", "retry"]);
    prints("detach", &["resume", "--yes", "--detach"]);
    project.wait_at_gate("review");
    prints("validate", &["validate"]);
    prints("status", &["status"]);
    prints("attach", &["attach"]);
    prints("report", &["watch"]);
    prints("status", &["abort", "--yes"]);
    prints("report", &["report"]);
    prints("logs", &["logs"]);
    prints("logs", &["logs", "--list"]);
    prints("clean", &["clean"]);
    prints("install-skill", &["install-skill"]);
    prints("completions", &["completions", "bash"]);
    prints("man", &["man", "../man"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = project();
    project.write("script", project.run(["completions", "bash"]).success().stdout);
    let complete = r#". ./script; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        function=$(complete -p story-automator | sed 's/.*-F \([^ ]*\).*/\1/')
        $function "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
    for (words, wanted) in [(&["resu"][..], "resume\n"), (&["run", "--fallb"], "--fallback\n")] {
        let bash = project.invoke("bash", ["-c", complete, "bash", "story-automator"]);
        assert_eq!(bash.args(words).run().success().stdout, wanted);
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let project = project();
    project.run(["man", "pages"]).success();
    assert!(project.read("pages/story-automator.1").contains("resume"));
    assert!(project.read("pages/story-automator-run.1").contains("verify"));
    project.run(["man", "pages/story-automator.1"]).exits(2).says("cannot write");
}

#[test]
fn a_run_goes_on_when_its_reader_closes_the_pipe() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: review"]);
    let pipe = ["-c", r#"{ "$@"; echo $? >../code; } 2>&1 | true"#, "sh"];
    let program = env!("CARGO_BIN_EXE_story-automator");
    project.invoke("sh", pipe).args([program]).args(run_with(&["--json"])).run().success();
    assert_eq!(project.read("../code"), "0\n");
    assert_eq!(project.commits(), ["1.1", "1.2"]);
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_finds_no_room_is_a_failure_and_stops_no_run() {
    let project = sprint(&["1-1-cart: review"]);
    let full = ["-c", r#""$@" >/dev/full"#, "sh", env!("CARGO_BIN_EXE_story-automator")];
    for args in [&run_with(&[])[..], &["report"], &["status", "--json"], &["completions", "zsh"]] {
        project.invoke("sh", full).args(args).run().exits(1).says("cannot write the output");
    }
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn the_manuals_nightly_script_starts_a_run_and_goes_on_with_it() {
    let manual = include_str!("../../../../docs/automation.md");
    let script = manual.split_once("# night.sh PROJECT\n").unwrap().1.split_once("```").unwrap().0;
    let project = sprint(&["1-1-cart: review", "1-2-pay: review"]);
    project.program("night", &script.replace("07:30", "8h"));
    project.program(
        "story-automator",
        concat!("exec '", env!("CARGO_BIN_EXE_story-automator"), "' \"$@\""),
    );
    project.script([Rule::on("review", "lost_login").times(1)]);
    let night = || project.invoke("night", [project.root()]).current_dir("/").run();
    night().exits(3);
    night().success();
    night().success();
    assert_eq!(project.commits(), ["1.1", "1.2"]);
}
