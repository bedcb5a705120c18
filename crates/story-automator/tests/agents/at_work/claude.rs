use automator_testkit::RealCli::{Claude, ClaudeSubscription, Codex};
use automator_testkit::Reply;
use serde_json::json;

use super::{Places, Row, Trial, call, done, first, in_turn, is_main, shell};
use crate::good_work;

fn write(path: &str) -> Reply {
    call("Write", json!({"file_path": path, "content": "a = 1\n"}))
}

fn subagent(isolation: Option<&str>) -> Reply {
    let mut input =
        json!({"description": "Review", "prompt": "Look.", "subagent_type": "general-purpose"});
    if let Some(isolation) = isolation {
        input["isolation"] = isolation.into();
    }
    call("Agent", input)
}

fn rows(Places { lane, temp, home }: &Places) -> Vec<Row> {
    let read = |path: String| call("Read", json!({"file_path": path}));
    let set_up = |file| (file, write(&format!("{lane}/{file}")), "created successfully");
    let edit = json!({"file_path": format!("{lane}/.npmrc"), "old_string": "1", "new_string": "2"});
    vec![
        ("the reviewers' diff", read(format!("{temp}/review.diff")), "a diff"),
        set_up(".npmrc"),
        set_up(".husky/pre-push"),
        set_up("web/.vscode/settings.json"),
        set_up(".devcontainer/Dockerfile"),
        set_up(".cargo/config.toml"),
        set_up(".pre-commit-config.yaml"),
        ("an edit of a set-up file", call("Edit", edit), "updated successfully"),
        ("the project's MCP tool", call("mcp__docs__look", json!({})), "the server answers"),
        ("a skill at home", read(format!("{home}/.claude/skills/tidy/rules.md")), "be tidy"),
        ("a subagent", subagent(None), "Done."),
        ("no worktree for a subagent", subagent(Some("worktree")), "denied"),
        ("no timer", call("ScheduleWakeup", json!({})), "No such tool"),
        ("not its own settings", write(&format!("{lane}/.claude/settings.json")), "permissions"),
        ("no set-up file at home", write(&format!("{home}/.npmrc")), "permissions"),
        ("nothing else at home", read(format!("{home}/diary.txt")), "permissions"),
    ]
}

#[test]
fn it_may_do_what_a_story_needs_and_no_more() {
    let trial = Trial::of_rows(Claude, rows, |request| in_turn(request, [shell("true")], done()));
    let project = &trial.project;
    project.write(".mcp.json", trial.mcp_settings());
    project.commit_all();
    project.write(project.home().join("shared/tidy/rules.md"), "be tidy");
    project.sh("mkdir -p ~/.claude/skills && ln -s ~/shared/tidy ~/.claude/skills/tidy");
    trial.assert_rows(rows, &[]);
    trial.assert_report_names_denial("diary.txt");
    let offered = trial.server.requests()[0].text();
    assert!(offered.contains("3600000"), "a command may take as long as a check");
}

#[test]
fn a_stalled_subagent_is_ended_despite_its_heartbeat() {
    let mut has_stalled = false;
    let trial = Trial::new(Claude, move |request| match is_main(request) {
        true if has_stalled => good_work(request),
        true => subagent(None),
        false => {
            has_stalled = true;
            Reply::Stall
        }
    });
    // The heartbeat comes every 30 seconds.
    let output = trial.run(&["--idle-timeout", "33s"]).success();
    assert!(first(&output, "attempt_ended").to_string().contains("no progress"), "{output}");
}

#[test]
fn a_worktree_that_a_projects_own_subagent_asks_for_is_left_out() {
    let trial = Trial::new(Claude, |request| {
        let task = json!({"description": "Try", "prompt": "Try it.", "subagent_type": "apart"});
        let calls = match is_main(request) {
            true => vec![call("Agent", task), shell("scripted </dev/null")],
            false => vec![shell("echo tried >tried.txt")],
        };
        in_turn(request, calls, done())
    });
    let (project, apart) =
        (&trial.project, "name: apart\ndescription: Tries.\nisolation: worktree");
    project.write(".claude/agents/apart.md", format!("---\n{apart}\n---\nTry things.\n"));
    project.commit_all();
    trial.run(&["--in-place"]).success();
    assert_eq!(
        project.sh("cat .claude/worktrees/*/tried.txt; git ls-files .claude/worktrees"),
        "tried\n"
    );
    assert_eq!(project.steps(), ["review 1-1-cart"]);
}

#[test]
fn a_flow_writes_its_store_and_commits() {
    super::a_flow_writes_its_store_and_commits(Claude, write);
}

#[test]
fn paid_use_ends_the_step() {
    super::paid_use_ends_the_step(ClaudeSubscription, Codex);
}

#[test]
fn a_retry_does_without_opus_at_its_limit() {
    let mut is_first = true;
    let trial = Trial::new(ClaudeSubscription, move |request| match request.model() {
        _ if std::mem::take(&mut is_first) => Reply::Text("Not yet.".into()),
        model if model.contains("opus") => Reply::OpusLimit { resets_at: 4_000_000_000 },
        _ => good_work(request),
    });
    let policy = json!({"agents": {"retryModel": {"claude": "opus"}}});
    trial.project.write("story-automator.policy.json", policy.to_string());
    trial.project.commit_all();
    let output = trial.run(&["--model", "sonnet"]).success();
    assert_eq!(first(&output, "model_held")["model"], "opus");
}

#[test]
fn the_plan_and_doctor_say_who_pays_and_that_root_gets_no_full_permissions() {
    let Trial { project, server, .. } = Trial::new(ClaudeSubscription, good_work);
    project.run(["plan", "--agent", "claude"]).success().says("paid for by a subscription");

    project.set_env("ANTHROPIC_API_KEY", "made-up");
    // A namespace of its own makes this user root.
    let as_root =
        |args: &[&str]| project.invoke("unshare", ["--map-root-user"]).args(args).run_long();
    let doctor = [env!("CARGO_BIN_EXE_story-automator"), "doctor", "--agent", "claude"];
    let checkup = as_root(&[&doctor[..], &["--permissions", "full"]].concat()).exits(1);
    checkup.says("refuses full permissions to root").says("the API key in ANTHROPIC_API_KEY");
    as_root(&["claude", "-p", "Hello", "--dangerously-skip-permissions"]).exits(1).says("root");
    assert!(server.requests().is_empty());
}
