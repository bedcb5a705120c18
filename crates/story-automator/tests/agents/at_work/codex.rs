use automator_testkit::RealCli::{ClaudeSubscription, Codex};
use automator_testkit::Reply;
use serde_json::json;

use super::{
    IDLE, Places, Row, Trial, add_to_codex, call, done, first, in_turn, is_main, shell,
    slow_reading,
};

const NPM_INSTALL: &str = r#"cd "$TMPDIR" && mkdir package app &&
echo '{"name": "left", "version": "1.0.0"}' >package/package.json && tar czf left.tgz package &&
npm install --prefix app --offline --no-audit ./left.tgz"#;

fn script(code: &str) -> Reply {
    call("exec", format!("text(await {code})").into())
}

fn write(path: &str) -> Reply {
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n+a plan\n*** End Patch");
    script(&format!("tools.apply_patch({})", json!(patch)))
}

fn subagent() -> [Reply; 2] {
    let task = json!({"task_name": "review", "message": "Look.", "fork_turns": "none"});
    let wait = json!({"timeout_ms": 600_000});
    [call("collaboration.spawn_agent", task), call("collaboration.wait_agent", wait)]
}

fn rows(_: &Places) -> Vec<Row> {
    let [start, wait] = subagent();
    vec![
        ("npm install", shell(NPM_INSTALL), "added 1 package"),
        ("the common cache", shell("mkdir ~/.cache/pip && echo is $((1 + 1))"), "is 2"),
        ("the project's MCP tool", script("tools.mcp__docs__look({})"), "the server answers"),
        ("nothing else at home", shell("echo more >>~/diary.txt"), "Read-only file system"),
        ("a subagent", start, "review"),
        ("its work counts as life", wait, "Wait completed"),
    ]
}

#[test]
fn it_may_do_what_a_story_needs_and_no_more() {
    let trial = Trial::of_rows(Codex, rows, |request| slow_reading(request, done()));
    let project = &trial.project;
    let node = project.dir().join("bin/node").canonicalize_utf8().unwrap();
    project.program("npm", &format!("exec '{}' \"$@\"", node.with_file_name("npm")));
    let server =
        format!("[mcp_servers.docs]\ncommand = 'node'\nargs = ['{}']\n", trial.mcp_server());
    project.write(".codex/config.toml", server);
    project.commit_all();
    project.run(["plan", "--agent", "codex"]).says("will not offer the project's MCP tools");
    add_to_codex(project, &format!("[projects.'{}']\ntrust_level = 'trusted'", project.root()));
    trial.assert_rows(rows, &IDLE);
    trial.assert_report_names_denial("diary.txt");
}

#[test]
fn a_failed_turn_counts_and_a_cap_stops_a_subagent() {
    let mut requests = 0;
    let trial = Trial::new(Codex, move |request| {
        requests += 1;
        match requests {
            1 => shell("true"),
            2 => Reply::Unauthorized,
            _ if is_main(request) => in_turn(request, subagent(), done()),
            _ => shell("sleep 0.5"),
        }
    });
    let policy = json!({"budget": {"step": {"tokens": 700}}});
    trial.project.write("story-automator.policy.json", policy.to_string());
    trial.project.commit_all();
    assert_eq!(first(&trial.run(&[]).exits(3), "attempt_ended")["usage"]["input_tokens"], 100);
    let resumed = trial.project.command(["resume", "--yes"]).run_long();
    resumed.exits(3).says("the budget of review is used up");
}

#[test]
fn a_flow_writes_its_store_and_commits() {
    super::a_flow_writes_its_store_and_commits(Codex, write);
}

#[test]
fn paid_use_ends_the_step() {
    super::paid_use_ends_the_step(Codex, ClaudeSubscription);
}
