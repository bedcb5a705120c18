//! Each real CLI against the scripted model, without the product.

use automator_testkit::{Bmad, ModelServer, Output, RealCli, Reply, TestProject};

fn ask(project: &TestProject, cli: RealCli, prompt: &str) -> Output {
    let args = match cli.name() {
        "claude" => "-p --output-format stream-json --verbose --allowedTools Bash",
        "codex" => "exec --json -s workspace-write -",
        "gemini" => "-o stream-json --skip-trust --approval-mode yolo",
        _ => "run --format json",
    };
    let command = project.invoke(cli.name(), args.split(' ')).stdin(prompt);
    command.env("STORY_AUTOMATOR_STEP", "auto").env("STORY_AUTOMATOR_ITEM", "1-1-cart").run()
}

fn calls_a_tool_and_answers(cli: RealCli) {
    let command = "scripted </dev/null && echo $((6 * 7))nd";
    let server = ModelServer::start(move |request| Reply::shell_then_done(request, command));
    let project = TestProject::new("true");
    project.use_real(cli, &server);
    ask(&project, cli, "Mind the marmalade.").success().says("Done.");
    let requests = server.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests[0].text().contains("Mind the marmalade.") && !requests[0].model().is_empty());
    assert!(requests[1].tool_results()[0].contains("42nd"), "{:?}", requests[1].tool_results());
    assert_eq!(project.read("tests/1-1-cart.txt"), "test\n");
}

#[test]
fn claude_calls_a_tool_and_answers() {
    calls_a_tool_and_answers(RealCli::Claude);
}

#[test]
fn codex_calls_a_tool_and_answers() {
    calls_a_tool_and_answers(RealCli::Codex);
}

#[test]
fn gemini_calls_a_tool_and_answers() {
    calls_a_tool_and_answers(RealCli::Gemini);
}

#[test]
fn opencode_calls_a_tool_and_answers() {
    calls_a_tool_and_answers(RealCli::OpenCode);
}

#[test]
fn each_cli_takes_a_scripted_fault_for_what_it_is() {
    let limit = Reply::UsageLimit { resets_at: 4_000_000_000 };
    let cases = [
        (RealCli::ClaudeSubscription, limit.clone(), r#""resetsAt":4000000000"#),
        (RealCli::Claude, Reply::Unauthorized, "authentication_failed"),
        (RealCli::Claude, Reply::Overloaded, "529"),
        (RealCli::Codex, limit.clone(), "Oct 2nd, 2096"),
        (RealCli::Codex, Reply::Unauthorized, "unexpected status 401"),
        (RealCli::Codex, Reply::Overloaded, "at capacity"),
        (RealCli::Gemini, limit, "daily quota"),
    ];
    for (cli, reply, words) in cases {
        let server = ModelServer::start(move |_| reply.clone());
        let project = TestProject::new("true");
        project.use_real(cli, &server);
        assert_ne!(ask(&project, cli, "Hello.").says(words).code, Some(0));
    }
}

#[test]
fn real_bmad_installs_without_a_network() {
    for (version, skill) in [("6.8.0", "bmad-dev-story"), ("6.12.0", "bmad-build-auto")] {
        let project = TestProject::new("true");
        project.install_bmad(version, &[]);
        project.add_bmad(Bmad::new(["1-1-cart"]).already_installed());
        assert!(project.exists(format!(".claude/skills/{skill}/SKILL.md")), "{version}");
        assert!(project.exists(format!(".agents/skills/{skill}/SKILL.md")), "{version}");
    }
}
