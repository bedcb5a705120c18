use automator_truth::bmad::{ComplexityRules, Epics, Level};

use super::{EPICS, Sample};

#[test]
fn story_headings_come_in_many_forms() {
    for (line, wanted) in [
        ("#### story 2.1：购物车", Some("2.1 购物车")),
        ("### Story 3.5-1: Store", Some("3.5.1 Store")),
        ("## Story S.1 (Extra): Tooling", Some("S.1 Tooling")),
        ("### **Story 2-9: Cart**", Some("2.9 Cart")),
        ("**Story 2.1: Cart** (new)", Some("2.1 Cart")),
        ("### E2-S1: Cart", Some("2.1 Cart")),
        ("### 2.1 Overview", None),
        ("**Story 2.1** comes later", None),
        ("- **Story 2.1: Cart**", None),
        ("### ~~Story 2.1: Cart~~", None),
        ("```\n### Story 2.1: Cart\n```", None),
        ("```gherkin\n```yaml\n```\n```\n### Story 2.1: Cart", Some("2.1 Cart")),
    ] {
        let epics = Epics::parse(EPICS.into(), line, None);
        let found =
            epics.stories.first().map(|it| format!("{} {}", it.id.as_ref().unwrap(), it.title));
        assert_eq!(found.as_deref(), wanted, "{line}");
    }
}

#[test]
fn a_stray_fence_hides_no_story_of_the_board() {
    let epics = "```\n### Story 1.1: Real\nText.\n### Story 9.9: Example\n";
    let project = Sample::with_board(&["1-1-a"], epics).load();
    assert_eq!((project.epics.stories.len(), project.stories()[0].title.as_str()), (1, "Real"));
}

#[test]
fn criteria_are_counted_and_not_their_lines() {
    for criteria in [
        "**Given** a\n**When** b\n**Then** c\n- d\n**And** e\n\n**Given** f\n**Then** g",
        "1. a\n   - b\n2. c\n   wrapped\n\n**Technical Notes:**\n- x\n- y",
        "**AC1: One**\n**Given** a\n**Then** b\n**AC2: Two**\n**Given** c",
        "```gherkin\nGiven a\nThen b:\n  - c\n# note\nGiven d\n```",
        "- Given a\n- When b\n- Then c\n- It is fast",
        "It works.\nIt is fast.\n## Appendix\nMore.",
    ] {
        let text = format!("### Story 1.1: A\nAs a buyer.\n\n**Acceptance Criteria:**\n{criteria}");
        assert_eq!(
            Epics::parse(EPICS.into(), &text, None).stories[0].criteria.len(),
            2,
            "{criteria}"
        );
    }
}

#[test]
fn built_in_rules_match_whole_words() {
    for (text, score, level) in [
        ("Classes for a paragraph variant", 0, Level::Low),
        ("Fix a typo; docs only", -3, Level::Low),
        ("Real-time charts, with caching", 4, Level::Medium),
        ("OAuth login, permissions, webhooks and WebSockets", 8, Level::High),
    ] {
        let complexity = ComplexityRules::default().score_text(text);
        assert_eq!((complexity.score, complexity.level), (score, level), "{text}");
    }
}

#[test]
fn a_rules_file_replaces_the_built_in_rules() {
    let file = r#"{"version": "2.0", "thresholds": {"low_max": 1},
        "structural_rules": {"dependency_score": 1},
        "rules": [{"id": "m", "label": "Money", "pattern": "refund|tax", "score": 2}]}"#;
    let epics = Epics::parse(EPICS.into(), "### Story 1.2: OAuth REFUNDS\nDependencies: 1.1", None);
    let found = ComplexityRules::parse(file).unwrap().score_described(&epics.stories[0]);
    assert_eq!((found.score, found.level, found.reasons[0].as_str()), (3, Level::Medium, "Money"));
    let line = |text: String| ComplexityRules::parse(&text).unwrap_err().position().unwrap().line;
    assert_eq!((line(file.replace("tax", "(")), line(file.replace("2.0", "3.0"))), (3, 1));
}
