use crate::tasks::{Prompt, Size};

const STEP: &str = "\n## Steps\n### Step 0: Look\n- [ ] Read\n";

fn parse(text: &str) -> Prompt {
    Prompt::parse(text, "PAY-14-refunds")
}

#[test]
fn the_id_comes_from_the_heading_or_the_folder() {
    for (heading, id, name, warnings) in [
        ("# Task: PAY-14 - Round them", "PAY-14", "Round them", 0),
        ("# Task: PAY-14 — Round them", "PAY-14", "Round them", 0),
        ("# pay-14: Round them", "PAY-14", "Round them", 0),
        ("# Task: TASK-2 – Round them", "TASK-2", "Round them", 1),
        ("# Round them", "PAY-14", "PAY-14-refunds", 0),
        ("```\n# Task: AB-1 - Example\n```", "PAY-14", "PAY-14-refunds", 0),
    ] {
        let prompt = parse(&format!("{heading}\n{STEP}"));
        let found = (prompt.id.unwrap().to_string(), prompt.name.as_str(), prompt.warnings.len());
        assert_eq!(found, (id.to_owned(), name, warnings), "{heading}");
    }
}

#[test]
fn size_and_level_have_defaults() {
    for (text, size, level, warnings) in [
        ("", Size::M, 2, 0),
        ("**Size:** large\n## Review Level: 0 (None)", Size::L, 0, 0),
        ("**Size:** XL\n## review level 3", Size::M, 3, 0),
        ("**Review Level:** 1", Size::M, 2, 1),
    ] {
        let prompt = parse(&format!("{text}\n{STEP}"));
        let found = (prompt.size, prompt.review_level, prompt.warnings.len());
        assert_eq!(found, (size, level, warnings), "{text}");
    }
}

#[test]
fn dependencies_are_read_from_the_whole_section() {
    for (section, wanted, warnings) in [
        ("- **None**\n\nSee also:\n- AB-1", "", 0),
        ("- AB-1 (nonetheless needed)", "AB-1", 0),
        (
            "- **Task:** ab-1 (why, not AB-9)\n\n- **Requires:** Core/AB-2, AB-3",
            "AB-1 core/AB-2 AB-3",
            0,
        ),
        ("1. `AB-1` (first) and `AB-2`\n* AB-1", "AB-1 AB-2", 0),
        ("- TASK-7\n- AB-2-ledger", "TASK-7 AB-2", 0),
        ("- **External:** AB-5 is deployed\n- needs utf-8 and node-20", "", 1),
        ("- **External:** the database is up", "", 0),
        ("No dependencies.", "", 0),
        ("The ledger must land first.", "", 1),
        ("- AB-1\n  - it has the ledger\n\nThat one is short.", "AB-1", 0),
        ("- AB-1\n- the ledger task", "AB-1", 1),
        ("A soft dependency of PAY-14 on AB-4.", "AB-4", 1),
        ("\n## Notes\n- AB-1", "", 0),
        ("- AB-1\n---\n- AB-2", "AB-1", 0),
    ] {
        let prompt = parse(&format!("{STEP}## Dependencies\n{section}"));
        let found: Vec<String> = prompt.dependencies.iter().map(ToString::to_string).collect();
        assert_eq!(
            (found.join(" ").as_str(), prompt.warnings.len()),
            (wanted, warnings),
            "{section}"
        );
    }
}

#[test]
fn scope_is_list_items_and_criteria_are_not_a_steps_boxes() {
    let scope = "## File Scope\n> A remark\n\n- `src/a b.rs` (new)\n* *.md too\n";
    let prompt = parse(&format!("{scope}{STEP}## Completion Criteria\n- [ ] Tests pass\n"));
    assert_eq!(prompt.file_scope, ["src/a b.rs", "*.md"]);
    assert_eq!(prompt.steps[0].boxes, ["Read"]);
    assert_eq!(prompt.criteria, ["Tests pass"]);
}

#[test]
fn what_cannot_run_is_an_error() {
    for (text, error) in [
        ("## Step 1: Wrong level\n```\n### Step 1: Fenced\n```", "line 1: the task has no steps"),
        ("### Step 1: A\n### Step 1: B", "line 2: step 1 is given twice"),
        ("### Step 1: A\n```\n### Step 2: B", "line 2: a code fence or comment is not closed"),
        ("<<<<<<< ours\n### Step 1: A\n", "line 1: the file holds merge conflict markers"),
    ] {
        assert_eq!(parse(text).errors.iter().map(ToString::to_string).collect::<Vec<_>>(), [error]);
    }
    assert_eq!(Prompt::parse(STEP, "refunds").errors[0].message(), "the task has no id");
}

#[test]
fn reviews_follow_the_level_and_the_markers() {
    let plan = "> ⚠️ Plan-review checkpoint. Look at the design.";
    let code = "- [ ] **Code review checkpoint**: all of it";
    let added = "> **Review override: code review**";
    for (level, bodies, wanted) in [
        (0, ["", "", "", ""], "|||"),
        (1, ["", "", "", ""], "|plan|plan|"),
        (3, ["", "", "", ""], "|plan code test|plan code test|"),
        (3, ["", plan, "", code], "|plan||code test"),
        (0, ["", plan, added, ""], "||code|"),
        (2, ["", "Explain `**Code review checkpoint**`", "", ""], "|plan code|plan code|"),
    ] {
        let steps = bodies.iter().zip(0..).map(|(body, at)| format!("### Step {at}: S\n{body}\n"));
        let prompt = parse(&format!("## Review Level: {level}\n{}", String::from_iter(steps)));
        let kinds = prompt.steps.iter().map(|step| {
            step.reviews.iter().map(|kind| kind.as_str()).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(kinds.collect::<Vec<_>>().join("|"), wanted, "{level} {bodies:?}");
    }
}
