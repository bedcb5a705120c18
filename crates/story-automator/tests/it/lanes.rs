//! Stories side by side in worktrees, and the queue through which they land.

use automator_testkit::{BUILD_SKILLS, Background, Bmad, Rule, Task, TestProject, wait_for};
use serde_json::{Value, json};

use crate::{project, run_with, sprint};

pub const FIRST: &str = "1-1-cart";
pub const SECOND: &str = "2-1-pay";
/// Each epic has a further story, which keeps its retrospective out of the way.
pub const STORIES: [&str; 4] =
    ["1-1-cart: ready-for-dev", "1-2-more", "2-1-pay: ready-for-dev", "2-2-more"];

pub fn in_two_lanes<'a>(more: &[&'a str]) -> Vec<&'a str> {
    run_with(&[&["--independent-epics", "--max-parallel", "2", "1.1", "2.1"], more].concat())
}

/// Both stories begin at one commit, and the second ends its step once the first has landed.
pub fn one_after_the_other(project: &TestProject, step: &str, edits: [&str; 2]) -> [Rule; 2] {
    let (root, board) = (project.root(), project.board_file());
    let wait = |test: &str| format!("while [ -d \"$LAB\" ] && ! {test}; do sleep 0.02; done");
    let has_landed = format!("grep -q '{FIRST}: done' '{root}/{board}'");
    let first = format!("{}\n{}\nwork", wait("test -e \"$LAB/both\""), edits[0]);
    let second = format!(": >\"$LAB/both\"\n{}\n{}\nwork", wait(&has_landed), edits[1]);
    [Rule::on(step, first).item(FIRST), Rule::on(step, second).item(SECOND)]
}

pub fn set_policy(project: &TestProject, policy: Value) {
    project.write("story-automator.policy.json", policy.to_string());
    project.commit_all();
}

/// Starts a run, and waits until both stories stand at the gate `go` with their work done.
pub fn start_both(project: &TestProject) -> Background {
    project.script([Rule::on("dev", "work; : >\"$LAB/$ITEM\"; gate go")]);
    let run = project.start(in_two_lanes(&[]));
    wait_for("both lanes", || {
        [FIRST, SECOND].iter().all(|key| project.exists(project.dir().join(key)))
    });
    run
}

#[track_caller]
pub fn assert_both_landed(project: &TestProject) {
    let (mut commits, board) = (project.commits(), project.board());
    commits.sort();
    assert_eq!(commits, ["1.1", "2.1"]);
    assert_eq!([&board[FIRST], &board[SECOND]], ["done", "done"]);
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 1);
    assert_eq!(project.git(["branch", "--list", "sa-*"]), "");
}

fn saved_ref(project: &TestProject) -> String {
    project.json(["status"])["decisions"][0]["saved_ref"].as_str().expect("a saved ref").to_owned()
}

#[test]
fn shared_files_are_joined_wherever_the_board_is_kept() {
    for (step, board) in [
        ("dev", "tracked"),
        ("dev", "ignored"),
        ("build", "tracked"),
        ("build", "ignored"),
        ("dev", "dirty"),
        ("build", "dirty"),
    ] {
        let project = project();
        project.write(
            ".gitignore",
            if board == "ignored" { "_bmad*\n.claude\n.agents\n" } else { "" },
        );
        match step {
            "dev" => project.bmad(STORIES),
            _ => project
                .add_bmad(Bmad::new([FIRST, "1-2-more", SECOND, "2-2-more"]).skills(BUILD_SKILLS)),
        }
        if board == "dirty" {
            project.replace(project.board_file(), "1-2-more: backlog", "1-2-more: backlog # mine");
        }
        let edit = "test -z \"$(git status --porcelain)\"; work
            echo \"- $ITEM\" >>$ARTIFACTS/deferred-work.md; put $ARTIFACTS/notes-$ITEM.md note
            put $ARTIFACTS/tests/test-summary.md $ITEM";
        project.script(one_after_the_other(&project, step, [edit, edit]));
        project.run(in_two_lanes(&["--allow-dirty"])).success();

        assert_both_landed(&project);
        let read = |name: &str| project.read(project.artifacts().join(name));
        assert_eq!(read("deferred-work.md"), "- 1-1-cart\n- 2-1-pay\n", "{step} {board}");
        assert_eq!(read("tests/test-summary.md") + &read("notes-1-1-cart.md"), "2-1-pay\nnote\n");
        assert!(
            read(if step == "dev" { "2-1-pay.md" } else { "spec-2-1-pay.md" })
                .contains("Status: done")
        );
        let dirty = format!(" M {}\n", project.board_file());
        assert_eq!(project.git_status(), if board == "dirty" { &dirty } else { "" });
        assert_eq!(read("sprint-status.yaml").contains("# mine"), board == "dirty");
        assert!(!project.git(["log", "-p"]).contains("# mine"));
        assert_eq!(project.subjects().len(), 3 + usize::from(board != "ignored"));
    }
}

#[test]
fn a_conflict_gets_its_fixes_and_a_retry_with_both_sides_intact() {
    let project = sprint(&STORIES);
    let edit = "put both.txt $ITEM; echo \"- $ITEM\" >>$ARTIFACTS/deferred-work.md";
    let rules = one_after_the_other(&project, "dev", [edit, edit]);
    project.script(rules.into_iter().chain([Rule::on("fix", "")]));
    project.run(in_two_lanes(&[])).exits(3).says("between markers in: both.txt");
    assert_eq!(project.git(["show", &format!("{}:both.txt", saved_ref(&project))]), "2-1-pay\n");
    assert_eq!((project.read("both.txt"), project.git_status()), ("1-1-cart\n".into(), "".into()));
    assert_eq!(project.board()[SECOND], "ready-for-dev");

    let (paid, marked) = (project.launches().len(), "$(grep -rl '^<<<<<<< ' .)");
    project
        .script([Rule::on("fix", format!("test \"{marked}\" = ./both.txt; put both.txt settled"))]);
    project.run(["decide", "2.1", "retry"]).success();
    project.run(["resume", "--yes"]).success();
    assert_both_landed(&project);
    assert_eq!(project.steps()[paid..], ["fix 2-1-pay", "audit 2-1-pay"]);
    assert_eq!(project.read("both.txt"), "settled\n");
    assert_eq!(
        project.read(project.artifacts().join("deferred-work.md")),
        "- 1-1-cart\n- 2-1-pay\n"
    );
    project.run(["clean", "--yes"]).success();
    assert_eq!(project.git(["for-each-ref", "refs/story-automator"]), "");
}

#[test]
fn what_fails_only_when_merged_is_fixed_before_the_branch_moves() {
    let project = sprint(&STORIES);
    project.sh("seq 9 > list.txt");
    project.commit_all();
    let edits = ["seq 0 9 >list.txt", "seq 10 >list.txt; git commit -qam Half"];
    project.script(one_after_the_other(&project, "dev", edits));
    let check = "test $(wc -l <list.txt) -lt 11 -o -e src/2-1-pay.fixed";
    project.run(in_two_lanes(&["--verify", check])).success();
    assert_both_landed(&project);
    let fixes = project.launches_of("fix");
    assert!(fixes.len() == 1 && fixes[0].prompt.contains("On top of the work that has landed"));
    assert_eq!(project.read("list.txt"), project.sh("seq 0 10"));
    project.run(["clean", "--yes"]).success();
    assert_eq!(project.git(["for-each-ref", "refs/story-automator"]), "");
}

#[test]
fn what_no_marker_can_show_is_set_aside_at_once() {
    let cases = [
        (["rm old.txt", "put old.txt new"], "old.txt", "new\n"),
        (["printf 'a\\0' >logo.png", "printf 'b\\0' >logo.png"], "logo.png", "b\0"),
    ];
    for (edits, file, content) in cases {
        let project = sprint(&STORIES);
        project.write("old.txt", "old\n");
        project.commit_all();

        project.script(one_after_the_other(&project, "dev", edits));
        project.run(in_two_lanes(&[])).exits(3).says("needs a person");
        assert_eq!(project.git(["show", &format!("{}:{file}", saved_ref(&project))]), content);
        assert_eq!((project.commits(), project.launches_of("fix").len()), (vec!["1.1".into()], 0));
    }
}

#[test]
fn work_lands_on_the_runs_branch_while_the_users_cannot_follow() {
    let project = sprint(&STORIES);
    let run = start_both(&project);
    project.sh("git switch -qc aside; echo mine > todo.txt");
    project.open_gate("go");
    run.wait().exits(3).says("moved from branch `main` to branch `aside`").says("Next: git merge");
    assert!(project.commits().is_empty());

    project.sh("git switch -q main; mkdir src; echo mine > src/2-1-pay.txt");
    project.run(["resume", "--yes"]).exits(3).says("would be overwritten: `src/2-1-pay.txt`");
    assert_eq!(
        (project.read("src/2-1-pay.txt"), &*project.board()[SECOND]),
        ("mine\n".into(), "ready-for-dev")
    );

    project.sh("rm src/2-1-pay.txt");
    project.run(["resume", "--yes"]).success();
    assert_both_landed(&project);
    assert_eq!((project.git_status(), project.launches().len()), ("?? todo.txt\n".into(), 4));
}

#[test]
fn what_the_user_commits_during_the_checks_is_checked_too() {
    let project = sprint(&STORIES);
    let (log, commit) = (project.dir().join("checked"), project.dir().join("commit.sh"));
    project.write(
        &commit,
        format!("cd '{}' && touch late && git add late && git commit -qm Late", project.root()),
    );
    let check = format!(
        "test -e src/{FIRST}.txt || exit 0; test -e late && : >'{log}' && exit 0; . \"$COMMIT\""
    );
    project
        .command(run_with(&["1.1", "--verify", &check]))
        .env("COMMIT", commit.as_str())
        .run()
        .success();
    assert!(project.exists(log) && project.exists("late"));
    assert_eq!((project.commits(), project.launches().len()), (vec!["1.1".into()], 2));
}

#[test]
fn a_new_run_does_not_buy_what_an_aborted_run_left_on_its_branch() {
    let project = sprint(&STORIES);
    let run = start_both(&project);
    project.git(["switch", "-qc", "aside"]);
    project.open_gate("go");
    run.wait().exits(3);
    project.run(["abort"]).success();
    project.run(in_two_lanes(&[])).exits(2).says("is not merged");
    project.sh(project.json(["report"])["next"][0].as_str().unwrap());
    project.run(["clean", "--yes"]).success();
    assert_both_landed(&project);
}

#[test]
fn a_lane_gets_ignored_files_hooks_and_its_set_up_but_commits_none() {
    let project = sprint(&STORIES);
    project
        .sh("printf '.env\\n.hooks\\n' > .gitignore; echo key > .env; echo 1 | tee lock > stamp");
    project.write(".hooks/commit-msg", "#!/bin/sh\necho Hooked >>\"$1\"\n");
    project.sh("chmod +x .hooks/commit-msg; git config core.hooksPath .hooks");
    let ready = project.dir().join("ready");
    let setup = format!("test -e '{ready}' && cp .env made.txt && echo 2 | tee lock > stamp");
    set_policy(&project, json!({"lanes": {"copy": [".env"], "setup": setup}}));
    project.run(in_two_lanes(&[])).exits(2).says("`lanes.setup` fails");
    assert!(project.launches().is_empty());

    project.write(ready, "");
    let edits = [
        "echo 3 >>lock; echo more >>made.txt",
        "grep key made.txt; git add -A; git commit -qm All --allow-empty",
    ];
    // What the set-up wrote is no proof of work.
    let idle = Rule::on("dev", "tick; story review; board review").item(FIRST).times(1);
    project.script([idle].into_iter().chain(one_after_the_other(&project, "dev", edits)));
    project.run(in_two_lanes(&["--verify", "test -e made.txt"])).success().says("nothing changed");
    assert_both_landed(&project);
    assert_eq!([project.read("lock"), project.read("stamp")], ["2\n3\n", "1\n"]);
    assert_eq!(project.git(["log", "--format=%s", "--", "made.txt", ".env"]), "");
    assert!(project.git(["log", "--grep", SECOND]).contains("Hooked"));
}

#[test]
fn an_agents_cap_holds_and_the_lanes_can_be_edited_live() {
    let stories = ["1-1-a: review", "2-1-b: review", "3-1-c: review", "4-1-d: review"];
    let project = sprint(&stories);
    set_policy(&project, json!({"agents": {"maxParallel": {"claude": 3}}}));
    let count = "mkdir -p \"$LAB/at\"; : >\"$LAB/at/$STEP$ITEM\"; gate go; ls \"$LAB/at\" | wc -l >>\"$LAB/counts\"";
    project.script([Rule::new(format!("{count}; work; rm \"$LAB/at/$STEP$ITEM\""))]);
    let run = project.start([
        "run",
        "--yes",
        "--agent",
        "claude",
        "--independent-epics",
        "--max-parallel",
        "2",
    ]);
    wait_for("two agents", || project.launches().len() == 2);
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 3);
    project.run(["edit", "--max-parallel", "4"]).success();
    let opened = || {
        project.read(project.state_file()).contains("4.1")
            && project.git(["worktree", "list"]).lines().count() == 5
    };
    wait_for("four lanes and three agents", || opened() && project.launches().len() >= 3);
    project.open_gate("go");
    run.wait().success();
    let counts = project.read(project.dir().join("counts"));
    assert!(counts.lines().all(|count| count.trim().parse::<u32>().unwrap() <= 3), "{counts}");
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
}

#[test]
fn an_abort_saves_each_lane_and_clean_removes_only_what_is_saved() {
    for is_live in [true, false] {
        let project = sprint(&STORIES);
        let run = start_both(&project);
        project.run(["clean", "--yes"]).success().says("Nothing to clean");
        let _run = if is_live { Some(run) } else { Some(run.kill()).and(None) };
        let output = project.run(["abort"]).success();
        let refs: Vec<_> =
            output.stdout.lines().filter_map(|it| it.strip_prefix("Saved work: ")).collect();
        assert_eq!(refs.len(), 2, "{output}");
        assert_eq!(project.git(["show", &format!("{}:src/{FIRST}.txt", refs[0])]), "1-1-cart\n");

        let lanes = project.launches_of("dev");
        project.write(lanes[0].cwd.join("later.txt"), "by hand\n");

        project.run(["clean"]).success().says("its work is saved first");
        assert!(lanes[0].cwd.exists());
        let left = project.json(["clean", "--yes", "--saved-work"])["leftovers"].take();
        let is_first = |it: &&Value| it["name"] == lanes[0].cwd.as_str();
        let saved =
            left.as_array().unwrap().iter().find(is_first).unwrap()["saved_ref"].as_str().unwrap();
        assert_eq!(project.git(["show", &format!("{saved}:later.txt")]), "by hand\n");
        assert!(lanes.iter().all(|lane| !lane.cwd.exists()));
        project.run(["clean", "--yes"]).success().says("its work never landed");
        assert_eq!(project.git(["for-each-ref", "refs/story-automator"]).lines().count(), 2);
        project.run(["clean", "--yes", "--saved-work"]).success();
        assert_eq!(project.git(["for-each-ref"]).lines().count(), 1);
    }
}

#[test]
fn a_story_whose_worktree_was_deleted_goes_on_from_its_checkpoint() {
    let project = sprint(&STORIES);
    let run = start_both(&project);
    project.run(["pause"]).success();
    project.open_gate("go");
    run.wait().exits(3);
    std::fs::remove_dir_all(&project.launches_of("dev")[0].cwd).unwrap();
    project.run(["resume", "--yes"]).success().says("made again from its last checkpoint");
    assert_eq!((project.commits().len(), project.launches_of("dev").len()), (2, 2));
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 1);
}

#[test]
fn ignored_task_folders_go_to_their_lanes_and_come_back() {
    let project = project();
    project.write(".gitignore", "tasks/\n");
    let folders = ["AB-1", "AB-2"].map(|id| project.add_task(Task::new(id).steps(2)));
    let ask = Rule::new("say 'NEEDS_INPUT: Which one?'").item("AB-2").times(1);
    project.script([Rule::new("work").item("AB-2").times(1), ask]);
    let run = ["task", "run", "tasks", "--yes", "--ai-command", "scripted", "--max-parallel", "2"];
    project.run(run).exits(3).says("Which one?");
    project.run(["decide", "AB-2", "retry"]).success();
    project.run(["resume", "--yes"]).success();
    assert!(folders.iter().all(|folder| project.exists(format!("{folder}/.DONE"))));
    assert_eq!(
        (project.git(["ls-files", "src"]).lines().count(), project.launches().len()),
        (4, 5)
    );
}

#[test]
fn work_in_a_lane_is_not_done_again_by_a_resume_that_lacks_the_journal() {
    let project = sprint(&STORIES);
    project.script([Rule::on("dev", "gate go; work")]);
    let run = project.start(in_two_lanes(&[]));
    wait_for("both lanes", || project.launches_of("dev").len() == 2);
    project.run(["pause"]).success();
    project.open_gate("go");
    run.wait().exits(3);

    let elsewhere = project.dir().join("other state");
    let resume = project.command(["resume", "--yes"]).env("XDG_STATE_HOME", elsewhere.as_str());
    resume.run().exits(2).says("unfinished work in").says("XDG_STATE_HOME");
    project.run(["resume", "--yes"]).success();
    assert_eq!((project.launches_of("dev").len(), project.commits().len()), (2, 2));
}

#[test]
fn an_agent_that_leaves_or_rewinds_its_lanes_branch_moves_nothing_else() {
    for careless in ["git switch -q other", "git reset -q --hard HEAD~1"] {
        let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
        let other = project.sh("git branch other; git rev-parse other");
        project.script([Rule::on("dev", format!("{careless}; work")).item("1-2-pay")]);
        project.run(run_with(&[])).success();
        assert!(
            project.exists("src/1-1-cart.txt") && project.exists("src/1-2-pay.txt"),
            "{careless}"
        );
        assert!(project.board().values().all(|status| status == "done"), "{careless}");
        assert_eq!(project.git(["rev-parse", "other"]), other);
    }
}
