//! Whole runs, with snapshots of what they print and write. `cargo xtask fixtures` renews them.

use automator_testkit::{Bmad, Rule, TestProject};

use crate::project;

fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../../fixtures/runs");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (varying, steady) in [
        (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME"),
        (r"\d{8}-\d{6}(-[0-9a-f]+)?", "STAMP"),
        (r"\d\d:\d\d:\d\d ", ""),
        (r"retro-\d{4}-\d\d-\d\d", "retro-DATE"),
        (r"\b[0-9a-f]{40,64}\b", "HASH"),
        (r"committed as [0-9a-f]+", "committed as COMMIT"),
        (r"(sa-[a-z0-9]+)-[0-9a-f]{8}-", "$1-RUN-"),
        (r"journalPosition: \d+", "journalPosition: N"),
        (r"\(until \w+ \d\d \d\d:\d\d\)", "(until TIME)"),
        // Whether the machine can be kept awake depends on the machine.
        (r"(?m)^.*cannot keep this machine awake.*\n", ""),
    ] {
        settings.add_filter(varying, steady);
    }
    settings.bind(|| insta::assert_snapshot!(name, text));
}

fn two_epics() -> TestProject {
    let project = project();
    let note = "Sign in with OAuth, check role permissions, and queue a webhook.";
    project.add_bmad(
        Bmad::new(["1-1-cart", "1-2-pay: ready-for-dev", "2-1-ship: review"]).note("1-2-pay", note),
    );
    project
}

fn history(project: &TestProject) -> String {
    project.git(["log", "--reverse", "--name-only", "--format=%n%B", "HEAD^{/Set up}..HEAD"])
}

#[test]
fn a_sprint_with_a_second_review_and_a_fix() {
    let project = two_epics();
    project.script([Rule::on("review", "story in-progress; board in-progress").times(1)]);
    let check = "test ! -f src/1-2-pay.txt || test -f src/1-2-pay.fixed || { echo the total is wrong; exit 1; }";
    let output = project.run(["run", "--yes", "--agent", "claude", "--verify", check]).success();
    assert_snapshot("sprint-output", &output.stdout);
    assert_snapshot("sprint-document", &project.read(project.state_file()));
    assert_snapshot("sprint-commits", &history(&project));
    let prompts = ["create", "dev", "auto", "review", "fix", "retro"]
        .map(|step| format!("==== {step}\n{}", project.launches_of(step)[0].prompt));
    assert_snapshot("sprint-prompts", &prompts.join("\n"));
    assert!(project.board().values().all(|status| status == "done"));
    assert_eq!(
        (project.commits(), project.git_status()),
        (["1.1", "1.2", "2.1"].map(String::from).to_vec(), String::new())
    );
}

#[test]
fn a_night_with_a_question() {
    let project = two_epics();
    project.script([Rule::on("dev", "put src/half.txt half; say 'NEEDS_INPUT: Which currency?'")]);
    let output = project
        .run([
            "--json",
            "run",
            "--yes",
            "--agent",
            "codex",
            "--independent-epics",
            "--skip-automate",
        ])
        .exits(3);
    assert_snapshot("question-events", &output.stdout);
    assert_snapshot("question-document", &project.read(project.state_file()));
    assert!(output.events().iter().all(|event| {
        ["time", "event", "item", "step"].iter().all(|field| event.get(field).is_some())
    }));
    assert_eq!(project.commits(), ["2.1"]);
}
