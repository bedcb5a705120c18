//! No task or flow file makes a reader panic, and an edit reads back.
#![allow(clippy::unwrap_used)]

use automator_testkit::{changed_span, fuzz};
use automator_text::Text;
use automator_truth::flows::{NewFlow, Parameters, StepFile, Store, resolve};
use automator_truth::tasks::{Field, Prompt, StatusFile, StepState, Verdict};
use camino::Utf8Path;
use jiff::Timestamp;

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
const PROMPT: &str = "# Task: PAY-14 - Refunds
**Size:** M
## Review Level: 2 (Plan and Code)
## Dependencies
- **Task:** PAY-13 (cards), core/AB-1
## File Scope
- `src/refunds/*`
## Steps
### Step 0: Look
- [ ] Read
### Step 1: Round
> Plan-review checkpoint
- [ ] Half up
  - [ ] a | b
## Completion Criteria
- [ ] Tests pass
### Verdict: **APPROVE**
";

fn ticks(status: &StatusFile) -> Vec<(usize, usize)> {
    status.steps().iter().map(|step| (step.checked(), step.total())).collect()
}

fn saved(status: &StatusFile) -> StatusFile {
    StatusFile::parse(Text::decode(&status.text().encode()))
}

#[test]
fn a_prompt_gives_a_status_file_with_its_steps() {
    fuzz(&[PROMPT], |bytes| {
        let text = Text::decode(bytes);
        let prompt = Prompt::parse(text.as_str(), "PAY-14-refunds");
        _ = Verdict::read(text.as_str());
        let status = saved(&StatusFile::generate(&prompt, NOW));
        if prompt.errors.is_empty() {
            assert_eq!((status.steps().len(), status.damage()), (prompt.steps.len(), None));
            assert!(status.steps().iter().all(|step| !step.is_finished()));
        }
    });
}

#[test]
fn edits_of_a_status_file_read_back() {
    let baseline = StatusFile::generate(&Prompt::parse(PROMPT, ""), NOW);
    fuzz(&[baseline.text().as_str()], |bytes| {
        let mut status = StatusFile::parse(Text::decode(bytes));
        _ = (status.warnings(), status.blockers(), status.last_event());
        if status.damage().is_some() {
            return;
        }
        if status.set_box(1, "Half up", true).is_ok() {
            assert!(changed_span(bytes, &status.text().encode()).len() <= 1);
        }
        let before = ticks(&status);
        let is_set = status.set_state(1, StepState::Complete).is_ok();
        status.set_field(Field::Status, "Going");
        status.log(NOW, "Task started", "a | b");
        let mut status = saved(&status);
        let shown = status.text().as_str();
        assert_eq!(
            (ticks(&status), status.field(Field::Status)),
            (before, Some("Going")),
            "{shown}"
        );
        assert!(!is_set || status.step(1).unwrap().state == StepState::Complete, "{shown}");
        status.set_aside(&baseline, "why", NOW);
        status.bring_back(NOW);
    });
}

#[test]
fn a_flow_is_mended_and_keeps_its_steps() {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let store = Store::new(root.join("project"), root.join("home"));
    let flow = NewFlow::new("ship", ["/deploy {{env}} --to 'a b'", "/spec new {{input}}"]);
    let created = store.create(&flow, "2030-01-02T03:04:05Z").unwrap();
    let (location, parameters) = (created.location(), Parameters::default());
    let files = [location.flow_file(), location.step_file(1)];
    let samples = files.clone().map(|file| std::fs::read_to_string(file).unwrap());
    fuzz(&[&samples[0], &samples[1]], |bytes| {
        files.iter().for_each(|file| std::fs::write(file, bytes).unwrap());
        let Ok(before) = store.find("ship", None) else { return };
        _ = before.contents().map(|contents| contents.notes());
        for step in before.steps() {
            _ = resolve(&step.command, &parameters, &["--to".into(), "c".into()]);
        }
        _ = StepFile::read(&files[1]).unwrap().fill(&created.steps()[0], "/go", &parameters, "");
        if location.add_missing_parts().and_then(|()| location.mark_complete()).is_ok() {
            let after = store.find("ship", None).unwrap();
            assert_eq!((after.steps(), after.is_complete()), (before.steps(), true));
        }
    });
}
