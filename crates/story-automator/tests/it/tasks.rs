//! Taskplane tasks, through the engine.

use automator_testkit::{Rule, Task, TestProject, wait_for};
use serde_json::json;

use crate::project;
use crate::samples::{assert_snapshot, sample};

const RUN: [&str; 5] = ["task", "run", "--yes", "--ai-command", "scripted"];
const REFUNDS: &str = "work/payments/PAY-003-round-refunds";

fn one_task(steps: u32) -> (TestProject, String) {
    let project = project();
    let folder = project.add_task(Task::new("AB-1").steps(steps));
    (project, folder)
}

#[test]
fn a_rejected_review_is_answered_before_the_task_is_done() {
    let project = sample("tasks/refunds");
    let rejection =
        "verdict '**Changes requested**' 'I cannot approve a plan without negative amounts.'";
    project.script([Rule::on("task-review", rejection).times(1)]);
    let before = project.run(["task", "list"]).success().stdout;
    project.command(RUN).args(["payments"]).run().success().says("passed `test -d work`");

    let reviewers: Vec<_> =
        project.launches().iter().map(|launch| launch.step == "task-review").collect();
    assert_eq!(reviewers[1..4], [true, false, true], "a worker comes between the plan reviews");
    assert!(project.launches()[2].prompt.contains("R001-plan-step1.md"));
    assert_eq!(project.steps().last().unwrap(), "task PAY-002");
    assert!(project.exists(format!("{REFUNDS}/.DONE")));
    assert_eq!((project.subjects().len(), project.git_status()), (3, String::new()));
    assert_eq!(project.json(["validate"])["severity"], "ok");
    let status = project.run(["task", "status", "PAY-003"]).success().stdout;
    let log = project.subjects().join("\n");
    assert_snapshot(
        "task_run",
        &project,
        &[before, project.steps().join("\n") + "\n", status, log].join("\n"),
    );
    assert_snapshot("task_status_file", &project, &project.read(format!("{REFUNDS}/STATUS.md")));

    let launches = project.launches().len();
    project.run(RUN).success().says("Nothing to do");
    assert_eq!(project.launches().len(), launches);
}

#[test]
fn every_reason_to_refuse_is_given_before_anything_is_written() {
    let (project, _) = one_task(0);
    project.add_task(Task::new("AB-2").needs("AB-9"));
    project.add_task(Task::new("AB-3").needs("AB-4"));
    project.add_task(Task::new("AB-4").needs("AB-3"));
    project.add_task(Task::new("AB-5"));
    let before = project.files();
    project.run(RUN).exits(2).says("AB-1-chore/PROMPT.md").says("AB-2 depends on AB-9");
    project.command(RUN).args(["AB-3", "AB-4"]).run().exits(2).says("AB-3 -> AB-4 -> AB-3");
    project.run(["task", "run", "AB-5", "--ai-command", "scripted"]).exits(2).says("--yes");
    assert_eq!(project.files(), before);
    assert!(project.launches().is_empty());
}

#[test]
fn a_worker_that_outlives_a_kill_is_adopted_and_its_done_is_a_claim() {
    let (project, folder) = one_task(2);
    project.script([Rule::new("work; put \"$FILE/.DONE\" done; gate working").times(1)]);
    let run = project.start(RUN);
    project.wait_at_gate("working");
    run.kill();
    project.run(RUN).exits(2).says("resume");
    project.open_gate("working");
    project.run(["resume", "--yes"]).success();
    let status = project.json(["task", "status", &folder]);
    assert_eq!((&status["iteration"], &status["disagreements"]), (&json!(2), &json!([])));
    assert_eq!(project.launches().len(), 2);
    assert!(project.read(format!("{folder}/.DONE")).contains("Task: AB-1"));
}

#[test]
fn a_task_that_is_set_aside_keeps_its_history_and_comes_back_with_an_answer() {
    let project = project();
    let folder = project.add_task(Task::new("AB-1").steps(3).review_level(1));
    project.add_task(Task::new("AB-2").needs("AB-1"));
    let other = project.add_task(Task::new("AB-3"));
    project.script([
        Rule::on("task", "work").times(1),
        Rule::on("task", "say 'NEEDS_INPUT: Which currency?'").item("AB-1"),
    ]);
    project.run(RUN).exits(3).says("Which currency?");
    let status = project.json(["task", "status", &folder]);
    assert_eq!((&status["steps"][0]["checked"], &status["review_counter"]), (&json!(0), &json!(1)));
    assert!(status["blockers"].to_string().contains("Which currency?"));
    assert!(project.exists(format!("{folder}/.reviews/R001-plan-step1.md")));
    assert!(!project.exists("src/AB-1-0.txt") && project.git_status().is_empty());
    assert_eq!(project.steps().last().unwrap(), "task AB-3");

    // A task whose mark people take away is looked at again, and needs no worker.
    project.sh(&format!("git rm --quiet {other}/.DONE && git commit --quiet --message Undo"));
    let paid = project.launches().len();
    project.script([]);
    project.run(["decide", "ab-1", "retry", "--note", "Euros only."]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps()[paid..], ["task AB-1", "task AB-1", "task AB-2"]);
    assert!(project.launches()[paid].prompt.contains("Euros only."));
    assert!(project.exists("src/AB-1-0.txt") && project.exists(format!("{other}/.DONE")));
    assert_eq!(project.json(["task", "status", &folder])["blockers"], json!([]));
}

#[test]
fn a_worker_cannot_tick_off_another_task() {
    let project = project();
    let [_, other] = ["AB-1", "AB-2"].map(|id| project.add_task(Task::new(id)));
    let meddle = format!("work; cp \"$FILE/STATUS.md\" {other}/STATUS.md");
    project.script([Rule::on("task", &meddle).item("AB-1")]);
    project.run(RUN).success().says("took back the ticks that AB-2 got");
    assert!(project.exists("src/AB-2-0.txt"));
}

#[test]
fn a_stop_that_comes_during_the_briefing_launches_nothing() {
    let (project, _) = one_task(1);
    let git = project.sh("command -v git");
    let slow_while_briefing = format!(
        r#"for attempt in "$HOME"/.local/state/*/*/runs/*/attempts/*; do
            while [ -d "$attempt" ] && [ ! -e "$attempt/stop-requested" ]; do : >"$HOME/briefing"; sleep 0.02; done
        done
        exec {} "$@""#,
        git.trim()
    );
    project.program("git", &slow_while_briefing);
    let run = project.start(RUN);
    wait_for("the briefing", || project.home().join("briefing").exists());
    run.terminate();
    run.wait().exits(3);
    assert!(project.launches().is_empty());
}

#[test]
fn taskplanes_time_limits_rank_below_the_flags() {
    for (flags, step) in [(&[][..], "7m"), (&["--step-timeout", "2h"], "2h")] {
        let (project, _) = one_task(1);
        let failure = json!({"maxWorkerMinutes": 7, "stallTimeout": 5});
        project.write(
            ".pi/taskplane-config.json",
            json!({"orchestrator": {"failure": failure}}).to_string(),
        );
        project.commit_all();
        project.command(RUN).args(flags).run().success();
        let document = project.state_file();
        let text = project.read(&document);
        let name = text.lines().find_map(|line| line.strip_prefix("policySnapshotFile: ")).unwrap();
        let snapshot = project.read(document.with_file_name(name.trim_matches('"')));
        assert!(snapshot.contains(&format!("\"step\": \"{step}\"")), "{snapshot}");
        assert!(snapshot.contains("\"idle\": \"5m\""), "{snapshot}");
    }
}

#[test]
fn new_tasks_run_side_by_side_in_lanes() {
    let project = project();
    for (name, scope) in [("Add a cart", "src/cart"), ("Add a till", "src/till")] {
        project.run(["task", "new", name, "--review-level", "0", "--scope", scope]).success();
    }
    project.commit_all();
    project.script([Rule::new("gate \"$ITEM\"; work")]);
    let run = project.command(RUN).args(["--max-parallel", "2"]).start();
    let ids = ["TASK-001", "TASK-002"];
    ids.iter().for_each(|id| project.wait_at_gate(id));
    ids.iter().for_each(|id| project.open_gate(id));
    run.wait().success();
    project.run(["task", "list"]).success().says("2 of 2 done");
    assert_eq!((project.subjects().len(), project.git_status()), (3, String::new()));
}

/// Keeps the tasks out of git from here on.
fn ignore_tasks(project: &TestProject) {
    project.write(".gitignore", "tasks/\n");
    project.git(["rm", "-rq", "--cached", "tasks"]);
    project.commit_all();
}

#[test]
fn a_task_that_people_remove_is_skipped_with_those_that_need_it() {
    for is_paused in [false, true] {
        let (project, first) = one_task(1);
        let removed = project.add_task(Task::new("AB-2"));
        project.add_task(Task::new("AB-3").needs("AB-2"));
        project.add_task(Task::new("AB-4").needs("AB-3"));
        project.add_task(Task::new("AB-5").needs("AB-1"));
        project.script([Rule::new("gate working; work").times(1)]);
        let run = project.start(RUN);
        project.wait_at_gate("working");
        let remove = || project.sh(&format!("git rm -rq {removed} && git commit -qm Drop"));
        let output = if is_paused {
            run.kill();
            remove();
            project.open_gate("working");
            project.run(["resume", "--yes"])
        } else {
            remove();
            project.open_gate("working");
            run.wait()
        };
        output.success().says("PROMPT.md was removed").says("it depends on AB-2");
        assert_eq!(project.steps(), ["task AB-1", "task AB-5"]);
        assert!(project.exists(format!("{first}/.DONE")) && !project.exists(&removed));
    }
}

#[test]
fn a_worker_neither_removes_nor_finishes_other_tasks() {
    let (project, _) = one_task(1);
    let [next, outside, finished, marked] =
        ["AB-2", "AB-3", "AB-4", "AB-5"].map(|id| project.add_task(Task::new(id)));
    project.write(format!("{next}/notes/rates.csv"), "1,2\n");
    project.write(format!("{finished}/.DONE"), "");
    project.commit_all();
    let meddle = format!("work; rm -r {next} {outside} {finished}; put {marked}/.DONE done");
    project.script([Rule::on("task", &meddle).item("AB-1")]);
    let output = project.command(RUN).args(["AB-1", "AB-2"]).run().success();
    output.says(&format!("brought back {outside}")).says("that an agent wrote for AB-5");
    assert_eq!(project.steps(), ["task AB-1", "task AB-2"]);
    assert_eq!(project.git(["log", "--format=", "--name-only", "--diff-filter=D"]).trim(), "");
    assert!(!project.exists(format!("{marked}/.DONE")));
}

#[test]
fn lanes_share_the_context_and_see_finished_dependencies() {
    for kept in ["tracked", "untracked", "ignored"] {
        let (project, finished) = one_task(1);
        let ids = ["AB-2", "AB-3"];
        for id in ids {
            project.add_task(Task::new(id).needs("AB-1"));
        }
        project.write(format!("{finished}/.DONE"), "");
        project.commit_all();
        if kept == "ignored" {
            ignore_tasks(&project);
        }
        project.write("tasks/CONTEXT.md", "Use euros\n");
        if kept == "tracked" {
            project.commit_all();
        }
        project.script([Rule::new(format!(
            r#"gate "$ITEM"; test -e {finished}/.DONE && grep -q euros tasks/CONTEXT.md &&
            echo "Debt of $ITEM" >>tasks/CONTEXT.md; work"#
        ))]);
        let run = project.command(RUN).args(["--max-parallel", "2", "--allow-dirty"]).start();
        ids.iter().for_each(|id| project.wait_at_gate(id));
        ids.iter().for_each(|id| project.open_gate(id));
        run.wait().success();
        let context = project.read("tasks/CONTEXT.md");
        let mut lines: Vec<_> = context.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, ["Debt of AB-2", "Debt of AB-3", "Use euros"], "{kept}");
        assert_eq!(project.launches().len(), 2, "{kept}");
    }
}

const TICK: &str = r#"rewrite "$FILE/STATUS.md" sed 's/- \[ \]/- [x]/'"#;

#[test]
fn a_report_in_an_ignored_folder_is_work_and_ticks_alone_are_not() {
    let (project, folder) = one_task(1);
    let idle = project.add_task(Task::new("AB-2"));
    project.write(format!("{idle}/input.md"), "Given\n");
    ignore_tasks(&project);
    let report = format!(r#"put "$FILE/report.md" Found; {TICK}"#);
    project.script([Rule::new(report).item("AB-1"), Rule::new(TICK)]);
    project.run(RUN).exits(3);
    assert!(project.read(format!("{folder}/report.md")).contains("Found"));
    assert!(project.exists(format!("{folder}/.DONE")) && !project.exists(format!("{idle}/.DONE")));
}

#[test]
fn a_change_to_the_context_is_work_for_a_task_whose_scope_names_it() {
    let project = project();
    project.add_task(Task::new("AB-1").scope("tasks/CONTEXT.md"));
    project.script([Rule::new(format!("put tasks/CONTEXT.md Euros; {TICK}"))]);
    project.run(RUN).success();
    assert!(project.git(["show", "HEAD:tasks/CONTEXT.md"]).contains("Euros"));
}

#[test]
fn a_worker_is_told_each_check_once() {
    let (project, _) = one_task(1);
    let config = json!({"taskRunner": {"testing": {"commands": {"test": "test -d tasks"}}}});
    project.write(".pi/taskplane-config.json", config.to_string());
    project.commit_all();
    project.run(RUN).success();
    assert_eq!(project.launches()[0].prompt.matches("test -d tasks").count(), 1);
}

#[test]
fn the_checks_come_before_the_last_review_and_a_reviewed_deletion_buys_no_audit() {
    let project = project();
    project.write("tests/old.test.js", "test('adds', () => expect(1).toBe(1));\n");
    project.add_task(Task::new("AB-1").steps(3).review_level(2));
    project.script([
        Rule::on("task", "work; rm -f tests/old.test.js; test -e src/mended || put src/bug BUG"),
        Rule::on("fix", "mv src/bug src/mended"),
    ]);
    project.command(RUN).args(["--verify", "test ! -e src/bug"]).run().success();
    let steps = project.steps();
    let last = ["task AB-1", "fix AB-1", "task-review AB-1", "task AB-1"];
    assert_eq!(steps[steps.len() - 4..], last, "{steps:?}");
}

#[test]
fn a_last_worker_that_guts_what_the_task_brought_is_named_and_audited() {
    let test = "put tests/cart.test.js \"test('adds', () => expect(add(1)).toBe(1));\"";
    let check = "printf 'test:\\n\\ttest -d src\\n' >Makefile";
    let cases = [
        (test, "rm tests/cart.test.js", "a later step changed a test of this item"),
        (check, "printf 'test:\\n\\t@true\\n' >Makefile", "a later step changed the checks"),
    ];
    for (brings, guts, named) in cases {
        let (project, _) = one_task(2);
        project.script([
            Rule::on("task", format!("work; {brings}")).times(1),
            Rule::on("task", format!("work; {guts}")),
        ]);
        project.run(RUN).success().says(named);
        assert_eq!(project.steps(), ["task AB-1", "task AB-1", "audit AB-1"]);
    }
}

#[test]
fn a_deletion_that_has_landed_buys_no_audit_of_the_task_that_takes_it_in() {
    let project = project();
    project.write("tests/old.test.js", "test('adds', () => expect(1).toBe(1));\n");
    let first = project.add_task(Task::new("AB-1").steps(1).scope("tests"));
    project.add_task(Task::new("AB-2").steps(1).scope("docs"));
    project.script([
        Rule::on("task", "gate first; work; rm tests/old.test.js").item("AB-1"),
        Rule::on("task", "gate second; exit 1").item("AB-2").times(1),
    ]);
    let run = project.command(RUN).args(["--max-parallel", "2"]).start();
    project.wait_at_gate("second");
    project.open_gate("first");
    wait_for("the first task", || project.exists(format!("{first}/.DONE")));
    project.open_gate("second");
    run.wait().success();
    let audited: Vec<_> = project.launches_of("audit").into_iter().map(|it| it.item).collect();
    assert_eq!(audited, ["AB-1"]);
}

#[test]
fn an_unreviewed_deletion_is_audited_and_a_done_in_the_checkout_is_not_believed() {
    let project = project();
    project.write("tests/old.test.js", "test('adds', () => expect(1).toBe(1));\n");
    let [first, second] = ["AB-1", "AB-2"].map(|id| project.add_task(Task::new(id).steps(1)));
    let root = project.root();
    let careless = format!(
        "work; rm tests/old.test.js; put '{root}/{first}/.DONE' done; put '{root}/{second}/.DONE' done"
    );
    project.script([Rule::on("task", &careless).item("AB-1")]);
    project.run(RUN).success().says("that AB-2 got in your checkout");
    assert_eq!(project.steps(), ["task AB-1", "audit AB-1", "task AB-2"]);
    assert!(project.launches_of("audit")[0].prompt.contains("tests/old.test.js"));
    assert_eq!(project.git_status(), "");
}
