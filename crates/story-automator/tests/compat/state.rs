use automator_testkit::{TestProject, wait_for};
use serde_json::json;

use crate::{project, shell};

const STATE: &str = "---\nstatus: \"READY\"\ncurrentStory: null\n---\n\n# Log\n\nstatus: a note\n";

fn update(project: &TestProject, settings: &[&str]) -> automator_testkit::Invocation {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    project.command(["orchestrator-helper", "state-update", "state.md"]).args(settings)
}

#[test]
fn two_hundred_updates_at_once_lose_nothing() {
    let project = project();
    project.write("state.md", STATE);
    let start = |n| update(&project, &[&format!("projectContext.key{n}=value{n}")]).start();
    let running: Vec<_> = (0..200).map(start).collect();
    for update in running {
        update.wait().success();
    }
    let text = project.read("state.md");
    assert!((0..200).all(|n| text.contains(&format!("  key{n}: value{n}\n"))), "{text}");
    assert_eq!(text.lines().count(), STATE.lines().count() + 201);
    assert_eq!(project.files().len(), 1);
}

#[test]
fn a_kill_while_writing_leaves_the_old_file_or_the_new() {
    let project = project();
    // Large enough for the write to be caught in the act.
    let before = format!("{STATE}{}\n", "x".repeat(2 << 20));
    let after = before.replace("\"READY\"", "PAUSED").replace("null", "\"1.10\"");
    let drafts = || project.root().read_dir().unwrap().count() - [".git", "state.md"].len();
    wait_for("three kills in mid-write", || {
        project.write("state.md", &before);
        let (left, mut child) =
            (drafts(), update(&project, &["status=PAUSED", "currentStory=1.10"]).start());
        while drafts() == left && child.is_running() {}
        child.kill();
        let found = project.read("state.md");
        assert!(found == before || found == after, "the file is damaged");
        drafts() >= 3
    });
    update(&project, &["status=PAUSED", "currentStory=1.10"]).run().success();
    assert!(project.read("state.md") == after);
}

#[test]
fn values_come_back_as_they_were_given() {
    let project = project();
    project.write("state.md", format!("\u{feff}{}", STATE.replace('\n', "\r\n")));
    let texts =
        ["1.10", "007", "a: b # c", "api --- ui", "two\nlines", "\"open", "[x", "é 🛒", "no"];
    for text in texts {
        update(&project, &[&format!("epicName={text}")]).run().success();
        let summary = project.run(["orchestrator-helper", "state-summary", "state.md"]).json();
        assert_eq!(summary["epicName"], text);
    }
    let text = project.read("state.md");
    assert!(text.starts_with('\u{feff}') && text.ends_with("status: a note\r\n"), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn a_refused_update_changes_nothing() {
    let project = project();
    project.write("state.md", STATE);
    let cases = [
        ("status=LOST", "invalid_status"),
        ("overrides.maxParallel=0", "invalid_input"),
        (r#"overrides={"skipAutomate": 3}"#, "invalid_input"),
        ("epic.name=x", "invalid_input"),
        ("no equals sign", "invalid_input"),
    ];
    for (setting, error) in cases {
        let answer = update(&project, &["currentStory=1.2", setting]).run().exits(1).json();
        assert_eq!((&answer["error"], project.read("state.md")), (&json!(error), STATE.into()));
    }
    project.replace("state.md", "currentStory: null", "status: PAUSED");
    update(&project, &["status=READY"]).run().exits(1).says("given twice");
}

#[test]
fn a_run_is_planned_without_the_old_installation() {
    let project = project();
    project.add_bmad(automator_testkit::Bmad::new(["1-1-pay: review"]).artifacts("plan/work"));
    project.write("template.md", STATE);
    project.write("_bmad/bmm/story-automator.policy.json", r#"{"verify": {"commands": ["true"]}}"#);
    let build = r#"MAX_REVIEW_CYCLES=2 helper build-state-doc --template template.md --output-folder out --config-json '{"storyRange":["1.1"]}'"#;
    let made = shell(&project, build).success().json();
    let in_run =
        |line: &str| shell(&project, &format!("helper {line} --state-file {}", made["path"]));
    assert_eq!(
        in_run("orchestrator-helper escalate review-loop cycles=2").json()["escalate"],
        true
    );
    assert_eq!(
        in_run("orchestrator-helper verify-step create 1.1").json()["pattern"],
        "plan/work/1-1-*.md"
    );
    in_run("tmux-wrapper build-cmd dev 1.1 be brief").says("plan/work/1-1-").says("be brief");
}

#[test]
fn the_commands_stay_out_of_the_help() {
    let help = project().run(["--help"]).success().says("install-skill").stdout;
    assert!(!help.contains("orchestrator-helper") && !help.contains("tmux-wrapper"), "{help}");
}

#[test]
fn unusual_ids_find_their_own_story() {
    let project = project();
    let rows = "epic-3: done, 3-1-old: superseded, 3-1-new: done, epic-3-5: done, 3-5-1-a: done, \
                3-5-2-b: review, s-1-spike: done, gift-cards-2-redeem: done, 4-2a-half: done";
    let board = format!("development_status:\n  {}\n", rows.replace(", ", "\n  "));
    project.write(project.board_file(), board);
    let ask = |line: &str| shell(&project, &format!("helper orchestrator-helper {line}")).json();
    let stories = [
        ("3.1", "3-1-new"),
        ("3.5.2", "3-5-2-b"),
        ("S.1", "s-1-spike"),
        ("gift-cards.2", "gift-cards-2-redeem"),
        ("4.2a", "4-2a-half"),
    ];
    for (id, key) in stories {
        assert_eq!(ask(&format!("sprint-status get {id}"))["story"], key);
        assert_eq!(ask(&format!("verify-step review {id}"))["story"], key);
    }
    assert_eq!(ask("sprint-status get 3.5")["found"], false);
    assert_eq!(ask("check-epic-complete 3.5 3.5.2")["isLastStory"], true);
    assert_eq!(ask("verify-step retro 3.5")["totalStories"], 2);
}
