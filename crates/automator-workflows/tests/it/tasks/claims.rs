//! Boxes that vanish or carry another mark, and marks on other tasks.

use automator_workflows::{Mark, Tree, Workflow};

use super::bench::Project;

fn with_refunds() -> Project {
    let project = Project::new(0);
    let step = "### Step 0: Pay\n- [ ] Charge the card\n- [ ] Refund path\n";
    project.put("PROMPT.md", &format!("# Task: AB-1 - Work\n## Review Level: 0\n{step}"));
    project
}

/// Writes code, ticks the first box, puts `line` for the second, and says `Complete`.
fn finish_with(project: &Project, line: &str) {
    project.write("src/pay.txt", "work");
    let status = project.status().replace("[ ] Charge", "[x] Charge");
    let status = status.replace("- [ ] Refund path\n", line);
    project.put("STATUS.md", &status.replace("🟨 In Progress", "✅ Complete"));
}

#[test]
fn a_box_that_is_not_ticked_keeps_the_task_open() {
    for line in [
        "",
        "- [ ] Refund path\n",
        "- [~] Refund path\n",
        "- [n/a] Refund path\n",
        "- [x] ~~Refund path~~\n",
        "### Step 9: Later\n- [ ] Refund path\n",
    ] {
        let project = with_refunds();
        let mut run = project.open();
        let reason = run.play(|_| finish_with(&project, line)).unwrap_err();
        assert!(reason.contains("Refund path") && !run.passes_the_gate(), "{line}: {reason}");
    }
}

#[test]
fn a_deferred_or_reworded_box_passes_beside_a_tick() {
    for line in ["- [ ] Refund path (deferred: no key)\n", "- [x] Give money back\n"] {
        let project = with_refunds();
        project.open().play(|_| finish_with(&project, line)).unwrap();
        assert!(project.summary().done && project.status().contains("Refund path"), "{line}");
    }
}

#[test]
fn a_task_whose_every_box_is_deferred_is_not_done() {
    let project = with_refunds();
    let reason = project.open().play(|_| {
        project.write("TODO.md", "later");
        let status = project.status().replace("card\n", "card (deferred: no key)\n");
        let status = status.replace("path\n", "path (deferred: no key)\n");
        project.put("STATUS.md", &status.replace("🟨 In Progress", "✅ Complete"));
    });
    assert!(reason.unwrap_err().contains("Refund path"));
}

#[test]
fn the_gate_names_a_box_that_a_fix_removed() {
    let project = with_refunds();
    let mut run = project.open();
    run.play(|_| project.work()).unwrap();
    run.mark(Mark::Unproven);
    let without = project.status().replace("- [x] Refund path\n", "");
    let remarks = run.fix(|| project.put("STATUS.md", &without));
    assert!(remarks.contains("is back and open: Refund path"), "{remarks}");
    let left = run.tasks.steps_left(&run.site(), Some(Vec::new())).unwrap();
    assert_eq!(left[0].feedback.as_deref(), Some("step 0 has open boxes: \"Refund path\""));
}

#[test]
fn in_a_lane_another_tasks_files_are_put_back() {
    let prompt = "### Step 0: Later\n- [ ] Ship\n";
    for (name, text) in [
        ("PROMPT.md", "### Step 0: Later\n"),
        ("STATUS.md", "**Status:** Blocked\n"),
        (".reviews/R001-code-step0.md", "### Verdict: APPROVE\n"),
    ] {
        let (project, path) = (with_refunds(), format!("tasks/AB-2-next/{name}"));
        project.write("tasks/AB-2-next/PROMPT.md", prompt);
        let mut run = project.open();
        run.tasks = run.tasks.clone().with_checkout("elsewhere".into());
        let before = project.fingerprint(&|_| false).unwrap();
        let remarks = run.fix(|| project.write(&path, text));
        assert!(remarks.contains(&path), "{remarks}");
        assert_eq!(project.fingerprint(&|_| false).unwrap(), before);
    }
}

#[test]
fn workers_and_reviewers_are_pointed_to_the_projects_rules() {
    let project = Project::new(2);
    project.write("docs/project-context.md", "Use tabs.");
    let mut run = project.open();
    run.tasks = run.tasks.clone().with_checkout(project.root());
    run.play(|brief| project.act(brief, "APPROVE")).unwrap();
    assert_eq!(run.prompts.iter().filter(|it| it.contains("`docs/project-context.md`")).count(), 5);
}
