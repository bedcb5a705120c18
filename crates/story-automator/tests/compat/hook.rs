use std::os::unix::fs::PermissionsExt;

use automator_testkit::TestProject;

use crate::{project, shell};

const MARKER: &str = ".claude/.story-automator-active";
const CREATE: &str =
    "CLAUDE_CODE_SESSION_ID=chat helper orchestrator-helper marker create --pid 999999";

fn holds(project: &TestProject, conversation: &str) -> bool {
    let event = serde_json::json!({"session_id": conversation}).to_string();
    let answer = project.command(["stop-hook"]).stdin(&event).run().success();
    !answer.stdout.is_empty() && answer.json()["decision"] == "block"
}

#[test]
fn only_the_controller_of_a_live_run_is_held() {
    let project = project();
    project.write("over.md", "---\nstatus: COMPLETE\n---\n");
    let cases = [
        ("--remaining 2", "chat", true),
        ("--remaining 2 --heartbeat yesterday", "chat", true),
        ("--remaining 2", "another", false),
        ("--remaining 2", "", false),
        ("--remaining 0", "chat", false),
        ("--remaining -1", "chat", false),
        ("--remaining 2 --heartbeat 2020-01-01T00:00:00Z", "chat", false),
        ("--remaining 2 --state-file over.md", "chat", false),
    ];
    for (flags, conversation, expected) in cases {
        project.sh(&format!("{CREATE} {flags}"));
        assert_eq!(holds(&project, conversation), expected, "{flags} for `{conversation}`");
    }
    for marker in ["[1]", "{", r#"{"storiesRemaining": 2, "markerVersion": 1}"#] {
        project.write(MARKER, marker);
        assert!(!holds(&project, "chat"), "{marker}");
    }
    project.sh(&format!("{CREATE} --remaining 2"));
    project.set_env("STORY_AUTOMATOR_CHILD", "TRUE");
    assert!(!holds(&project, "chat"));
}

#[test]
fn monitoring_revives_an_old_marker_and_binds_it_to_the_chat() {
    let project = project();
    project.write(MARKER, r#"{"storiesRemaining": "2", "heartbeat": "2020-01-01T00:00:00Z"}"#);
    assert!(!holds(&project, "chat"));
    project.sh("CODEX_THREAD_ID=chat helper monitor-session sa-gone");
    assert!(holds(&project, "chat") && !holds(&project, "another"));
}

#[test]
fn a_chat_cannot_take_the_marker_of_a_live_process() {
    let project = project();
    project.write(MARKER, format!(r#"{{"markerVersion": 1, "pid": {}}}"#, std::process::id()));
    shell(&project, CREATE).exits(1).says("run_is_owned");
}

#[test]
fn installing_and_removing_gives_the_settings_back_byte_for_byte() {
    let project = project();
    let file = ".claude/settings.json";
    let others = r#"{"hooks": [{"type": "command", "command": "say done"}]}"#;
    let settings = [
        "{}\n".to_owned(),
        "\u{feff}{\r\n\t\"z\": \"café\",\r\n\t\"a\": [1.10, 2e3]\r\n}".to_owned(),
        format!(
            "{{\n    \"hooks\": {{\n        \"Stop\": [\n            {others}\n        ]\n    }}\n}}\n"
        ),
        format!(r#"{{"hooks": {{"Notification": [{others}]}}, "model": "x"}}"#),
    ];
    let ensure = format!("helper ensure-stop-hook --settings {file} --command 'x stop-hook'");
    for text in settings {
        project.write(file, &text);
        project.sh(&format!("chmod 664 {file}"));
        assert_eq!(shell(&project, &ensure).json()["reason"], "added");
        assert_eq!(shell(&project, &ensure).json()["reason"], "already_configured");
        assert_eq!(
            shell(&project, &format!("{ensure} --timeout 5")).json()["reason"],
            "hook_normalized"
        );
        assert_eq!(project.run(["remove-stop-hook"]).json()["changed"], true);
        assert_eq!(project.read(file), text);
        assert_eq!(
            project.root().join(file).metadata().unwrap().permissions().mode() & 0o777,
            0o664
        );
    }
    assert_eq!(project.run(["remove-stop-hook"]).json()["changed"], false);
}

#[test]
fn codex_gets_its_feature_and_keeps_its_settings() {
    let project = project();
    project.set_env("BMAD_RUNTIME_PROVIDER", "codex");
    project.write(
        ".codex/config.toml",
        "# mine\r\nmodel = 'x'\r\n\r\n[features]\r\ncodex_hooks = true\r\n",
    );
    let ensure = || shell(&project, "helper ensure-stop-hook --command x stop-hook").json();
    assert_eq!(ensure()["configReason"], "hooks_enabled");
    assert_eq!(
        project.read(".codex/config.toml"),
        "# mine\r\nmodel = 'x'\r\n\r\n[features]\r\nhooks = true\r\n"
    );
    assert_eq!(ensure()["verificationState"], "pending_trust");
    let trust = format!("[projects.\"{}\"]\ntrust_level = \"trusted\"\n", project.root());
    project.write(project.home().join(".codex/config.toml"), trust);
    assert_eq!(ensure()["verificationState"], "verified");
    project.run(["remove-stop-hook"]).success();
    assert_eq!(project.read(".codex/hooks.json"), "{}\n");
}
