use automator_core::ItemFinding;
use automator_truth::findings::{in_deferred_work, in_retrospective, in_review, in_story, jobs_in};

fn shown(findings: Vec<ItemFinding>) -> Vec<String> {
    let line = |it: ItemFinding| {
        let severity = it.severity.map_or("-", |severity| severity.as_str());
        format!("{:?} {severity} {}: {}", it.kind, it.place.as_deref().unwrap_or("-"), it.text)
    };
    findings.into_iter().map(line).collect()
}

#[test]
fn a_story_gives_its_open_findings_and_jobs_wherever_they_stand() {
    let story = "# Review a product\n\n## Tasks\n\n- [ ] Write it\n- [x] Sign (deferred: done since)\n\
        - [ ] Buy the domain\n  (deferred: needs a card)\n  - [ ] Pay\n\
        - [x] [Review][Defer] Old leak [src/a.js:2]\n- [x] [AI-Review][High] Mended\n\n\
        ## Senior Developer Review (AI)\n\n- [ ] [AI-Review][High] A guess in `a[i.j]` [src/b.js:7]\n\
        - [ ] **Low:** Rename it\n- The tests pass.\n- [AI-Review] No box (medium)\n\n\
        ```\n- [ ] [AI-Review] An example\n```\n";
    let expected = [
        "ForAPerson - -: Buy the domain (needs a card)",
        "Review - src/a.js:2: Old leak",
        "Review high src/b.js:7: A guess in `a[i.j]`",
        "Review low -: Rename it",
        "Review medium -: No box",
    ];
    assert_eq!(shown(in_story(story)), expected);
    assert_eq!(shown(in_story(&story.replace('\n', "\r\n"))), expected);
    assert_eq!(shown(jobs_in(story)), expected[..1]);
}

#[test]
fn a_spec_gives_each_finding_with_its_severity_and_place_even_in_invalid_yaml() {
    for summary in [">-\n      Open: to all", "Open: to all"] {
        let spec = format!(
            "---\ndeferred:\n  - summary: {summary}\n    location: src/auth.js:7\n    \
             severity: high (unverified)\n---\n"
        );
        assert_eq!(shown(in_story(&spec)), ["Review high src/auth.js:7: Open: to all"]);
    }
    assert_eq!(shown(in_story("---\ndeferred: [Slow]\n---\n")), ["Review - -: Slow"]);
    let work = "- source_spec: `out/spec-1-1.md`\n  summary: Ours\n\n\
        - source_spec: `out/spec-11-1.md`\n  summary: Theirs\n";
    assert_eq!(shown(in_deferred_work(work, "spec-1-1.md")), ["Review - -: Ours"]);
}

#[test]
fn risks_are_read_under_a_heading_or_a_label() {
    for text in [
        "### Residual risks\n\n- Slow on\n  old phones\n  - a detail\n\n## Notes\n- Other",
        "### Residual Risks\nSlow on\nold phones\n",
        "**Residual risks:** Slow on old phones\n\n**Tests:** pass",
        "**Residual risks**\n\n1. Slow on old phones\n\nThe end.",
        "Residual risks:\nSlow on old phones\n\nThe end.",
        "- Residual risks: Slow on old phones\n- Files: 3",
        "- **Residual risks:**\n  - Slow on old phones\n- Files: 3",
    ] {
        assert_eq!(shown(in_story(text)), ["Risk - -: Slow on old phones"], "{text}");
    }
    for text in ["### Residual risks\n- None.", "Residual risks: none; all is tested", "## Risks"] {
        assert_eq!(in_story(text), [], "{text}");
    }
}

#[test]
fn a_retrospective_gives_its_own_action_items_and_a_review_its_issues() {
    let retrospective = "## Action Items from Epic 1\n- Old\n\n## Action Items\n\n\
        | # | Action | Owner | Priority |\n|---|---|---|---|\n| 1 | Pin the tools | Dev | HIGH |\n\n\
        ## 7. Action items: process\n\n1. **Review sooner**\n   - Owner: Dev\n";
    assert_eq!(
        shown(in_retrospective(retrospective)),
        ["ActionItem high -: Pin the tools", "ActionItem - -: Review sooner"]
    );
    let review =
        "### Issues Found\n1. **[src/a.rs:3]** [minor] A long name\n\n### Suggestions\n- More";
    assert_eq!(shown(in_review(review))[0], "Review low src/a.rs:3: A long name");
    assert_eq!(in_review("### Issues Found\nNone.\n"), []);
}

#[test]
fn a_retrospectives_open_questions_are_for_a_person() {
    assert_eq!(
        shown(in_retrospective("## Open questions\n\n- Gross or net?\n")),
        ["ForAPerson - -: Answer this open question: Gross or net?"]
    );
    assert_eq!(in_retrospective("## Open questions\n\nNo open questions.\n"), []);
}
