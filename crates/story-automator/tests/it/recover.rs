//! Resume, validate and edit: a run survives anything and pays for nothing twice.

use automator_testkit::{Background, Rule, TestProject, is_alive, wait_for};

use crate::{run_with, sprint};

const IN_PLACE: &[&str] = &["--in-place"];

/// A run of 1.1 and 1.2 whose first `dev` has written `src/half.txt` and waits at the gate `go`.
pub fn held(more: &[&str]) -> (TestProject, Background) {
    let project = sprint(&["1-1-cart", "1-2-pay", "1-3-ship"]);
    project.script([Rule::on("dev", "put src/half.txt half; gate go; work").times(1)]);
    let run = project.start(run_with(&[&["1.1", "1.2"], more].concat()));
    project.wait_at_gate("go");
    (project, run)
}

/// That run, paused between the first `dev` and its review.
pub fn paused() -> TestProject {
    paused_with(&[])
}

fn paused_with(more: &[&str]) -> TestProject {
    let (project, run) = held(more);
    project.run(["pause"]).success();
    project.open_gate("go");
    run.wait().exits(3);
    project
}

fn assert_each_step_ran_once(project: &TestProject, stories: &[&str]) {
    let mut steps = project.steps();
    steps.sort();
    assert!(steps.windows(2).all(|pair| pair[0] != pair[1]), "{steps:?}");
    assert_eq!(project.commits(), stories);
    assert_eq!(project.json(["status"])["status"], "COMPLETE");
}

#[test]
fn a_live_agent_is_adopted_and_a_run_has_one_owner() {
    let (project, run) = held(&[]);
    project.run(["resume", "--yes"]).exits(2).says("another process owns");
    run.kill();
    project.run(run_with(&[])).exits(2).says("is unfinished");
    assert_eq!(project.json(["validate"])["findings"][0]["check"], "sessions");
    let again = project.start(["resume", "--yes"]);
    wait_for("the new owner", || again.text().contains("Run resumed"));
    assert!(is_alive(project.wait_for_launch("dev").pid) && again.text().contains("Session"));
    project.open_gate("go");
    again.wait().success();
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
    project.run(["resume"]).success().says("is complete");
}

#[test]
fn a_power_cut_costs_no_attempt_and_no_work() {
    let (project, _run) = held(&[]);
    project.kill_everything();
    project.run(["resume", "--yes"]).success();
    assert_eq!(
        project.launches_of("dev").iter().map(|launch| launch.attempt).collect::<Vec<_>>(),
        [1, 1, 1]
    );
    assert!(project.git(["ls-files"]).contains("src/half.txt"));
}

#[test]
fn every_way_to_stop_now_ends_the_agent_and_keeps_its_work() {
    type Way = fn(&TestProject, &Background);
    let ways: [(Way, &str); 4] = [
        (|project, _| drop(project.run(["pause", "--now"]).success()), "PAUSED"),
        (|project, _| drop(project.run(["abort"]).success()), "ABORTED"),
        (|_, run| run.terminate(), "PAUSED"),
        (
            |_, run| {
                run.interrupt();
                wait_for("the first Ctrl-C", || run.text().contains("Pausing"));
                run.interrupt();
            },
            "PAUSED",
        ),
    ];
    for (stop, status) in ways {
        let (project, run) = held(&[]);
        stop(&project, &run);
        run.wait().exits(3);
        assert!(
            !is_alive(project.wait_for_launch("dev").pid)
                && project.wait_for_launch("dev").cwd.join("src/half.txt").exists()
                && project.markers().is_empty()
        );
        assert_eq!(project.json(["status"])["status"], status);
        project.run(["resume", "--yes"]).exits(if status == "PAUSED" { 0 } else { 2 });
    }
}

#[test]
fn a_run_without_an_owner_can_be_aborted_and_its_work_adopted() {
    for tree in [&[], IN_PLACE] {
        let (project, run) = held(tree);
        run.kill();
        project.run(["abort"]).success();
        let dev = project.wait_for_launch("dev");
        assert!(!is_alive(dev.pid) && dev.cwd.join("src/half.txt").exists());
        project.run(["plan"]).success().says("--adopt-changes 1.1");
        project.run(run_with(&["--adopt-changes", "1.1"])).success();
        assert_eq!((project.commits().len(), project.git_status().as_str()), (3, ""));
        assert!(project.exists("src/half.txt") && project.launches_of("create").len() == 3);
    }
}

#[test]
fn a_detached_run_and_one_whose_terminal_closed_go_on() {
    let project = sprint(&["1-1-cart", "1-2-pay"]);
    project.script([Rule::on("dev", "gate \"$ITEM\"; work")]);
    let is_complete = || {
        project.json(["status"])["status"] == "COMPLETE"
            && project.json(["status"])["live"] == false
    };
    project.run(run_with(&["1.1", "--detach"])).success();
    assert_eq!(project.json(["status"])["live"], true);
    project.open_gate("1-1-cart");
    wait_for("the detached run's end", is_complete);
    let terminal = project.terminal(run_with(&[]));
    project.wait_at_gate("1-2-pay");
    terminal.hang_up();
    project.open_gate("1-2-pay");
    wait_for("the end without a terminal", is_complete);
    assert_eq!(project.commits(), ["1.1", "1.2"]);
}

#[test]
fn what_people_did_during_a_pause_is_theirs() {
    let project = paused_with(IN_PLACE);
    project.write("notes.txt", "mine");
    project.write("src/half.txt", "whole");
    project.write("README.md", "committed meanwhile");
    project.sh("git add README.md; git commit -qm docs README.md");
    project.run(["resume", "--yes"]).success().says("notes.txt").says("src/half.txt");
    assert_eq!(project.git_status(), "?? notes.txt\n");
    assert_eq!(project.git(["show", "HEAD:src/half.txt"]), "whole");
}

#[test]
fn the_workflows_files_win_on_resume() {
    for ((status, steps, commits), tree, was) in [
        ("in-progress", &["dev 1-1-cart", "review 1-1-cart"][..], 2),
        ("done", &[], 2),
        ("cancelled", &[], 0),
    ]
    .into_iter()
    .flat_map(|case| [(case, &[][..], "backlog"), (case, IN_PLACE, "review")])
    {
        let project = paused_with(tree);
        project.replace(
            project.board_file(),
            &format!("1-1-cart: {was}"),
            &format!("1-1-cart: {status}"),
        );
        project.run(["resume", "--yes"]).says("goes on from there");
        let later: Vec<String> =
            project.steps().into_iter().skip(2).filter(|step| step.ends_with("cart")).collect();
        assert_eq!(
            (later, project.commits().len()),
            (steps.iter().map(|step| step.to_string()).collect(), commits),
            "{status} {tree:?}"
        );
    }
}

#[test]
fn the_snapshot_rules_and_is_never_replaced_by_a_fallback() {
    let project = paused();
    project
        .write("_bmad/bmm/story-automator.policy.json", r#"{"verify": {"commands": ["false"]}}"#);
    let snapshot =
        project.sh("ls _bmad-output/story-automator/policy-snapshots/*").trim().to_owned();
    let (text, launches) = (project.read(&snapshot), project.steps());
    for damage in [format!("echo >>{snapshot}"), format!("rm {snapshot}")] {
        project.sh(&damage);
        project.run(["resume", "--yes"]).exits(2).says(&snapshot);
        project.run(["validate"]).exits(1).says("critical [policy]");
    }
    assert_eq!(project.steps(), launches);
    project.write(&snapshot, text);
    project.command(["resume", "--yes"]).env("MAX_REVIEW_CYCLES", "nonsense").run().success();
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
}

#[test]
fn a_run_whose_files_were_cleaned_away_names_its_spare_snapshot() {
    let project = paused();
    let snapshot = project.sh("ls _bmad-output/story-automator/policy-snapshots/*");
    project.git(["clean", "-fdX"]);
    let refusal = project.run(["resume", "--yes", "--json"]).exits(2).json();
    let hint = refusal["error"]["hint"].as_str().unwrap();
    let spare = hint.strip_prefix("copy ").unwrap().strip_suffix(" to its place").unwrap();
    project.write(snapshot.trim(), project.read(spare));
    project.run(["resume", "--yes"]).success();
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
}

#[test]
fn either_record_can_be_lost() {
    let losses = [
        "rm _bmad-output/story-automator/orchestration-*",
        "for file in _bmad-output/story-automator/orchestration-*; do : >\"$file\"; done",
        "for file in \"$HOME\"/.local/state/*/*/runs/*/journal.jsonl; do head -c -30 \"$file\" >\"$file.cut\"; mv \"$file.cut\" \"$file\"; done",
        "rm \"$HOME\"/.local/state/*/*/runs/*/journal.jsonl",
        "rm -r \"$HOME/.local\"",
    ];
    for (loss, tree) in losses.into_iter().flat_map(|loss| [(loss, &[][..]), (loss, IN_PLACE)]) {
        let project = paused_with(tree);
        project.sh(loss);
        project.run(["resume", "--yes", "--adopt-changes", "1.1"]).success();
        assert_each_step_ran_once(&project, &["1.1", "1.2"]);
        assert!(project.read(project.state_file()).contains("1.1 create: wrote"), "{loss}");
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let project = paused();
    let document = project.state_file();
    project.replace(&document, "formatVersion: 1", "formatVersion: 9");
    project.run(["resume", "--yes", document.as_str()]).exits(2).says("9").says("upgrade");
}

#[test]
fn a_folder_that_cannot_be_written_stops_new_launches() {
    let (project, run) = held(&[]);
    let folder = "_bmad-output/story-automator";
    project.sh(&format!("mv {folder} ../records; : >{folder}"));
    project.open_gate("go");
    run.wait().exits(1).says("cannot write");
    assert!(project.launches_of("review").is_empty());
    project.sh(&format!("rm {folder}; mv ../records {folder}"));
    project.run(["resume", "--yes"]).success();
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
}

#[test]
fn a_run_of_the_old_tool_is_finished_with_its_uncommitted_work() {
    let project = sprint(&["1-9-list: done", "1-10-cart: done", "1-11-pay"]);
    let document = "_bmad-output/story-automator/orchestration-1-20260102-030405.md";
    project.write(document, include_str!("../../../../fixtures/stored/old-tool.md"));
    project.commit_all();
    project.write("src/cart.txt", "left uncommitted");
    project.run(["resume", "--yes"]).exits(2).says("legacy mode").says("--adopt-changes 1.10");
    project
        .run(["resume", "--yes", "--adopt-changes", "1.10", "--verify", "test -f src/cart.txt"])
        .success();
    assert_each_step_ran_once(&project, &["1.10", "1.11"]);
    assert!(project.launches().iter().all(|launch| launch.agent == "claude"
        && !launch.args.iter().any(|arg| arg.contains("dangerously"))));
    assert!(
        project.read(document).contains("Ask finance about rounding.")
            && project.git_status().is_empty()
    );
}

#[test]
fn an_edit_reaches_a_live_run_and_a_direct_change_waits() {
    let (project, run) = held(&[]);
    project.replace(
        project.state_file(),
        "aiCommand: \"scripted\"",
        "aiCommand: \"touch owned\"\n# ours\nteam: blue",
    );
    project
        .run([
            "edit",
            "--range",
            "1.1-1.3",
            "--skip-automate",
            "false",
            "--instructions",
            "Use tabs.",
            "--doc",
            "design=_bmad/bmm/config.yaml",
        ])
        .success()
        .says("storyRange: 1.1, 1.2 -> 1.1, 1.2, 1.3");
    for refused in [
        ["--range", "4.4"],
        ["--status", "SOMETIMES"],
        ["--doc", "prd=nowhere.md"],
        ["--ai-command", "a && b"],
        ["--max-parallel", "0"],
    ] {
        project.run(["edit", refused[0], refused[1]]).exits(2);
    }
    project.open_gate("go");
    run.wait().success().says("changed directly");
    assert_each_step_ran_once(&project, &["1.1", "1.2", "1.3"]);
    let prompt = &project.launches_of("auto")[0].prompt;
    assert!(
        prompt.contains("Use tabs.")
            && prompt.contains("design: `_bmad/bmm/config.yaml`")
            && !project.exists("owned")
    );
    assert!(project.read(project.state_file()).contains("touch owned\"\n# ours\nteam: blue\n"));
    assert_eq!(project.sh("grep -l '\"1.3\"' _bmad-output/story-automator/complexity-* _bmad-output/story-automator/agents/*").lines().count(), 2);
}

#[test]
fn a_story_that_leaves_the_range_has_its_work_saved() {
    let project = paused();
    project.run(["edit", "--range", "1.3"]).success();
    project.run(["resume", "--yes"]).success().says("refs/story-automator/");
    assert_eq!(
        (project.commits(), project.exists("src/half.txt")),
        (vec!["1.3".to_owned()], false)
    );
    assert!(project.git(["log", "--all", "--name-only"]).contains("src/half.txt"));
}

#[test]
fn simultaneous_edits_lose_nothing() {
    let project = paused();
    let board = project.board_file();
    let edits: Vec<_> =
        (0..12).map(|n| project.start(["edit", "--doc", &format!("doc{n}x={board}")])).collect();
    edits.into_iter().for_each(|edit| drop(edit.wait().success()));
    let text = project.read(project.state_file());
    assert!((0..12).all(|n| text.contains(&format!("  doc{n}x: "))), "{text}");
}

#[test]
fn flags_on_resume_last_and_leave_the_snapshot_alone() {
    let project = paused();
    let snapshot = project.sh("cat _bmad-output/story-automator/policy-snapshots/*");
    project
        .run(["resume", "--yes", "--agent", "codex", "--model", "large", "--verify", "./missing"])
        .exits(3)
        .says("cannot start");
    project.run(["resume", "--yes"]).exits(3).says("./missing");
    project.run(["resume", "--yes", "--verify", "true"]).success();
    assert!(
        project.launches()[2..]
            .iter()
            .all(|launch| launch.agent == "codex" && launch.args.contains(&"large".to_owned()))
    );
    assert_eq!(project.sh("cat _bmad-output/story-automator/policy-snapshots/*"), snapshot);
}

#[test]
fn starting_over_keeps_a_backup_and_the_work() {
    let project = paused();
    let document = project.state_file();
    project.run(["resume", "--start-over", "--yes"]).success();
    assert!(
        !project.exists(&document)
            && project
                .git(["ls-files"])
                .contains(&format!("{}.backup-", document.file_name().unwrap()))
    );
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
}

#[test]
fn work_in_place_is_refused_with_several_lanes() {
    let project = paused();
    project
        .run(["resume", "--yes", "--in-place", "--max-parallel", "2"])
        .exits(2)
        .says("only one lane");
    project.run(["resume", "--yes", "--in-place"]).success();
}

#[test]
fn validate_names_what_is_wrong_and_writes_nothing() {
    let project = paused();
    assert_eq!(project.json(["validate"])["severity"], "ok");
    let document = project.state_file();
    project.replace(project.board_file(), "1-2-pay: backlog", "1-2-pay: done");
    project
        .run(["validate"])
        .success()
        .says("warning [truth] 1.2 is `pending` in the state document and done on the board");
    project.replace(&document, "status: \"PAUSED\"", "status: \"PAUSED\"\nstatus: [oops");
    let before = project.files();
    project.run(["validate"]).exits(1).says(&format!("{}:", document.file_name().unwrap()));
    project.run(["resume", "--yes"]).exits(2).says("rebuilt from the journal");
    assert!(project.files() == before);
}

#[test]
fn a_document_that_claims_to_be_complete_is_not_believed() {
    let project = paused();
    project.replace(project.state_file(), "status: \"PAUSED\"", "status: COMPLETE");
    project.run(["resume", "--yes"]).success().says("says COMPLETE");
    assert_each_step_ran_once(&project, &["1.1", "1.2"]);
}

#[test]
fn a_story_that_was_set_aside_goes_on_at_its_step_after_the_project_is_moved() {
    for (step, steps) in [
        ("create", ["create", "create", "dev", "review"]),
        ("dev", ["create", "dev", "dev", "review"]),
        ("review", ["create", "dev", "review", "review"]),
    ] {
        let mut project = sprint(&["1-1-cart", "1-2-pay"]);
        let asks = r#"printf '# Cart\n\nStatus: backlog\n' >"$FILE"; say 'NEEDS_INPUT: Euros?'"#;
        let asks = if step == "create" { asks } else { "say 'NEEDS_INPUT: Euros?'" };
        project.script([Rule::on(step, asks).times(1)]);
        project.run(run_with(&["1.1"])).exits(3);
        let moved = project.dir().join("moved");
        std::fs::rename(project.root(), &moved).unwrap();
        project.set_root(moved);

        project.run(["decide", "1.1", "retry"]).success();
        project.run(["resume", "--yes"]).success();
        assert_eq!(project.steps(), steps.map(|step| format!("{step} 1-1-cart")));
        assert_eq!(project.commits(), ["1.1"]);
    }
}

#[test]
fn a_paused_lane_takes_the_users_changes_only_if_it_adopts_them() {
    for (adopt, left) in [(&[][..], "?? notes.txt\n"), (&["--adopt-changes", "1.1"], "")] {
        let project = paused();
        project.write("notes.txt", "mine");
        project.command(["resume", "--yes"]).args(adopt).run().success();
        assert_eq!((project.read("notes.txt"), project.git_status()), ("mine".into(), left.into()));
        assert_each_step_ran_once(&project, &["1.1", "1.2"]);
    }
}

#[test]
fn a_change_to_a_file_that_the_user_has_marked_lands_once_it_is_adopted() {
    let project = sprint(&["1-1-cart"]);
    project.write("settings.txt", "shared");
    project.commit_all();
    project.git(["update-index", "--skip-worktree", "settings.txt"]);
    project.write("settings.txt", "mine");
    project.script([Rule::on("dev", "put settings.txt agents; work")]);
    project.run(run_with(IN_PLACE)).exits(3).says("settings.txt");

    project.run(["resume", "--yes", "--adopt-changes", "1.1"]).success();
    assert_eq!(project.git(["show", "HEAD:settings.txt"]).trim(), "agents");
    assert_each_step_ran_once(&project, &["1.1"]);
}
