use automator_truth::bmad::{
    BlockKind, Skill, Spec, SpecFolder, retrospective_files, retrospective_verdict,
};

use super::{IMPL, Sample};

const BLOCKED: &str = "---
status: 'blocked' # or done
followup_review_recommended: true
deferred:
  - summary: Slow: on big carts
---
## Auto Run Result
Status: blocked
Blocking condition: intent gap
";

#[test]
fn a_block_has_a_kind() {
    for (condition, kind) in [
        ("intent gap about which branch to take", BlockKind::NeedsDecision),
        ("No subagents", BlockKind::Environment),
        ("patch verification failed", BlockKind::WorkFailed),
        ("story id not found in stories.yaml", BlockKind::BadCall),
        ("the moon is full", BlockKind::Unknown),
    ] {
        let block = Spec::parse(&BLOCKED.replace("intent gap", condition)).unwrap().block.unwrap();
        assert_eq!((block.condition.as_str(), block.kind), (condition, kind));
    }
}

#[test]
fn done_needs_the_frontmatter_and_no_block() {
    for (status, result, is_done) in [
        ("done", "done", true),
        ("", "done", true),
        ("in-review", "done", false),
        ("done", "blocked", false),
    ] {
        let text = format!("---\nstatus: {status}\n---\n## Auto Run Result\nStatus: {result}\n");
        assert_eq!(Spec::parse(&text).unwrap().is_done(), is_done, "{text}");
    }
}

#[test]
fn a_reset_spec_is_no_longer_blocked() {
    let sample = Sample::new(&[("s.md", BLOCKED)]);
    Spec::set_status(sample.root(), "s.md".into(), "draft").unwrap();
    assert_eq!(sample.read("s.md"), BLOCKED.replace("blocked", "draft"));
    let spec = Spec::read(sample.root(), "s.md".into()).unwrap();
    assert!(spec.block.is_none() && !spec.is_done() && spec.followup_review_recommended);
    assert_eq!(spec.deferred, ["Slow: on big carts"]);
}

#[test]
fn specs_and_retrospectives_are_matched_by_whole_numbers() {
    let sample = Sample::with_board(&["1-1-a", "1-10-b"], "");
    let specs = ["spec-1-1-x", "spec-1-1-x-2", "spec-1-10-b", "bmad-build-auto-result-1-10-b"];
    for name in specs.iter().chain(&["epic-1-retro-2030-01-02", "epic-10-retro-2030-01-02"]) {
        sample.write(&format!("{IMPL}/{name}.md"), "---\nverdict: Rejected\n---\n");
    }
    let (project, root) = (sample.load(), sample.root());
    let found = project.search.specs(root, "1-1-a").unwrap();
    assert_eq!(found.iter().filter_map(|it| it.file_stem()).collect::<Vec<_>>(), specs[..2]);
    let results = |key| project.search.results(root, key).unwrap().len();
    assert_eq!([Some("1-1-a"), Some("1-10-b"), None].map(results), [0, 1, 0]);
    let files = retrospective_files(root, &project.config, "1").unwrap();
    let verdict = retrospective_verdict(root, &files[0]);
    assert_eq!((files.len(), verdict), (1, Some("rejected".into())));
}

#[test]
fn a_spec_folder_lists_its_stories() {
    let list =
        "- id: 1\n  title: Parse\n  spec_checkpoint: true\n- id: '10'\n  done_checkpont: true\n";
    let sample = Sample::new(&[("s/stories.yaml", list), ("s/stories/10-sum.md", "")]);
    let folder = SpecFolder::load(sample.root(), "s".into()).unwrap();
    assert!(folder.stories[0].spec_checkpoint && folder.warnings.len() == 1);
    assert_eq!(["1", "10"].map(|id| folder.specs(sample.root(), id).unwrap().len()), [0, 1]);
    for id in ["1", "1-2", "../x"] {
        sample.write("s/stories.yaml", &list.replace("10", id));
        let problem = SpecFolder::load(sample.root(), "s".into()).unwrap_err();
        assert_eq!(problem.position().unwrap().line, 4, "{problem}");
    }
}

#[test]
fn skills_are_found_under_old_names_and_behind_stubs() {
    let home =
        Sample::new(&[("bmad-dev-story/SKILL.md", "Develop."), ("bmad-qa/SKILL.md", "Test.")]);
    let sample = Sample::new(&[
        (".claude/commands/bmad-bmm-dev-story.md", "Develop."),
        (".claude/commands/bmad-bmm-qa-automate.md", "Add tests."),
        (".claude/skills/bmad-dev-auto/SKILL.md", "This forwards to `bmad-build-auto`."),
    ]);
    let folders = [".claude/skills".into(), home.root().to_owned()];
    let find = |name| Skill::find(sample.root(), &folders, &[name]);
    assert_eq!(find("bmad-dev-story").unwrap().entry, ".claude/commands/bmad-bmm-dev-story.md");
    assert_eq!(find("bmad-qa-generate-e2e-tests").unwrap().name, "bmad-bmm-qa-automate");
    assert!(find("bmad-qa").unwrap().entry.is_absolute() && find("bmad-other").is_none());
    assert_eq!(find("bmad-dev-auto").unwrap().forwards_to.as_deref(), Some("bmad-build-auto"));
    sample.write(".claude/skills/bmad-build-auto/SKILL.md", "Build.");
    assert_eq!(find("bmad-dev-auto").unwrap().name, "bmad-build-auto");
}
