//! No input makes a reader panic, and an edit reads back and changes only its status.

use automator_testkit::{changed_span, fuzz};
use automator_text::Text;
use automator_text::markdown::frontmatter;
use automator_truth::bmad::{
    Board, ComplexityRules, GraphOptions, Project, Selection, Spec, SpecFolder, StoryFile,
};

use super::{BOARD, EPICS, Sample};

const ROWS: &str = "story_location: \"{project-root}/stories\"
development_status:
  epic-1: in-progress # why
  1-1-cart: 'review'
  \"1-2a-pay\": backlog
  epic-1-retrospective: optional
  2-1-ship:
    status: drafted
action_items:
  - status: open
";
const PLAN: &str = "## Epic 1: Shop
### Story 1.1: Cart
**Acceptance Criteria:**
```gherkin
Given a cart
```
**Story 1.2a (Extra): Pay**
Depends on: Story 1.1 (the cart), 1-1-cart to 1.2.
## Epic 2: Ship
Prerequisites: Epics 1-2
#### 2.1: Ship
Dependencies:
- None
";
const STORY: &str = "---
baseline_commit: 0123abc
---
# Story 1.1: Cart

**Epic:** 1 | **Status:** ✅ In Progress (today)

## Tasks / Subtasks
- [x] Build
  - [ ] Test (deferred: later)
```sh
# a comment
```
- [ ] Ship
### File List
- `src/a.rs`
";
const SPEC: &str = "---
status: 'blocked' # why
deferred:
  - summary: Tidy
---
## Auto Run Result
Status: blocked
Blocking condition: intent gap
";
const YAML: &str =
    "output_folder: _bmad-output\nplanning_artifacts: '{output_folder}/planning-artifacts'\n";
const TOML: &str = "[core]\nproject_name = \"shop\"\n[modules.bmm]\nplanning_artifacts = 'plans'\n";
const LIST: &str = "- id: \"1\"\n  title: Parse\n  spec_checkpoint: true\n- {id: 2-a}\n";
const RULES: &str = r#"{"version": "2.0", "rules": [{"pattern": "\\bpay(s)?\\Z", "score": 2}]}"#;

fn write(sample: &Sample, path: &str, bytes: &[u8]) {
    std::fs::write(sample.root().join(path), bytes).unwrap();
}

#[test]
fn a_row_is_set_and_the_others_stay() {
    fuzz(&[ROWS], |bytes| {
        let mut text = Text::decode(bytes);
        let Ok(before) = Board::parse(BOARD.into(), text.as_str()) else { return };
        let key = &before.stories()[bytes.len() % before.stories().len()].key;
        if Board::set_status_in(&mut text, key, "done").is_err() {
            return assert_eq!(text.encode(), bytes);
        }
        let after = Board::parse(BOARD.into(), Text::decode(&text.encode()).as_str()).unwrap();
        assert_eq!(after.story(key).unwrap().written, "done", "{key}");
        let others = |board: &Board| {
            board.stories().iter().filter(|row| row.key != *key).cloned().collect::<Vec<_>>()
        };
        assert_eq!(others(&after), others(&before), "{key}");
    });
}

#[test]
fn a_status_is_set_and_the_boxes_stay() {
    let sample = Sample::new(&[]);
    fuzz(&[STORY, SPEC], |bytes| {
        write(&sample, "s.md", bytes);
        let (root, path) = (sample.root(), "s.md".into());
        let Ok(before) = StoryFile::read(root, path) else { return };
        let is_set = StoryFile::set_status(root, path, "done").is_ok();
        let (saved, after) =
            (std::fs::read(root.join(path)).unwrap(), StoryFile::read(root, path).unwrap());
        assert!(if is_set { after.written.as_deref() == Some("done") } else { saved == bytes });
        assert_eq!(after.unfinished().count(), before.unfinished().count());
        // A value in the frontmatter is replaced whole, with any bracket in it.
        let text = Text::decode(bytes);
        let header = frontmatter(text.as_str()).map_or("", |found| &text.as_str()[found.yaml]);
        if !header.to_lowercase().contains("status") {
            assert!(!bytes[changed_span(bytes, &saved)].contains(&b'['));
        }
        if Spec::set_status(root, path, "draft").is_ok() {
            assert_eq!(Spec::read(root, path).unwrap().status.as_deref(), Some("draft"));
        }
    });
}

#[test]
fn a_project_is_planned_or_refused_with_a_next_step() {
    let files = [
        (BOARD, ROWS),
        (EPICS, PLAN),
        ("_bmad/core/config.yaml", YAML),
        ("_bmad/config.toml", TOML),
        ("spec/stories.yaml", LIST),
        ("rules.json", RULES),
    ];
    let sample = Sample::new(&files);
    let plan = || {
        let project = Project::load(sample.root())?;
        let stories = project.select(&Selection::default())?.stories;
        let graph = project.graph(&stories, &GraphOptions::default())?;
        assert!(stories.iter().all(|story| !graph.depends_on[&story.item].contains(&story.item)));
        stories.iter().for_each(|it| _ = ComplexityRules::default().score_story(&project, it));
        Ok(project.epics.stories.len())
    };
    assert_eq!(plan(), Ok(3));
    for (path, content) in files {
        fuzz(&[content], |bytes| {
            write(&sample, path, bytes);
            let problem = match path {
                "rules.json" => ComplexityRules::read(sample.root(), path.into()).err(),
                "spec/stories.yaml" => SpecFolder::load(sample.root(), "spec".into()).err(),
                _ => plan().err(),
            };
            assert!(problem.is_none_or(|problem| problem.hint().is_some()));
        });
        sample.write(path, content);
    }
}
