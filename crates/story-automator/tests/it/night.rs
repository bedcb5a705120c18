//! Limits, outages, hangs and bad stories do not end the night or spend the backlog.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use automator_testkit::{Rule, TestProject, is_alive, wait_for};
use serde_json::Value;

use crate::{project, run_with, sprint};

const CLAUDE: [&str; 5] = ["run", "--yes", "--skip-automate", "--agent", "claude"];
const POLICY: &str = "_bmad/bmm/story-automator.policy.json";

fn with_policy(stories: &[&str], policy: &str) -> TestProject {
    let project = project();
    project.write(POLICY, policy);
    project.bmad(stories);
    project
}

/// A project in which any failure that is charged sets the story aside.
fn with_one_attempt(stories: &[&str]) -> TestProject {
    with_policy(stories, r#"{"workflow": {"crash": {"maxRetries": 0}}}"#)
}

fn agents(project: &TestProject) -> Vec<String> {
    project.launches().into_iter().map(|launch| launch.agent).collect()
}

#[test]
fn a_story_is_set_aside_whole_and_comes_back_at_the_step_that_failed() {
    for ignored in ["", "_bmad-output/\n"] {
        let project = project();
        project.write(".gitignore", ignored);
        project.bmad(["1-1-cart", "1-2-pay", "2-1-ship"]);
        let asks = "put src/a.txt a; git add src; git commit -qm wip; put src/b.txt b; board in-progress; say 'NEEDS_INPUT: Which currency?'";
        project.script([Rule::on("dev", asks).times(1)]);
        project.run(run_with(&["--independent-epics"])).exits(3).says("decide 1.1 retry");
        let decision = project.json(["status"])["decisions"][0].clone();
        assert!(
            decision["reason"].as_str().unwrap().contains("Which currency?")
                && project.read(project.state_file()).contains("decide 1.1 skip")
        );
        assert_eq!(
            project
                .git(["show", &format!("{}:src/b.txt", decision["saved_ref"].as_str().unwrap())]),
            "b\n"
        );
        assert!(
            !project.exists("src/a.txt")
                && !project.exists(project.artifacts().join("1-1-cart.md"))
                && !project.subjects().contains(&"wip".to_owned())
        );
        assert_eq!(
            (project.board()["1-1-cart"].as_str(), project.commits(), project.git_status()),
            ("backlog", vec!["2.1".to_owned()], String::new())
        );
        project.run(["decide", "1.2", "retry"]).exits(2).says("open are: 1.1");
        project.run(["decide", "1-1-cart", "retry", "--note", "Euros only."]).success();
        project.run(["resume", "--yes"]).success();
        assert_eq!(
            (project.commits(), project.launches_of("create").len()),
            (["2.1", "1.1", "1.2"].map(String::from).to_vec(), 3)
        );
        assert!(
            project.launches_of("dev")[2].prompt.contains("Euros only.")
                && project.exists("src/a.txt")
                && project.exists("src/b.txt")
        );
    }
}

#[test]
fn a_decision_reaches_a_live_run() {
    let project = with_one_attempt(&[
        "1-1-cart: ready-for-dev",
        "1-2-pay: ready-for-dev",
        "2-1-ship: ready-for-dev",
    ]);
    project.script([Rule::on("dev", "exit 1").item("1-1-cart"), Rule::on("dev", "gate go; work")]);
    let run = project.start(run_with(&["--independent-epics"]));
    project.wait_at_gate("go");
    project.run(["decide", "1.1", "skip"]).success();
    project.open_gate("go");
    run.wait().success().says("1 skipped");
    assert_eq!(
        (project.commits(), project.board()["1-1-cart"].as_str()),
        (["2.1", "1.2"].map(String::from).to_vec(), "ready-for-dev")
    );
}

#[test]
fn someone_elses_commit_is_never_set_aside() {
    let project = with_one_attempt(&["1-1-cart: ready-for-dev"]);
    project.script([Rule::on("dev", "put src/half.txt half; gate go; exit 1").times(1)]);
    let run = project.start(run_with(&["--in-place"]));
    project.wait_at_gate("go");
    project.git(["commit", "-q", "--allow-empty", "-m", "By hand"]);
    project.open_gate("go");
    run.wait().exits(3).says("stays in place");
    assert!(project.exists("src/half.txt") && project.subjects().contains(&"By hand".to_owned()));
    project.run(["resume", "--yes"]).exits(3).says("taken out of the tree: src/half.txt");
    assert!(project.launches().len() == 1 && project.subjects().contains(&"By hand".to_owned()));
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["resume", "--yes"]).success();
}

#[test]
fn three_in_a_row_pause_the_run() {
    let project = with_one_attempt(&["1-1-a", "2-1-b", "3-1-c", "4-1-d"]);
    project.script([Rule::new("")]);
    project.run(run_with(&["--independent-epics"])).exits(3).says("3 items in a row");
    assert_eq!(project.launches().len(), 3);
}

#[test]
fn a_providers_fault_costs_no_attempt() {
    for fault in ["overload", "full_context", "usage_limit 1"] {
        let project = with_one_attempt(&["1-1-cart: ready-for-dev"]);
        project.script([Rule::on("dev", format!("put src/half.txt half; {fault}")).times(1)]);
        project.run(CLAUDE).success().says("no attempt is charged");
        assert!(
            project.launches_of("dev").len() == 2
                && project.git(["ls-files"]).contains("src/half.txt"),
            "{fault}"
        );
    }
}

#[test]
fn a_wait_shows_in_status_survives_a_restart_and_yields_to_a_fallback() {
    let project = with_one_attempt(&["1-1-cart: ready-for-dev"]);
    project.script([Rule::new("usage_limit 9000").agent("claude")]);
    let run = project.command(CLAUDE).args(["--model", "large"]).start();
    wait_for("the wait", || run.text().contains("claude waits until"));
    run.kill();
    let again = project.start(["resume", "--yes"]);
    wait_for("the new owner", || again.text().contains("Run resumed"));
    assert_eq!(project.json(["status"])["waits"][0]["agent"], "claude");
    project.run(["pause"]).success();
    again.wait().exits(3);
    project.run(["resume", "--yes", "--fallback", "codex"]).success();
    assert_eq!(agents(&project), ["claude", "codex", "codex", "codex"]);
    assert!(
        project.launches()[1..].iter().all(|launch| !launch.args.contains(&"large".to_owned()))
    );
}

#[test]
fn paid_use_is_a_limit_unless_the_policy_allows_it_and_is_never_silent() {
    let info = r#"{"status":"rejected","resetsAt":4000000000,"isUsingOverage":true}"#;
    let pays = format!(r#"echo '{{"type":"rate_limit_event","rate_limit_info":{info}}}'"#);
    let notify = ["--notify", "cat >>../notices"];
    let project = with_one_attempt(&["1-1-cart: review", "1-2-pay: parked"]);
    project.script([Rule::new(format!("{pays}; gate never")).agent("claude")]);
    let run = project.command(CLAUDE).args(notify).args(["--fallback", "codex"]);
    run.run().success().says("claude waits until").says("agents.allowPaidUse");
    assert_eq!(agents(&project), ["claude", "codex"]);
    assert!(project.read("../notices").contains("further use is billed"));

    let allowed = r#"{"agents": {"allowPaidUse": true}}"#;
    let project = with_policy(&["1-1-cart: ready-for-dev", "1-2-pay: parked"], allowed);
    project.script([Rule::new(format!("{pays}; work"))]);
    project.command(CLAUDE).args(notify).run().success();
    assert_eq!(project.read("../notices").matches("paid_use").count(), 1);
    project.run(["report"]).says("claude was billed beyond its subscription");
}

#[test]
fn a_lost_login_pauses_at_once() {
    let project = with_one_attempt(&["1-1-cart", "2-1-ship"]);
    project.script([Rule::new("lost_login").times(1)]);
    project.run(CLAUDE).exits(3).says("claude cannot work");
    assert_eq!(project.launches().len(), 1);
    project.run(["resume", "--yes"]).success();
}

#[test]
fn words_about_a_limit_are_not_a_limit() {
    let project = with_one_attempt(&["1-1-cart"]);
    project.script([Rule::new("say \"API Error: 429. You've hit your usage limit\"")]);
    project.run(CLAUDE).exits(3).says("set aside");
}

#[test]
fn deadlines_end_the_whole_tree_and_finished_work_is_accepted() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    let stray = project.dir().join("stray");
    project.script([Rule::on(
        "dev",
        format!("work; nohup sleep 300 >/dev/null 2>&1 & echo $! >'{stray}'; sleep 300"),
    )]);
    project.run(run_with(&["--idle-timeout", "3s"])).success();
    assert!(
        project.launches_of("dev").len() == 1
            && !is_alive(project.read(stray).trim().parse().unwrap())
    );
}

#[test]
fn a_check_and_a_hook_that_hang_are_ended() {
    let project =
        with_policy(&["1-1-cart: ready-for-dev"], r#"{"timeouts": {"verify": "2s", "git": "3s"}}"#);
    project.hook("pre-commit", "test ! -e src || test -e src/quick || sleep 300");
    project.script([Rule::on("fix", "work").times(1), Rule::on("fix", "put src/quick yes")]);
    let hangs_in_the_run =
        "test -z \"$(git status --porcelain)\" || test -f src/1-1-cart.fixed || sleep 300";
    project.run(run_with(&["--verify", hangs_in_the_run])).success();
    assert!(project.launches_of("fix")[1].prompt.contains("`git commit` did not end"));
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn budgets_hold_for_the_run_and_for_a_story() {
    let project = sprint(&["1-1-cart", "1-2-pay"]);
    project.command(CLAUDE).args(["--max-cost", "0.025"]).run().exits(3).says("budget is used up");
    let status = project.json(["status"]);
    assert_eq!((project.launches().len(), &status["forecast"]["items"]), (3, &1.into()));
    assert!((status["forecast"]["cost_usd"].as_f64().unwrap() - 0.03).abs() < 1e-9);
    project.run(["resume", "--yes", "--max-cost", "1"]).success();

    let project = with_policy(&["1-1-cart"], r#"{"budget": {"story": {"tokens": 200}}}"#);
    project.run(CLAUDE).exits(3).says("the budget of 1.1 is used up");
    assert_eq!(project.launches().len(), 2);
}

#[test]
fn unknown_usage_is_not_zero_and_a_cap_that_cannot_hold_is_said() {
    let project = sprint(&["1-1-cart"]);
    project
        .run(run_with(&["--max-cost", "5", "--until", "2001-01-01T00:00Z"]))
        .exits(3)
        .says("cannot be enforced")
        .says("time limit");
    assert!(project.launches().is_empty());
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.json(["status"])["usage"]["cost_usd"], Value::Null);
}

#[test]
fn a_profile_makes_a_new_agent_and_a_retry_gets_the_stronger_model() {
    let agents = r#"{"defaultPrimary": "ours", "defaultModel": "small", "retryModel": {"ours": "large"},
        "profiles": {"ours": {"base": "claude", "program": "claude", "extraArgs": ["--new-flag"]}}}"#;
    let project = with_policy(&["1-1-cart: ready-for-dev"], &format!(r#"{{"agents": {agents}}}"#));
    project.script([Rule::on("dev", "").times(1)]);
    project.run(["run", "--yes", "--skip-automate"]).success();
    let args: Vec<String> = project.launches().iter().map(|launch| launch.args.join(" ")).collect();
    assert!(args.iter().all(|args| args.contains("--new-flag")));
    assert!(
        args[0].contains("--model small")
            && args[1].contains("--model large")
            && args[2].contains("--model small"),
        "{args:?}"
    );
}

/// Takes one request, answers it with `status`, and gives its body.
fn receive(listener: &TcpListener, status: &str) -> Value {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<String> =
        stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
        .unwrap();
    serde_json::from_slice(&body).unwrap()
}

#[test]
fn notices_go_out_and_their_secrets_stay_in() {
    let project = with_policy(
        &["1-1-cart: ready-for-dev", "2-1-ship: ready-for-dev"],
        r#"{"notify": {"webhookEnv": "HOOK_URL"}}"#,
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    project.set_env("HOOK_URL", format!("http://{}/secret-path", listener.local_addr().unwrap()));
    project.script([
        Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").times(1),
        Rule::on("dev", "gate go; work"),
    ]);
    let notices = project.dir().join("notices");
    let slow_receiver = format!("cat >>'{notices}'; sleep 300 # secret-token");
    let run = project
        .command(run_with(&["--independent-epics", "--notify", &slow_receiver]))
        .args(["-vv"])
        .start();
    let question = receive(&listener, "500 Broken");
    assert_eq!((&question["event"], &question["item"]), (&"item_set_aside".into(), &"1.1".into()));
    wait_for("the failure to be told", || run.text().contains("it answered 500"));
    assert_eq!(receive(&listener, "200 OK"), question);
    project.open_gate("go");
    // The last notice outlives the run.
    let printed = run.wait().exits(3).text();
    let last = receive(&listener, "429 Too Many Requests");
    assert!(last["text"].as_str().unwrap().starts_with("Run paused"));
    assert_eq!(receive(&listener, "200 OK"), last);
    wait_for("both notices", || project.read(&notices).lines().count() == 2);
    assert!(
        !printed.contains("secret-")
            && project.launches().iter().all(|launch| !launch.env.contains_key("HOOK_URL"))
    );
    assert_eq!(
        project.sh("grep -rl secret- . || true; grep -rl secret-path \"$HOME\" || true"),
        ""
    );
}
