//! Agents that undo earlier proofs, and people who change things in between.

use automator_testkit::{Rule, wait_for};

use crate::recover::{held, paused};
use crate::{RUN, project, run_with, sprint};

const NEEDS_A_FIX: [&str; 2] =
    ["--verify", "test ! -f src/1-1-cart.txt || test -f src/1-1-cart.fixed"];

#[test]
fn a_later_step_cannot_undo_a_proof_unnoticed() {
    for (step, undo, evidence, redone) in [
        ("review", "rm -r src; work", "its work is gone", "dev"),
        ("fix", "work; echo '- [ ] Refunds' >>\"$FILE\"", "Refunds", "review"),
    ] {
        let project = sprint(&["1-1-cart: ready-for-dev"]);
        let spoil = Rule::on("review", "work; put src/bad bad").times(1);
        project.script([Rule::on(step, undo).times(1), spoil]);
        let check =
            if step == "fix" { "test ! -f src/bad || test -f src/1-1-cart.fixed" } else { "true" };
        project.run(run_with(&["--verify", check])).exits(3).says(evidence);
        assert!(
            project.commits().is_empty() && project.board()["1-1-cart"] == "ready-for-dev",
            "{undo}"
        );
        project.run(["decide", "1.1", "retry"]).success();
        project.run(["resume", "--yes"]).success();
        assert_eq!(
            (project.launches_of(redone).len(), project.exists("src/1-1-cart.txt")),
            (2, true),
            "{undo}"
        );
    }
}

#[test]
fn a_fix_is_held_to_the_same_rules_as_any_step() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay"]);
    project.script([
        Rule::on("fix", "put src/begun.txt x; overload").times(1),
        Rule::on("fix", "work; board done 1-2-pay"),
    ]);
    let run = project.command(["run", "--yes", "--skip-automate", "--agent", "claude"]);
    run.args(NEEDS_A_FIX)
        .env("MAX_CRASH_RETRIES", "0")
        .run()
        .success()
        .says("nothing to show for it");
    assert_eq!(project.commits(), ["1.1", "1.2"]);
}

#[test]
fn a_rewound_branch_pauses_the_run_and_a_story_sent_back_keeps_it_open() {
    for (undo, words) in [
        ("git reset -q --hard HEAD~1", "earlier work may be gone"),
        ("board review 1-1-cart", "work again for 1.1"),
    ] {
        let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
        project.script([Rule::on("dev", format!("{undo}; work")).item("1-2-pay")]);
        project.run(run_with(&["--in-place"])).exits(3).says(words);
        project.run(["resume", "--yes"]).success();
        assert!(
            project.exists("src/1-1-cart.txt")
                && project.board().values().all(|status| status == "done"),
            "{undo}"
        );
    }
}

#[test]
fn what_git_ignored_stays_the_users_when_the_rules_change() {
    for (dev, code) in [("work", 0), ("say 'NEEDS_INPUT: Why?'", 3)] {
        let project = project();
        project.write(".gitignore", ".env\n");
        project.write(".env", "SECRET=1");
        project.bmad(["1-1-cart: ready-for-dev"]);
        project.script([Rule::on("dev", format!("put .gitignore node_modules; {dev}"))]);
        project.run(RUN).exits(code);
        assert!(
            project.exists(".env")
                && !project.git(["log", "--all", "--name-only"]).contains(".env"),
            "{dev}"
        );
    }
}

#[test]
fn a_retrospective_neither_breaks_the_build_nor_stops_the_night() {
    for (retro, hook) in [("work; put src/broken x", "true"), ("work", "! grep -q ^docs \"$1\"")] {
        let project = sprint(&["1-1-cart: review", "2-1-ship: review"]);
        project.hook("commit-msg", hook);
        project.script([Rule::on("retro", retro)]);
        project
            .run(run_with(&["--verify", "test ! -f src/broken"]))
            .success()
            .says("left uncommitted");
        assert_eq!(
            (project.commits().len(), project.git_status().as_str(), project.exists("src/broken")),
            (2, "", false),
            "{retro}"
        );
    }
}

#[test]
fn an_edit_during_a_pause_at_the_commit_is_checked_and_a_hook_that_refuses_all_buys_no_fix() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    let broken = project.dir().join("broken");
    project.hook("pre-commit", &format!("test ! -e '{broken}'"));
    project.script([Rule::on("dev", format!("work; touch '{broken}'"))]);
    project.run(run_with(&["--verify", "! grep -rs broken src"])).exits(3);
    project.run(["resume", "--yes"]).exits(3);
    assert_eq!(project.launches_of("fix").len(), 0);
    project.hook("pre-commit", "true");
    project.write(project.launches()[0].cwd.join("src/1-1-cart.txt"), "broken");
    project.run(["resume", "--yes"]).exits(3).says("src/1-1-cart.txt:broken");
    assert!(project.commits().is_empty());
}

#[test]
fn an_abort_after_a_kill_takes_back_an_unproven_claim() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.script([Rule::on("dev", "story done; board done; gate go")]);
    let run = project.start(run_with(&["--in-place"]));
    project.wait_at_gate("go");
    run.kill();
    project.run(["abort"]).success();
    assert_eq!(project.board()["1-1-cart"], "in-progress");
    project.run(["edit", "--instructions", "Too late."]).exits(2).says("aborted");
}

#[test]
fn what_the_user_writes_while_an_agent_is_held_is_theirs() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.script([Rule::on("dev", "usage_limit 9000").agent("claude")]);
    let run = project.start(["run", "--yes", "--skip-automate", "--agent", "claude"]);
    wait_for("the wait", || run.text().contains("waits until"));
    project.write("todo.txt", "mine");
    project.run(["edit", "--ai-command", "scripted"]).success();
    run.wait().success();
    assert_eq!(project.git_status(), "?? todo.txt\n");
}

#[test]
fn a_question_can_be_answered_in_the_file_by_hand_or_on_another_machine() {
    let story = "_bmad-output/implementation-artifacts/1-1-cart.md";
    let by_hand = format!(
        "sed -i.bak 's/ready-for-dev/done/' {story} _bmad-output/*/sprint-status.yaml; find . -name '*.bak' -delete; git commit -qam 'By hand'"
    );
    for (change, decides, launches) in [
        (format!("echo Euros. >>{story}"), true, 2),
        (by_hand, false, 1),
        ("rm -r \"$HOME/.local\"".to_owned(), true, 2),
    ] {
        let project = sprint(&["1-1-cart: ready-for-dev"]);
        project.script([Rule::on(
            "dev",
            "put src/half.txt half; story in-progress; say 'NEEDS_INPUT: Which currency?'",
        )
        .times(1)]);
        project.run(RUN).exits(3);
        project.sh(&change);
        if decides {
            project.run(["decide", "1.1", "retry"]).success();
        }
        project.run(["resume", "--yes"]).success();
        assert_eq!(
            (
                project.launches_of("dev").len(),
                project.exists("src/half.txt"),
                project.git_status().as_str()
            ),
            (launches, decides, ""),
            "{change}"
        );
    }
}

#[test]
fn a_status_written_by_hand_pauses_a_live_run() {
    let (project, run) = held(&[]);
    project.replace(project.state_file(), "status: \"IN_PROGRESS\"", "status: PAUSED");
    project.open_gate("go");
    run.wait().exits(3).says("was set to PAUSED");
}

#[test]
fn starting_over_keeps_the_budget_and_a_refusal_keeps_the_run() {
    let project = paused();
    project.run(["resume", "--yes", "--agent", "claude", "--max-cost", "0.005"]).exits(3);
    let document = project.state_file();
    project.write("todo.txt", "mine");
    project.run(["resume", "--start-over", "--yes"]).exits(2).says("todo.txt");
    assert_eq!(project.json(["status", document.as_str()])["status"], "PAUSED");
    project.sh("rm todo.txt");
    project.run(["resume", "--start-over", "--yes"]).exits(3).says("budget is used up");
}
