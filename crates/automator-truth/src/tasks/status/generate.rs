//! The first `STATUS.md` of a task, in Taskplane's layout.

use jiff::Timestamp;

use super::history::NO_BLOCKERS;
use super::{History, StatusFile, StepState, without_labels};
use crate::tasks::{Prompt, PromptStep, TaskId};

impl StatusFile {
    /// Makes the file for a task that has none, with every box open.
    pub fn generate(prompt: &Prompt, now: Timestamp) -> Self {
        let date = now.strftime("%Y-%m-%d");
        let header = format!(
            "# {id}: {name} — Status\n\n\
             **Current Step:** Not Started\n\
             **Status:** 🔵 Ready for Execution\n\
             **Last Updated:** {date}\n\
             **Review Level:** {level}\n\
             **Review Counter:** 0\n\
             **Iteration:** 0\n\
             **Size:** {size}\n",
            id = prompt.id.as_ref().map_or("Task", TaskId::as_str),
            name = prompt.name.replace("**", ""),
            level = prompt.review_level,
            size = prompt.size.as_str(),
        );
        let staged = format!("| {date} | Task staged | STATUS.md generated from PROMPT.md |\n");
        let mut blocks = vec![header];
        blocks.extend(prompt.steps.iter().map(step_section));
        blocks.extend([
            History::Reviews.section(),
            History::Discoveries.section(),
            History::ExecutionLog.section() + &staged,
            format!("## Blockers\n\n{NO_BLOCKERS}\n"),
            "## Notes\n\n*Reserved for execution notes*\n".to_owned(),
        ]);
        Self::parse(blocks.join("\n---\n\n"))
    }
}

pub(super) fn step_section(step: &PromptStep) -> String {
    // Taskplane does not see a step that has no title.
    let title = if step.title.is_empty() { "Untitled".into() } else { without_labels(&step.title) };
    let boxes = step.boxes.iter().map(|label| format!("- [ ] {}\n", without_labels(label)));
    let (number, state) = (step.number, StepState::NotStarted.written());
    format!("### Step {number}: {title}\n**Status:** {state}\n\n{}", boxes.collect::<String>())
}
