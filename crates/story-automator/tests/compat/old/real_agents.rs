//! The real agent CLIs, against the scripted model.

use automator_testkit::{ModelServer, RealCli, Reply, TestProject};

use super::with_old_tool;
use crate::shell;

const HELD: &str = "The run that you control is not over";

fn with_real(cli: RealCli, server: &ModelServer) -> TestProject {
    let project = with_old_tool();
    project.run(["install-skill", "--replace-old"]).success();
    project.use_real(cli, server);
    project.set_env("BMAD_RUNTIME_PROVIDER", cli.name());
    project
}

/// The model makes a marker and tries to stop. Only once it is held does it remove the marker.
fn is_held_and_released(cli: RealCli, chat: &str) {
    let server = ModelServer::start(|request| match request.tool_results().len() {
        _ if request.text().contains("small talk") => Reply::Text("Hello.".into()),
        0 => Reply::Shell(
            "o marker create --remaining 2 --pid $$ && cp .claude/.story* marker".into(),
        ),
        1 if request.text().contains(HELD) => Reply::Shell("o marker remove".into()),
        _ => Reply::Text("Done.".into()),
    });
    let project = with_real(cli, &server);
    project.sh("helper ensure-stop-hook --settings .claude/settings.json --command x stop-hook");
    let was_held =
        || server.requests().iter().map(|it| it.text().contains(HELD)).collect::<Vec<_>>();
    shell(&project, &format!("{chat} 'control the run'")).success();
    assert_eq!(was_held(), [false, false, true, true]);
    assert!(project.markers().is_empty());

    project.sh("cp marker .claude/.story-automator-active");
    shell(&project, &format!("{chat} 'small talk'")).success();
    assert_eq!(was_held()[4..], [false], "another conversation is not held");
}

#[test]
fn claude_is_held_and_released() {
    is_held_and_released(RealCli::Claude, "claude -p --dangerously-skip-permissions");
}

#[test]
fn codex_is_held_and_released() {
    let flags =
        "--trust --dangerously-bypass-hook-trust --dangerously-bypass-approvals-and-sandbox";
    is_held_and_released(RealCli::Codex, &format!("codex exec {flags}"));
}

#[test]
fn built_commands_work_and_end_by_themselves() {
    for cli in [RealCli::Claude, RealCli::Codex] {
        let server = ModelServer::start(|request| Reply::shell_then_done(request, "touch worked"));
        let project = with_real(cli, &server);
        let step = r#"s=$(helper tmux-wrapper spawn dev 1 1.2 --command "$(helper tmux-wrapper build-cmd dev 1.2)")
            helper monitor-session $s --json"#;
        let answer = shell(&project, step).json();
        let output = project.read(answer["output_file"].as_str().unwrap());
        assert!(
            answer["final_state"] == "completed" && output.contains("Done."),
            "{answer}\n{output}"
        );
        assert!(
            project.exists("worked")
                && server.requests()[0].text().contains("bmad-dev-story/SKILL.md")
        );
    }
}
