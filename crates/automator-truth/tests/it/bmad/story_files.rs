use automator_truth::bmad::{BoxKind, Spec, StoryFile};

use super::{IMPL, Sample};

#[test]
fn a_status_is_read_and_set_in_every_form() {
    for (form, written) in [
        ("# T\r\n\r\nStatus: @\r\n", "ready-for-dev"),
        ("---\nstatus: '@' # note\n---\nStatus: @", "in-review"),
        ("---\nother: 1\n---\n> **Status:** ✅ **@** (today)", "In Progress"),
        ("## Story 1.1: Review page\n- **Status**: @", "Review"),
        ("## Status: @", "Review"),
        ("## Status\n\n@ - 2030-01-02", "Review"),
        ("**Epic:** 2 | **Status:** @ | **Size:** M", "review"),
        ("Epic: 2, Status: @, Size: M", "review"),
        ("# T\n**Story Status:** @", "review"),
        ("## Header\n| Field | Value |\n|---|---|\n| Id | 1.1 |\n| Status | @ |\n", "review"),
        ("## Tasks\n## Status\n| Field | Value |\n|---|---|\n| **Status** | ✅ @ |", "review"),
        ("## Status\n| Story | Status | Owner |\n|---|---|---|\n| 1.1 | @ | Ann |", "Review"),
        ("Status: @\n\n| Field | Value |\n|---|---|\n| Status | @ |", "review"),
        ("## Status\n**Owner:** Ann\n**Current:** @\n", "review"),
        ("## Status\n- [x] Drafted\n\nStatus: @\n", "review"),
        ("```\nStatus: x\n```\nStatus: @ <!-- y -->", "review"),
    ] {
        let sample = Sample::new(&[("s.md", &form.replace('@', written))]);
        let file = StoryFile::read(sample.root(), "s.md".into()).unwrap();
        assert_eq!(file.written, Some(written.to_lowercase()), "{form}");
        assert!(file.status.is_runnable(), "{form}");
        StoryFile::set_status(sample.root(), "s.md".into(), "done").unwrap();
        assert_eq!(sample.read("s.md"), form.replace('@', "done"));
    }
}

#[test]
fn a_missing_status_is_unknown_and_can_be_added() {
    for (before, after) in [
        ("# T\n## Review 2\n  - Status: ok", "# T\n\nStatus: review\n## Review 2\n  - Status: ok"),
        ("- A\n  - Status: It works.", "Status: review\n- A\n  - Status: It works."),
        ("# T\n---\n", "# T\n\nStatus: review\n\n---\n"),
        ("# T\nStatus:\n", "# T\nStatus: review\n"),
        ("# T\n## Review\nStatus: done\n", "# T\n\nStatus: review\n## Review\nStatus: done\n"),
    ] {
        assert_eq!(StoryFile::parse(before).unwrap().written, None);
        let sample = Sample::new(&[("s.md", before)]);
        StoryFile::set_status(sample.root(), "s.md".into(), "review").unwrap();
        assert_eq!(sample.read("s.md"), after);
    }
}

#[test]
fn what_is_no_status_is_never_written_over() {
    for (body, written) in [
        ("## Status\n- [x] Draft\n- [x] In Review\n- [ ] Done\n", Some("in review")),
        ("## Status\n- [ ] Signed off\n- [ ] Status: approved\n", None),
        ("## Status\n| Part | Status |\n|---|---|\n| API | done |\n| UI | review |\n", None),
        ("## Status\n**Owner:** Ann\n", None),
        ("## Status\nOwner:\n", None),
        ("## Status\nDone with the parser and waiting for Ann.\n", None),
        ("**Status:** | **Size:** M\n", None),
        ("Status: [x] Draft [ ] Done\n", None),
        ("## Story\n## Model\n| Column | Default |\n|---|---|\n| status | pending |\n", None),
        ("## Story\n## API\nStatus: 404 Not Found\n- Status: one of three words\n", None),
    ] {
        let sample = Sample::new(&[("s.md", &format!("# T\n{body}"))]);
        let read = || StoryFile::read(sample.root(), "s.md".into()).unwrap().written;
        assert_eq!(read().as_deref(), written, "{body}");
        StoryFile::set_status(sample.root(), "s.md".into(), "done").unwrap();
        assert_eq!(sample.read("s.md"), format!("# T\n\nStatus: done\n{body}"));
    }
}

#[test]
fn open_boxes_are_told_apart() {
    let text = "---\nbaseline_commit: 0123abc\n---
## Tasks / Subtasks
- [x] Build
  - [ ] Test
- [ ] Ship
  (deferred: needs a key)
  - [ ] Announce
- [ ] Tidy (deferred:)
### Review Follow-ups (AI)
- [ ] Rename
## Dev Notes
- [ ] An idea
### File List
**New:**
- `src/a b.rs` (new)
- Modified: src/c.rs
";
    let file = StoryFile::parse(text).unwrap();
    let deferred = BoxKind::Deferred("needs a key".into());
    let kinds: Vec<_> = file.open_boxes.iter().map(|open| open.kind.clone()).collect();
    assert_eq!(
        kinds,
        [BoxKind::Task, deferred.clone(), deferred, BoxKind::Task, BoxKind::ReviewFollowUp]
    );
    assert_eq!(file.baseline_commit.as_deref(), Some("0123abc"));
    assert_eq!(file.file_list, ["src/a b.rs", "src/c.rs"]);
}

#[test]
fn files_belong_to_exactly_one_story() {
    let sample =
        Sample::with_board(&["1-1-a", "1-10-b", "1-2-old: removed", "1-2-new", "2-1-c"], "");
    let project = sample.load();
    for name in ["1-1-a", "1-1-code-review", "stories/epic-1/1-10-other", "1-10-b", "1-2-old"] {
        sample.write(&format!("{IMPL}/{name}.md"), "Status: review");
    }
    sample.write("_bmad-output/planning-artifacts/2-1-c.md", "A note.");
    let count = |key| project.search.story_files(sample.root(), key).unwrap().len();
    assert_eq!(["1-1-a", "1-10-b", "1-2-new", "2-1-c"].map(count), [1, 2, 0, 0]);
    let project = sample.load();
    assert_eq!(project.stories()[1].files[0], format!("{IMPL}/1-10-b.md"));
    assert_eq!(project.stories()[1].file_status.as_deref(), Some("review"));
    assert!(project.warnings.iter().any(|it| it.message().contains("1-10-other.md")));
}

#[test]
fn damaged_markdown_hides_no_open_box() {
    for text in [
        "## Tasks\n- [x] Build\n```sh\n# build it\n- [ ] Ship\n",
        "## Tasks\n```\n- [ ] Ship\n## Dev Notes\n```sh\nmake\n```\n",
        "## Tasks\n```\n- [ ] Ship\n```\nmake\n```\n",
        "## Tasks\n<!-- to do\n- [ ] Ship\n",
        "## Tasks\n<!-- to do\n- [ ] Ship\n<!-- end -->\n",
        "```markdown\n# Story\n## Tasks\n- [ ] Ship\n```\n",
        "---\nstatus: done\n## Tasks\n- [ ] Ship\n\n---\n",
        "Tasks\n-----\n- [ ] Ship\n\nNotes\n-----\n- [ ] An idea\n",
        "**Tasks:**\n**Backend**\n- [ ] Ship\n",
        "##TÂCHES\n- [ ] Ship\n",
        "## Tasks\n- [ ] Ship\n```\n- [ ] An example\n```\n",
    ] {
        let sample = Sample::new(&[("s.md", text)]);
        let file = StoryFile::read(sample.root(), "s.md".into()).unwrap();
        assert_eq!(file.unfinished().map(|it| &it.label).collect::<Vec<_>>(), ["Ship"], "{text}");
    }
    let spec = "---\nstatus: done\n---\n```\n## Auto Run Result\nStatus: blocked\n";
    assert!(!Spec::parse(spec).unwrap().is_done());
}

#[test]
fn a_list_in_place_of_the_status_is_not_overwritten() {
    let before = "---\nstatus:\n- [ ] ask first\n---\n# T\n";
    let sample = Sample::new(&[("s.md", before)]);
    let problem = StoryFile::set_status(sample.root(), "s.md".into(), "done").unwrap_err();
    assert_eq!((problem.position().unwrap().line, sample.read("s.md").as_str()), (2, before));
}

#[test]
fn bytes_that_do_not_decode_are_named_in_each_file_and_refused_in_a_folders_name() {
    let sample = Sample::new(&[("_bmad/bmm/config.yaml", ""), ("docs/sprint-status.yaml", "")]);
    let save = |path, bytes: &[u8]| std::fs::write(sample.root().join(path), bytes).unwrap();
    save("_bmad/bmm/config.yaml", b"implementation_artifacts: docs\nuser_name: Jos\xe9\n");
    save("docs/sprint-status.yaml", b"development_status:\n  1-1-a: review\n# caf\xe9\n");
    save("docs/1-1-a.md", b"# Caf\xe9\n\nStatus: review\n");
    let load = || automator_truth::bmad::Project::load(sample.root());
    let warnings: Vec<_> = load().unwrap().warnings.iter().map(ToString::to_string).collect();
    for place in ["_bmad/bmm/config.yaml:2", "docs/sprint-status.yaml:3", "docs/1-1-a.md:1"] {
        let wanted = format!("{place}: this line holds bytes that are not UTF-8 (0xE9)");
        assert!(warnings.contains(&wanted), "{warnings:?}");
    }

    save("_bmad/bmm/config.yaml", b"implementation_artifacts: caf\xe9\n");
    let refusal = load().unwrap_err().to_string();
    assert!(refusal.contains("config.yaml:1: `implementation_artifacts` holds bytes"), "{refusal}");
}

#[test]
fn a_task_without_a_box_keeps_the_tasks_from_being_all_deferred() {
    let is_all_deferred = |more: &str| {
        let text = format!("## Tasks & Acceptance\n\n- [ ] Sign it (deferred: no key)\n{more}\n");
        automator_truth::bmad::Checklist::parse(&text).is_all_deferred()
    };
    assert!(!is_all_deferred("- `cart.py` -- add the cart -- it is the story"));
    for no_task in [
        "  - The key is in the safe",
        "\n**Acceptance Criteria:**\n- Given a cart, when it is signed, then it ships",
        "\n### Review Findings\n- A long name",
        "- Reworded or dropped, was: Sign",
    ] {
        assert!(is_all_deferred(no_task), "{no_task}");
    }
}
