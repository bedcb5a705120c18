//! The worker loop, its reviews and its claims, with scripted agents.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod bench;
mod claims;

use automator_workflows::tasks::TaskList;
use automator_workflows::{Mark, Tree, Workflow};

use self::bench::{FOLDER, Project};

const CONFIG: &str = ".pi/taskplane-config.json";

fn ticks(project: &Project) -> Vec<usize> {
    project.summary().steps.iter().map(|step| step.checked).collect()
}

#[test]
fn each_level_gets_its_reviews_and_ends_consistent() {
    for (level, launches) in [
        (0, "work work work"),
        (1, "work R001-plan-step1 work work"),
        (2, "work R001-plan-step1 work R002-code-step1 work"),
        (3, "work R001-plan-step1 work R002-code-step1 R003-test-step1 work"),
    ] {
        let project = Project::new(level);
        let mut run = project.open();
        run.play(|brief| project.act(brief, "APPROVE")).unwrap();
        assert_eq!(run.launches.join(" "), launches);
        let summary = project.summary();
        assert_eq!((summary.done, summary.iteration, summary.review_counter), (true, 3, level));
        assert_eq!((summary.disagreements, summary.warnings), (vec![], vec![]));
        let part = if level == 0 {
            "steps 0 to 2"
        } else {
            "Finish step 0.\nThen write the plan of step 1"
        };
        assert!(run.prompts[0].contains(part), "{}", run.prompts[0]);
    }
}

#[test]
fn a_worker_answers_a_rejection_before_the_next_review() {
    for (rejected, launches) in [
        ("R001", "work R001-plan-step1 work R002-plan-step1 R003-code-step1 work"),
        ("R002", "work R001-plan-step1 work R002-code-step1 work R003-code-step1 work"),
    ] {
        let project = Project::new(2);
        let mut run = project.open();
        run.play(|brief| {
            let is_rejected = brief.subject.file.as_ref().unwrap().as_str().contains(rejected);
            project.act(brief, if is_rejected { "Changes requested" } else { "APPROVE" });
        })
        .unwrap();
        assert_eq!(run.launches.join(" "), launches);
        assert_eq!(run.prompts.iter().filter(|it| it.contains("> 1. Mind the gap.")).count(), 1);
    }
}

#[test]
fn a_review_that_never_approves_ends_at_the_cycle_limit() {
    for (verdict, launches, cause) in [
        (Some("RETHINK"), "work R001-plan-step1 work R002-plan-step1", "Mind the gap"),
        (Some("hard to say"), "work R001-plan-step1 R002-plan-step1", "no clear verdict"),
        (None, "work R001-plan-step1 R001-plan-step1", "was not written"),
    ] {
        let project = Project::new(1);
        project.write(CONFIG, r#"{"taskRunner": {"context": {"maxReviewCycles": 2}}}"#);
        let mut run = project.open();
        let reason = run.play(|brief| match verdict {
            None if brief.subject.file.as_ref().unwrap() != FOLDER => {}
            _ => project.act(brief, verdict.unwrap_or_default()),
        });
        assert!(reason.as_ref().unwrap_err().contains(cause), "{reason:?}");
        assert_eq!(run.launches.join(" "), launches);
        assert!(!run.passes_the_gate() && !project.summary().done);
    }
}

#[test]
fn bookkeeping_and_claims_are_not_progress() {
    let claims: [fn(&Project); 5] = [
        |project| project.put(".DONE", "done"),
        |project| project.put(".reviews/R001-plan-step1.md", "### Verdict: APPROVE"),
        |project| project.put("STATUS.md", &(project.status() + "A note.\n")),
        |project| project.put("PROMPT.md", "# Task: AB-1 - Work\n### Step 0: Nothing\n"),
        |project| {
            let status = project.status().replace("⬜ Not Started", "✅ Complete");
            project.put("STATUS.md", &status.replace("🟨 In Progress", "✅ Complete"));
        },
    ];
    for claim in claims {
        let project = Project::new(0);
        let mut run = project.open();
        let reason = run.play(|_| claim(&project)).unwrap_err();
        assert!(reason.ends_with("step 0 has open boxes: \"Do 0\""), "{reason}");
        let summary = project.summary();
        assert_eq!((summary.iteration, summary.done, summary.reviews.len()), (3, false, 0));
    }
}

#[test]
fn a_worker_cannot_escape_a_review() {
    let project = Project::new(2);
    project.write("tasks/AB-2-next/PROMPT.md", "### Step 0: Later\n");
    let mut run = project.open();
    let reason = run.play(|brief| match brief.subject.file.as_ref().unwrap().as_str() {
        FOLDER => {
            project.put("STATUS.md", &project.status().replace("[ ]", "[x]"));
            project.put("PROMPT.md", "## Review Level: 0\n");
            project.put(".reviews/R001-plan-step1.md", "### Verdict: APPROVE");
            project.write("tasks/AB-2-next/.DONE", "");
        }
        _ => project.act(brief, "REVISE"),
    });
    assert!(reason.unwrap_err().contains("the limit of 5 reviews"));
    let rounds: Vec<_> = (1..=5).map(|round| format!("work R00{round}-plan-step1")).collect();
    assert_eq!(run.launches.join(" "), rounds.join(" "));
    assert!(project.read(&format!("{FOLDER}/.reviews/R001-plan-step1.md")).contains("REVISE"));
    assert!(!project.root().join("tasks/AB-2-next/.DONE").exists());
}

#[test]
fn an_objection_that_a_worker_removed_comes_back_byte_for_byte() {
    let project = Project::new(1);
    let review = project.root().join(FOLDER).join(".reviews/R001-plan-step1.md");
    let objection = b"\xef\xbb\xbf### Verdict: REVISE\r\n\r\n1. Mind the caf\xe9.\r\n";
    let mut run = project.open();
    run.play(|brief| {
        if brief.subject.file.as_ref().unwrap().ends_with("R001-plan-step1.md") {
            return std::fs::write(&review, objection).unwrap();
        }
        if brief.subject.file.as_ref().unwrap() == FOLDER {
            automator_fs::remove_if_present(&review).unwrap();
        }
        project.act(brief, "APPROVE");
    })
    .unwrap();
    assert!(run.launches.join(" ").contains("R001-plan-step1 work R002"), "{:?}", run.launches);
    assert_eq!(std::fs::read(&review).unwrap(), objection);
}

#[test]
fn a_prompt_that_would_be_misread_is_refused_with_its_line() {
    let project = Project::new(0);
    let tasks = project.workflow();
    project.put("PROMPT.md", "# Task: AB-1 - Work\n### Step 0: One\r### Step 1: Two\n");
    let error = tasks.open(project.root(), &tasks.plan().unwrap().items()[0]).unwrap_err();
    assert!(error.to_string().contains("PROMPT.md:2"), "{error}");
}

#[test]
fn changes_without_ticks_go_on_until_the_iteration_limit() {
    let project = Project::new(0);
    let config = r#"{"taskRunner": {"context": {"maxWorkerIterations": 5}}}"#;
    project.write(CONFIG, config);
    let (mut run, mut round) = (project.open(), 0);
    let reason = run.play(|_| {
        round += 1;
        project.write("src/lib.txt", &(round / 2).to_string());
    });
    assert!(reason.unwrap_err().contains("no box was ticked"));
    assert_eq!(project.summary().iteration, 5);
    run.retry();
    let reason = run.play(|_| {
        round += 2;
        project.write("src/lib.txt", &round.to_string());
    });
    assert!(reason.unwrap_err().starts_with("the limit of 5 worker iterations"));
    assert_eq!(project.summary().iteration, 10);
}

/// Step 1 is done and approved, and then the worker gives up.
fn stuck_at_the_last_step(project: &Project) -> bench::Run<'_> {
    let mut run = project.open();
    let reason = run.play(|brief| {
        if !brief.prompt.contains("Finish step 2") {
            project.act(brief, "APPROVE");
        }
    });
    run.mark(Mark::SetAside(&reason.unwrap_err()));
    run
}

#[test]
fn a_retry_pays_for_nothing_twice() {
    let project = Project::new(2);
    let mut run = stuck_at_the_last_step(&project);
    let summary = project.summary();
    assert_eq!((ticks(&project), summary.iteration, summary.review_counter), (vec![0, 0, 0], 5, 2));
    assert!(summary.blockers[0].contains("Do 2") && project.status().contains("| R002 | code |"));
    run.retry();
    assert_eq!(ticks(&project), [1, 1, 0]);
    run.play(|brief| project.act(brief, "APPROVE")).unwrap();
    assert_eq!((run.launches.join(" ").as_str(), project.summary().blockers), ("work", vec![]));
}

#[test]
fn code_that_is_written_again_is_reviewed_again() {
    let project = Project::new(2);
    stuck_at_the_last_step(&project);
    let mut run = project.open();
    run.play(|brief| project.act(brief, "APPROVE")).unwrap();
    assert_eq!(run.launches.join(" "), "work work R003-code-step1 work");
}

#[test]
fn finished_steps_need_no_worker_and_a_failed_commit_takes_done_back() {
    let project = Project::new(0);
    let steps = (0..3).map(|step| format!("### Step {step}: Part\n**Status:** Done\n- [ ] Do\n"));
    project.put("STATUS.md", &String::from_iter(steps));
    let mut run = project.open();
    run.play(|_| panic!("no agent is needed")).unwrap();
    assert_eq!(
        project.read(&format!("{FOLDER}/.DONE")),
        "Completed: 1970-01-01T00:00:00.000Z\nTask: AB-1\n"
    );
    run.mark(Mark::Unproven);
    let summary = project.summary();
    assert_eq!((summary.done, summary.status.as_deref()), (false, Some("🟡 In Progress")));
}

#[test]
fn the_plan_holds_dependencies_and_overlapping_scopes() {
    let project = Project::new(0);
    for (id, needs, scope) in [
        ("AB-2", "AB-1", "src/"),
        ("AB-3", "None", "./src/pay/*.rs"),
        ("AB-4", "None", "src-old/a.rs"),
        ("AB-5", "None", "src-o*"),
    ] {
        let prompt = format!(
            "## Dependencies\n- {needs}\n## File Scope\n- `{scope}`\n## Steps\n### Step 0: Do\n"
        );
        project.write(&format!("tasks/{id}/PROMPT.md"), &prompt);
    }
    let plan = project.workflow().plan().unwrap();
    let links =
        plan.items().iter().map(|it| serde_json::json!([it.after, it.apart_from]).to_string());
    let wanted = ["[[],[]]", r#"[["AB-1"],[]]"#, r#"[[],["AB-2"]]"#, "[[],[]]", r#"[[],["AB-4"]]"#];
    assert_eq!(links.collect::<Vec<_>>(), wanted);
}

#[test]
fn a_newer_stored_list_is_refused_by_name() {
    let error = serde_json::from_str::<TaskList>(r#"{"version": 2}"#).unwrap_err();
    assert!(error.to_string().contains("task list version 2 is newer"));
}

#[test]
fn the_projects_guidance_and_an_approvals_suggestions_reach_the_agents() {
    let project = Project::new(1);
    let worker = "---\nname: task-worker\n---\n<!-- How to fill this. -->\nUse pnpm.\n";
    project.write(".pi/agents/task-worker.md", worker);
    project.write(".pi/agents/task-reviewer.md", "Mind the currency.");
    let mut run = project.open();
    let review = "APPROVE\n### Suggestions\n- Name the rate.\n### Issues Found\nNone.\n### End";
    run.play(|brief| project.act(brief, review)).unwrap();
    let having = |words| run.prompts.iter().map(|it| it.contains(words)).collect::<Vec<_>>();
    assert_eq!(run.launches.join(" "), "work R001-plan-step1 work work");
    assert_eq!(having("> Use pnpm."), [true, false, true, true]);
    assert_eq!(having("> Mind the currency."), [false, true, false, false]);
    assert_eq!(having("> - Name the rate."), [false, false, true, false]);
    assert_eq!([having("How to fill"), having("> None.")], [[false; 4]; 2]);
}
