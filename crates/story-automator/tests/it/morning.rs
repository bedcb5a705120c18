//! `diff`, `open`, `decide accept`, `tell`, `redo` and `undo`.

use automator_testkit::{BUILD_SKILLS, Bmad, Rule, Task, TestProject};

use crate::{RUN, project, run_with, sprint};

const RESUME: [&str; 2] = ["resume", "--yes"];
const REDO: [&str; 5] = ["redo", "1.1", "--note", "Round down.", "--yes"];
const ROUNDS: &str = "work; put src/rounding.txt down";
const ASKS: &str = "say 'NEEDS_INPUT: Which bank?'";

fn files_of(project: &TestProject, item: &str) -> Vec<String> {
    let change = project.json(["diff", item]);
    let files = change["files"].as_array().unwrap().iter();
    files.map(|file| file["path"].as_str().unwrap().to_owned()).collect()
}

/// Bad input leaves every file and every ref as it was.
#[track_caller]
fn refuses(project: &TestProject, args: &[&str], words: &str) {
    let state = || (project.files(), project.git(["for-each-ref"]));
    let before = state();
    project.run(args).exits(2).says(words).says("hint");
    assert!(before == state(), "{args:?} changed something");
}

#[test]
fn work_that_is_set_aside_is_tried_mended_and_accepted() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.write(".gitignore", "node_modules/\n.env\n");
    project.commit_all();
    project.write("node_modules/cart.js", "installed");
    project.script([Rule::on("review", ASKS)]);
    project.run(run_with(&["--verify", "test ! -e src/broken.txt"])).exits(3);
    assert_eq!(files_of(&project, "1-1-cart"), ["src/1-1-cart.txt"]);
    project.run(["diff", "1.1", "--paperwork"]).says("Status: review");
    refuses(&project, &["diff", "9.9"], "no item `9.9`");
    refuses(&project, &["undo", "1.1", "--yes"], "is set aside");
    refuses(&project, &REDO, "decide 1.1 retry");
    refuses(&project, &["open", "1.1", "--chat"], "no conversation");

    let folder = project.run(["open", "1.1"]).success().stdout.trim().to_owned();
    assert_eq!(project.read(format!("{folder}/node_modules/cart.js")), "installed");
    project.write(format!("{folder}/src/1-1-cart.txt"), "mended\n");
    project.write(format!("{folder}/src/broken.txt"), "");
    project.write(format!("{folder}/.env"), "TOKEN=made-up");
    assert_eq!(project.json(["open", "1.1"])["path"], *folder);
    project.run(["diff", "1.1"]).says("+mended");
    project.run(["decide", "1.1", "accept"]).success();
    project.write(format!("{folder}/too-late.txt"), "mine");

    // The gate still judges what a person has accepted.
    project.script([Rule::on("fix", "rm src/broken.txt")]);
    project.run(RESUME).success().says("has edits of yours");
    assert_eq!(project.steps()[..3], ["dev 1-1-cart", "review 1-1-cart", "fix 1-1-cart"]);
    assert_eq!(project.launches_of("review").len(), 1);
    project.run(["report"]).says("Accepted by you").says("Which bank?");
    assert_eq!(project.read("src/1-1-cart.txt"), "mended\n");
    assert_eq!(files_of(&project, "1.1"), ["src/1-1-cart.txt"]);
    assert_eq!(project.json(["open", "1.1"])["place"], "checkout");
    project.run(["clean", "--yes"]).success();
    project.sh(&format!("rm '{folder}/too-late.txt'"));
    project.run(["clean", "--yes"]).success();
    assert!(!project.exists(&folder));
}

#[test]
fn a_live_run_is_told_changed_and_undone() {
    let project = sprint(&["1-1-cart: ready-for-dev", "2-1-pay: ready-for-dev"]);
    project.script([
        Rule::on("dev", "put src/half.txt half; gate first").item("2-1-pay").times(1),
        Rule::on("dev", "gate second; work").item("2-1-pay"),
    ]);
    let run = project.start(run_with(&["--independent-epics"]));
    project.wait_at_gate("first");
    assert_eq!(files_of(&project, "2.1"), ["src/half.txt"]);
    project.run(["tell", "1.1", "Too late."]).exits(2).says("redo 1.1");
    assert_eq!(project.json(["tell", "2.1", "Cards only.", "--now"])["restarted"], "dev");
    project.wait_at_gate("second");
    project.run(["undo", "1.1", "--yes"]).success();
    assert!(!project.exists("src/1-1-cart.txt"));
    project.replace(project.board_file(), "  2-1-pay:", "  2-2-new: backlog\n  2-1-pay:");
    project.commit_all();
    project.open_gate("second");
    run.wait().success().says("`story-automator run 2.2` takes that in");

    let told =
        |step| project.launches_of(step).into_iter().map(|it| it.prompt.contains("Cards only."));
    assert_eq!(Vec::from_iter(told("dev")), [false, false, true, false]);
    assert_eq!(Vec::from_iter(told("review")), [false, true, false]);
    assert_eq!(project.commits(), ["1.1", "2.1", "1.1"]);
    assert!(project.exists("src/half.txt") && project.exists("src/1-1-cart.txt"));
}

#[test]
fn a_change_that_is_set_aside_leaves_the_story_done_until_it_is_answered() {
    for flags in [&[][..], &["--in-place"]] {
        let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: cancelled"]);
        project.run(run_with(&[flags, &["--permissions", "full"]].concat())).success();
        project.script([Rule::on("dev", ROUNDS), Rule::on("review", ASKS).times(1)]);
        project.run(REDO).exits(3);
        project.run(RESUME).exits(3);
        assert_eq!((&*project.board()["1-1-cart"], &*project.git_status()), ("done", ""));
        project.run(["decide", "1.1", "retry"]).success();
        project.run(RESUME).success();

        let dev = project.launches_of("dev");
        assert_eq!((dev.len(), project.launches_of("review").len()), (2, 3));
        assert!(dev[1].prompt.contains("Round down."));
        assert_eq!(files_of(&project, "1.1"), ["src/1-1-cart.txt", "src/rounding.txt"]);
        project.run(["undo", "1.1", "--yes"]).success();
        assert_eq!(project.git(["ls-files", "src"]) + &project.git_status(), "");
        assert!(!project.read(project.artifacts().join("1-1-cart.md")).contains("[x]"));
        refuses(&project, &["undo", "1.1", "--yes"], "was taken out");
        project.run(["tell", "1.1", "Round up."]).exits(2).says("was taken out");
        let validation = project.json(["validate"]);
        assert_eq!(validation["severity"], "ok", "{validation}");
    }
}

#[test]
fn a_story_that_waits_for_its_change_is_no_disagreement_with_the_board() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    project.script([Rule::on("dev", ASKS).item("1-2-pay")]);
    project.run(RUN).exits(3);
    project.run(REDO).success();
    let validation = project.run(["validate"]).text();
    assert!(!validation.contains("on the board"), "{validation}");
}

#[test]
fn a_built_story_is_built_again_and_joins_a_later_run() {
    let project = project();
    project.add_bmad(Bmad::new(["1-1-cart", "1-2-pay"]).skills(BUILD_SKILLS));
    project.run(run_with(&["1.1"])).success();
    project.script([
        Rule::on("build", ASKS).item("1-2-pay"),
        Rule::on("build", format!("cp \"$FILE\" \"$LAB/found.md\"; {ROUNDS}")),
    ]);
    project.run(RUN).exits(3);
    project.run(REDO).success().says("has joined");
    project.run(RESUME).exits(3);
    project.run(["decide", "1.2", "retry"]).success();
    project.run(RESUME).exits(3);
    let prompt = project.launches_of("build").pop().unwrap().prompt;
    assert!(prompt.contains("1.1 had landed, and the user asked for a change: Round down."));
    assert!(project.read(project.dir().join("found.md")).contains("status: 'draft'"));
    assert_eq!(project.commits(), ["1.1", "1.1"]);
    assert_eq!(project.board()["1-1-cart"], "done");
}

#[test]
fn a_task_is_changed_alone_and_undone() {
    let project = project();
    let folder = project.add_task(Task::new("PAY-1"));
    project.add_task(Task::new("PAY-2"));
    project.script([
        Rule::on("task", ASKS).item("PAY-2"),
        Rule::on("task", "work").times(1),
        Rule::on("task", ROUNDS),
    ]);
    project.run(["task", "run", "--yes", "--ai-command", "scripted"]).exits(3);
    project.run(["decide", "PAY-2", "skip"]).success();
    project.run(RESUME).success();
    let before = project.launches().len();
    project.run(["redo", "pay-1", "--note", "Round down.", "--yes"]).success();
    assert!(project.launches()[before..].iter().all(|launch| launch.item == "PAY-1"));
    assert!(project.exists("src/rounding.txt") && project.exists(format!("{folder}/.DONE")));

    project.run(["undo", "PAY-1", "--yes"]).success();
    assert_eq!(project.git(["ls-files", "src"]) + &project.git_status(), "");
    assert!(!project.exists(format!("{folder}/.DONE")));
    assert!(!project.read(format!("{folder}/STATUS.md")).contains("[x]"));
}

#[test]
fn an_undo_that_would_break_later_work_names_it() {
    let project =
        sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev", "1-3-ship: ready-for-dev"]);
    project.write(".gitignore", "_bmad-output/\n");
    project.git(["rm", "-rq", "--cached", "_bmad-output"]);
    project.commit_all();
    project.script([Rule::on("dev", "work; put src/1-2-pay.txt changed").item("1-3-ship")]);
    let check = "test ! -e src/1-2-pay.txt -o -e src/1-1-cart.txt";
    project.run(run_with(&["--verify", check])).success();
    refuses(&project, &["undo", "1.2", "--yes"], "conflicts with later work (1.3)");
    refuses(&project, &["undo", "1.1", "--yes"], "later work may need (1.2, 1.3)");
    refuses(&project, &["undo", "1.3"], "--yes");
    project.write("src/1-3-ship.txt", "my edit");
    refuses(&project, &["undo", "1.3", "--yes"], "src/1-3-ship.txt");
    project.git(["checkout", "src"]);

    // No commit holds this board, and it is reopened all the same.
    project.run(["undo", "1.3", "--yes"]).success();
    assert_eq!(project.board()["1-3-ship"], "ready-for-dev");
    assert_eq!(project.read("src/1-2-pay.txt"), "1-2-pay\n");
}

#[test]
fn a_change_reaches_later_runs_after_the_answer_that_it_overrules() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    project.script([Rule::on("dev", ASKS).times(1)]);
    project.run(run_with(&["1.1"])).exits(3);
    project.run(["diff", "1.1"]).says("`--paperwork` shows the rest");
    project.run(["decide", "1.1", "retry", "--note", "Round up."]).success();
    project.run(RESUME).success();
    project.run(["report"]).says("Your answers").says("Round up.");

    project.script([Rule::on("dev", format!("gate changing; {ROUNDS}")).item("1-1-cart")]);
    let redo = project.start(REDO);
    project.wait_at_gate("changing");
    assert_eq!(files_of(&project, "1.1"), Vec::<String>::new());
    project.open_gate("changing");
    redo.wait().success();
    project.run(["report"]).says("Your answers").says("Round down.");

    project.run(run_with(&["1.2"])).success();
    let prompt = project.launches_of("dev").pop().unwrap().prompt;
    let place = |words| prompt.find(words).unwrap_or_else(|| panic!("{words} in:\n{prompt}"));
    assert!(place("A later note replaces") < place("Round up."));
    assert!(place("Round up.") < place("Round down."));
}

#[test]
fn a_branch_that_is_merged_and_deleted_stays_gone() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: cancelled"]);
    project.run(run_with(&["--branch", "night"])).success();
    project.git(["merge", "night"]);
    project.git(["branch", "-d", "night"]);
    project.script([Rule::on("dev", ROUNDS)]);
    project.run(REDO).success();
    assert!(project.exists("src/rounding.txt"));
    project.run(["undo", "1.1", "--yes"]).success();
    assert_eq!(project.git(["ls-files", "src"]) + &project.git(["branch", "--list", "night"]), "");
}
