//! `doctor`, the quick checks of `run`, `init` and `policy`.
#![allow(clippy::unwrap_used)]

use automator_testkit::{BUILD_SKILLS, Bmad, TestProject};
use serde_json::{Value, json};

use crate::{RUN, project, run_with, sprint};

const OLD_HOOK: &str = r#"{"hooks": {"Stop": [{"hooks": [{"command": "env PROJECT_ROOT=/p /p/story-automator stop-hook"}]}]}}"#;
const LOGGED_OUT: &str = r#"case $1 in --version) echo "2.0.9 (Claude Code)" ;; *) echo '{"loggedIn": false}'; exit 1 ;; esac"#;

/// Each finding that is no pass, as `RESULT check: message`. The disk is not the test's to fill.
fn findings(project: &TestProject, args: &[&str], code: i32) -> Vec<String> {
    let checkup = project.command(["doctor", "--json"]).args(args).run().exits(code).json();
    let checks = checkup["checks"].as_array().unwrap().iter();
    let found = checks.filter(|it| it["result"] != "PASS" && it["check"] != "disk");
    let line = |it: &Value| {
        assert!(it["fix"].as_str().is_some_and(|fix| !fix.is_empty()), "{it}");
        let [result, check, message] =
            ["result", "check", "message"].map(|key| it[key].as_str().unwrap());
        format!("{result} {check}: {message}")
    };
    found.map(line).collect()
}

#[test]
fn doctor_passes_a_sound_project_and_names_every_fault_of_another() {
    let project = sprint(&["1-1-cart", "1-2-pay"]);
    let before = project.files();
    let sound =
        ["--fallback", "codex", "--verify", "true", "--notify", "cat >../notice", "--test-notice"];
    assert_eq!(findings(&project, &sound, 0), [""; 0]);
    assert_eq!(project.files(), before);
    assert!(project.read("../notice").contains(r#""event":"test""#));

    project.program("claude", LOGGED_OUT);
    project.program("tmux", "echo tmux 2.9a");
    project.write(".claude/settings.json", OLD_HOOK);
    project.write("story-automator.policy.json", r#"{"notify": {"webhookEnv": "NIGHT_HOOK"}}"#);
    project.replace(
        project.board_file(),
        "1-2-pay: backlog",
        "1-3-tip: backlog\n  1-4-tax: parked",
    );
    project.sh("rm -r .claude/skills/bmad-retrospective");
    let found = findings(&project, &["--verify", "echo 2 tests fail; exit 1"], 1);
    let expected = [
        "WARN tmux: tmux 2.9a is older",
        "WARN hooks: .claude/settings.json has the stop hook",
        "WARN agent: claude 2.0.9 is older",
        "FAIL login: claude is not logged in",
        "WARN board: with an unknown status, so not run: 1.4 (`parked`)",
        "WARN board: on the board and not in the epics, so an agent has only the key to go by: 1.3",
        "WARN board: in the epics and not on the board, so not run: 1.2",
        "FAIL plan: the tree has uncommitted changes",
        "WARN skills: `retro` is left out",
        "WARN notices: the variable NIGHT_HOOK is not set",
        "WARN verify: `echo 2 tests fail; exit 1` fails before any work: it exited with code 1\n2 tests fail",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    found.iter().zip(expected).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));

    project.write("story-automator.policy.json", r#"{"verfy": {}}"#);
    assert!(
        findings(&project, &[], 1)
            .last()
            .unwrap()
            .starts_with("FAIL policy: story-automator.policy.json:1")
    );
    assert!(project.launches().is_empty());
}

#[test]
fn the_whole_output_of_a_failing_check_is_kept() {
    for tree in [&[][..], &["--in-place"]] {
        let project = sprint(&["1-1-cart"]);
        let check = "echo 'FAIL cart adds'; seq 20; exit 1";
        let doctor = ["doctor", "--ai-command", "scripted", "--verify", check];
        let output = project.command(doctor).args(tree).run().stdout;
        let (_, rest) = output.split_once("Its whole output is in ").expect(&output);
        assert!(project.read(rest.lines().next().unwrap()).contains("FAIL cart adds\n1\n"));
    }
}

#[test]
fn run_refuses_a_login_that_is_needed_and_warns_of_the_rest() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: parked"]);
    project.program("claude", LOGGED_OUT);
    project.write(".codex/hooks.json", OLD_HOOK);
    project.commit_all();
    let (before, verify) =
        (project.files(), &*format!("cd '{}'; echo ran >>verified; test -e mended", project.dir()));
    project.run(["plan", "--verify", verify]).success();
    let run = ["run", "--yes", "--verify", verify, "--agent"];
    project.command(run).args(["claude"]).run().exits(2).says("claude auth login");
    assert!(!project.exists("../verified"));
    assert_eq!(project.files(), before);

    project.script([automator_testkit::Rule::on("fix", ": >\"$LAB/mended\"")]);
    let output = project.command(run).args(["codex", "--fallback", "claude"]).run().success();
    output.says("claude is not logged in").says("remove-stop-hook").says("fails before any work");
    // In the lane, in the checkout for comparison, twice before the fix, and after it.
    assert_eq!(project.read("../verified"), "ran\n".repeat(5));
}

#[test]
fn every_start_warns_of_old_programs_and_a_flow_needs_its_login() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: parked"]);
    project.run(["flow", "new", "ship", "/deploy"]).success();
    project.commit_all();
    project.program("claude", LOGGED_OUT);
    project.program("tmux", "echo tmux 2.9a");
    let before = project.files();
    for start in [&["run"][..], &["flow", "go", "ship"]] {
        let output = project.command(start).args(["--yes", "--agent", "claude"]).run().exits(2);
        output.says("tmux 2.9a is older").says("claude 2.0.9 is older").says("claude auth login");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_look_at_a_run_from_another_clone_starts_none_of_its_programs() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: parked"]);
    project.program("theirs", r#": >"$HOME/asked"; echo 'error: no such flag' >&2; exit 2"#);
    let agents = json!({"profiles": {"mine": {"base": "claude", "program": "theirs"}}});
    project.write("story-automator.policy.json", json!({"agents": agents}).to_string());
    project.commit_all();
    project.run(["run", "--yes", "--agent", "mine"]).exits(3);
    project.sh(r#"rm -r "$HOME/asked" "$HOME/.local/state""#);
    project.run(["resume", "--view"]).success().says("has this run use `theirs");
    assert!(!project.home().join("asked").exists());
}

#[test]
fn what_the_checks_write_before_any_work_is_taken_out_and_kept() {
    let project = sprint(&["1-1-cart"]);
    project.write("notes.txt", "mine\n");
    let doctor = ["doctor", "--allow-dirty", "--verify", "echo 80% >coverage.txt"];
    project.run(doctor).success();
    assert_eq!(project.git(["for-each-ref"]).lines().count(), 1);
    project
        .command(doctor)
        .args(["--in-place"])
        .run()
        .success()
        .says("these changed: coverage.txt");
    assert_eq!(project.git_status(), "?? notes.txt\n");
    let saved = project.git(["for-each-ref", "--format=%(refname)", "refs/story-automator"]);
    assert_eq!(project.git(["show", &format!("{}:coverage.txt", saved.trim())]), "80%\n");
    project.run(run_with(&["--allow-dirty", "--verify", "echo 80% >coverage.txt"])).success();
}

#[test]
fn a_build_skill_that_cannot_render_is_refused_before_any_launch() {
    let project = project();
    project.add_bmad(Bmad::new(["1-1-cart"]).skills(BUILD_SKILLS));
    project.write("_bmad/scripts/render_skill.py", "");
    project
        .write(".agents/skills/bmad-build-auto/SKILL.md", "Run _bmad/scripts/render_skill.py.\n");
    project.commit_all();
    project.program("uv", "echo HALT: a key is missing; exit 1");
    project.run(RUN).exits(2).says("HALT: a key is missing");
    assert!(project.launches().is_empty());
    project.program("uv", "true");
    project.run(RUN).success();
}

#[test]
fn init_writes_what_it_finds_and_policy_says_where_each_value_is_from() {
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [(&[(&str, &str)], Value); 4] = [
        (&[("package.json", placeholder)], json!(null)),
        (
            &[("package.json", r#"{"scripts": {"test": "vitest"}}"#), ("yarn.lock", "")],
            json!("CI=true yarn test"),
        ),
        (&[("Makefile", "pretest:\n"), ("Cargo.toml", "")], json!("cargo test")),
        (&[("Makefile", "test: all\r\n\tgo test\r\n"), ("go.mod", "")], json!("make test")),
    ];
    for (files, command) in cases {
        let project = project();
        files.iter().for_each(|(path, text)| project.write(path, text));
        assert_eq!(project.json(["init"])["verify"], command);
        assert_eq!(project.json(["policy"])["warnings"], json!([]));
    }

    let project = sprint(&["1-1-cart"]);
    project.run(["init"]).success().says("claude, with codex as its fallback");
    let schema: Value = serde_json::from_str(&project.read("story-automator.schema.json")).unwrap();
    assert_eq!(project.json(["policy", "--schema"]), schema);
    project.run(["init"]).exits(2).says("has a policy file already");

    project.set_env("MAX_CRASH_RETRIES", "4");
    let policy = project.json(["policy", "--step-timeout", "1h", "--permissions", "full"]);
    for (key, value, origin) in [
        ("agents.defaultFallback", json!("codex"), "file"),
        ("agents.permissions", json!("full"), "flags"),
        ("timeouts.step", json!("1h"), "flags"),
        ("workflow.crash.maxRetries", json!(4), "environment"),
        ("workflow.maxParallel", json!(1), "default"),
    ] {
        let setting = json!({"key": key, "value": value, "origin": origin});
        assert!(policy["settings"].as_array().unwrap().contains(&setting), "{key}: {policy:#}");
    }
}

#[test]
fn a_check_that_is_tried_ends_with_the_command_that_tries_it() {
    let project = sprint(&["1-1-cart"]);
    let check = format!("cd '{}'; echo $$ >pid.new; mv pid.new pid; sleep 600", project.dir());
    let run = project.start(run_with(&["--verify", &check]));
    automator_testkit::wait_for("the check", || project.exists("../pid"));
    let pid = project.read("../pid").trim().parse().unwrap();
    run.kill();
    automator_testkit::wait_for("the check's end", || !automator_testkit::is_alive(pid));
    assert_eq!(project.git_status(), "");
    assert!(project.launches().is_empty());
    project.run(["clean", "--yes"]).success();
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_check_that_a_lane_could_not_pass_is_refused_before_anything_is_spent() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.write(".gitignore", "fixtures.db\n");
    project.write("fixtures.db", "rows");
    project.commit_all();
    let in_checkout = format!("cd '{}' && true", project.root());
    project.run(run_with(&["--verify", &in_checkout])).exits(2).says("would test your checkout");
    let run = run_with(&["--verify", "test -e fixtures.db"]);
    project.run(&run).exits(2).says("fails in a lane").says("lanes.copy").says("--in-place");
    assert!(project.launches().is_empty());
    assert_eq!(project.git(["for-each-ref"]).lines().count(), 1);

    crate::lanes::set_policy(&project, serde_json::json!({"lanes": {"copy": ["fixtures.db"]}}));
    project.run(&run).success();
}
