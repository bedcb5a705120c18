use automator_testkit::{TestProject, wait_for};

use crate::{project, shell};

fn spawn(project: &TestProject, command: &str) -> String {
    let args = ["tmux-wrapper", "spawn", "dev", "1", "1.2", "--command", command];
    project.run(args).success().stdout.trim().to_owned()
}

#[test]
fn the_whole_output_outlives_the_session() {
    let project = project();
    project.set_env("CLAUDE_CODE_SESSION_ID", "parent");
    let name = spawn(
        &project,
        "seq 1000; echo \"$STORY_AUTOMATOR_CHILD $AI_AGENT <$CLAUDE_CODE_SESSION_ID>\"",
    );
    // An end cuts even the first wait short.
    let answer = project.run(["monitor-session", &name, "--json", "--initial-wait", "9999"]).json();
    assert_eq!(answer["final_state"], "completed");
    project.run(["tmux-wrapper", "exists", &name]).success();
    project.run(["tmux-wrapper", "kill", &name]).success();
    project.run(["tmux-wrapper", "exists", &name]).exits(1);
    let output = project.read(answer["output_file"].as_str().unwrap());
    assert!(output.starts_with("1\n2\n") && output.contains("1000\ntrue claude <>\n"), "{output}");
}

#[test]
fn a_kill_ends_the_agent_and_only_its_own_session() {
    let project = project();
    let command = "trap '' HUP; echo $$ >>pids; exec sleep 600";
    let names = [spawn(&project, command), spawn(&project, command)];
    assert_ne!(names[0], names[1]);
    wait_for("both agents", || project.exists("pids") && project.read("pids").lines().count() == 2);
    let alive = || {
        let pids = project.read("pids");
        pids.lines().filter(|pid| automator_testkit::is_alive(pid.parse().unwrap())).count()
    };
    project.run(["tmux-wrapper", "kill", names[0].trim_end_matches("dev")]).success();
    let namesake = "mkdir -p ../other/myshop && cd ../other/myshop && helper tmux-wrapper kill-all --project-only";
    shell(&project, namesake).says("Killed 0 sessions");
    assert_eq!(alive(), 2);
    project.run(["tmux-wrapper", "kill", &names[0]]).success();
    assert_eq!(alive(), 1);
    assert_eq!(project.sh("helper tmux-wrapper list").trim(), names[1]);
}

#[test]
fn without_tmux_nothing_starts_and_nothing_is_left() {
    let project = project();
    project.limit_path_to(&["sh", "ls"]);
    shell(&project, "helper tmux-wrapper spawn dev 1 1.1 --command true").exits(1).says("tmux");
    shell(&project, "helper list-sessions --slug myshop").success().says("tmux_not_found");
    assert_eq!(project.sh("ls -A \"$TMPDIR\""), "");
}

#[test]
fn the_files_overrule_a_summary() {
    let project = project();
    project.bmad(["1-1-pay: review"]);
    project.write("sa-0-output-sa-shop-e1-s1-1-review-r2.txt", "all good");
    let counts = r#"{"critical":0,"high":0,"medium":0,"low":0}"#;
    let reply = format!(
        r#"{{"status":"SUCCESS","issues_found":{counts},"all_fixed":true,"summary":"ok","next_action":"proceed"}}"#
    );
    project.program("claude", &format!("echo '{reply}'"));
    let parse = || shell(&project, "helper orchestrator-helper parse-output sa-0-* review").json();
    assert_eq!(parse()["next_action"], "retry");
    project.replace(project.board_file(), "pay: review", "pay: done");
    assert_eq!(parse()["next_action"], "proceed");
}
