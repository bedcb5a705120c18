//! No task file makes a reader panic, and an edit reads back.

use automator_testkit::fuzz;
use automator_text::Text;

use super::{NOW, ticks};
use crate::tasks::{Field, Prompt, StatusFile, StepState, Verdict};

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
