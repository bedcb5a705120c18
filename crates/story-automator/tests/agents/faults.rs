//! The real Claude Code and Codex meet what a provider does at night.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use automator_testkit::{ModelServer, Output, RealCli, Reply, TestProject};
use jiff::Timestamp;
use serde_json::Value;

use crate::{good_work, project};

/// A story that needs only its review.
fn one_step(cli: RealCli, server: &ModelServer) -> TestProject {
    let project = project();
    project.bmad(["1-1-cart: review", "1-2-pay"]);
    project.use_real(cli, server);
    project
}

fn run(project: &TestProject, cli: RealCli, more: &[&str]) -> Output {
    let run = ["run", "1.1", "--json", "--yes", "--agent", cli.name()];
    project.command(run).args(more).run_long()
}

#[track_caller]
fn first(output: &Output, event: &str) -> Value {
    let found = output.events().into_iter().find(|one| one["event"] == event);
    found.unwrap_or_else(|| panic!("no {event}: {output}"))
}

/// The story is committed, and the launch that did it was still its first attempt.
#[track_caller]
fn assert_done_at_no_cost(project: &TestProject) {
    assert_eq!(project.commits(), ["1.1"]);
    assert_eq!(project.launches().iter().map(|launch| launch.attempt).collect::<Vec<_>>(), [1]);
}

fn waits_out_a_usage_limit(cli: RealCli) {
    let mut reset = None;
    let server = ModelServer::start(move |request| {
        let now = Timestamp::now().as_second().unsigned_abs();
        match *reset.get_or_insert(now + 5) {
            resets_at if now < resets_at => Reply::UsageLimit { resets_at },
            _ => good_work(request),
        }
    });
    let project = one_step(cli, &server);
    let output = run(&project, cli, &["--no-checks"]).success();
    assert_eq!(first(&output, "attempt_ended")["outcome"]["fault"]["class"], "timed", "{output}");
    assert_done_at_no_cost(&project);
}

#[test]
fn claude_waits_out_a_usage_limit() {
    waits_out_a_usage_limit(RealCli::ClaudeSubscription);
}

#[test]
fn codex_waits_out_a_usage_limit() {
    waits_out_a_usage_limit(RealCli::Codex);
}

#[test]
fn each_stands_in_at_the_others_limit_whose_reset_is_read_in_any_time_zone() {
    // A whole minute, since Codex leaves out the seconds.
    let resets_at = (Timestamp::now().as_second().unsigned_abs() / 60 + 3 * 24 * 60) * 60;
    let (claude, codex) = (RealCli::ClaudeSubscription, RealCli::Codex);
    for (limited, free) in [(claude, codex), (codex, claude)] {
        let full = ModelServer::start(move |_| Reply::UsageLimit { resets_at });
        let (project, open) = (one_step(limited, &full), ModelServer::start(good_work));
        project.use_real(free, &open);
        project.set_env("TZ", "NPT-5:45");
        let output = run(&project, limited, &["--fallback", free.name()]).success();
        let held = first(&output, "agent_held");
        let until: Timestamp = held["until"].as_str().unwrap().parse().unwrap();
        assert!(until.as_second().unsigned_abs().abs_diff(resets_at) <= 30, "{output}");
        assert_eq!((held["agent"].as_str(), open.requests().len()), (Some(limited.name()), 2));
        assert_done_at_no_cost(&project);
    }
}

#[test]
fn a_lost_login_pauses_the_run_until_it_is_resumed() {
    for cli in [RealCli::Claude, RealCli::Codex] {
        let logged_in = Arc::new(AtomicBool::new(false));
        let seen = Arc::clone(&logged_in);
        let server = ModelServer::start(move |request| match seen.load(Ordering::SeqCst) {
            true => good_work(request),
            false => Reply::Unauthorized,
        });
        let project = one_step(cli, &server);
        let output = run(&project, cli, &[]).exits(3);
        assert!(first(&output, "agent_held")["until"].is_null(), "{output}");
        let status = project.json(["status"]);
        assert!(status["status"] == "PAUSED" && status["decisions"][0].is_null(), "{status}");
        logged_in.store(true, Ordering::SeqCst);
        project.command(["resume", "--yes"]).run_long().success();
        assert_done_at_no_cost(&project);
    }
}

fn is_ended_when_its_stream_stalls(cli: RealCli) {
    let mut stall = Some(Reply::Stall);
    let server =
        ModelServer::start(move |request| stall.take().unwrap_or_else(|| good_work(request)));
    let project = one_step(cli, &server);
    let output = run(&project, cli, &["--idle-timeout", "20s", "--no-checks"]).success();
    assert_eq!(first(&output, "attempt_ended")["outcome"]["fault"]["class"], "passing", "{output}");
    assert_eq!(server.requests().len(), 3);
    assert_done_at_no_cost(&project);
}

#[test]
fn claude_is_ended_when_its_stream_stalls() {
    is_ended_when_its_stream_stalls(RealCli::Claude);
}

#[test]
fn codex_is_ended_when_its_stream_stalls() {
    is_ended_when_its_stream_stalls(RealCli::Codex);
}
