//! Tasks and flows that are killed anywhere end as unbroken ones do.

use automator_testkit::{Points, Rule, Scenario, Task};

use crate::project;

const POINTS: Points = match cfg!(feature = "every-crash-point") {
    true => Points::All,
    false => Points::Sample { count: 1, seed: 7 },
};

#[test]
fn a_reviewed_task_is_set_aside_and_another_is_done() {
    let set_up = || {
        let project = project();
        let limit = r#"{"taskRunner": {"context": {"maxReviewCycles": 2}}}"#;
        project.write(".pi/taskplane-config.json", limit);
        project.add_task(Task::new("AB-1").steps(3).review_level(1));
        project.add_task(Task::new("AB-2"));
        project.script([Rule::on("task-review", "verdict REVISE")]);
        project
    };
    let run = ["task", "run", "--yes", "--ai-command", "scripted"];
    Scenario::new(set_up, run).check(POINTS, |project, output| {
        output.exits(3);
        assert_eq!(project.launches_of("task-review").len(), 2);
        assert!(!project.exists("tasks/AB-1-chore/.DONE"));
        assert!(project.exists("tasks/AB-2-chore/.DONE"));
    });
}

#[test]
fn a_flow_repeats_no_step_and_loses_no_handoff() {
    let set_up = || {
        let project = project();
        project.run(["flow", "new", "ship", "/spec new", "/spec go"]).success();
        project.commit_all();
        project.script([
            Rule::new("say 'HANDOFF: slug=tax'").item("1"),
            Rule::new("grep -q slug=tax \"$FILE/context.md\"; work"),
        ]);
        project
    };
    let go = ["flow", "go", "ship", "--yes", "--ai-command", "scripted"];
    Scenario::new(set_up, go).check(POINTS, |project, output| {
        output.success();
        assert_eq!(project.steps(), ["flow 1", "flow 2"]);
    });
}
