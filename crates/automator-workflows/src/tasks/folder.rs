//! An open task's folder, and what the runner writes in its `STATUS.md`.

use automator_text::Diagnostic;
use automator_truth::tasks::{
    DONE_FILE, Field, PROMPT_FILE, Prompt, Review, StatusFile, StepState, Task,
};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::list::Entry;
use super::outputs::{self, Outputs};
use super::schedule::{Ledger, State};
use crate::file_copy::FileCopy;
use crate::{Result, Site};

const IN_PROGRESS: &str = "🟡 In Progress";
const COMPLETE: &str = "Task complete";
const REOPENED: &str = "Task reopened";
const INCOMPLETE: &str = "Task incomplete";

/// The task's files when it opened.
#[derive(Serialize, Deserialize)]
pub(super) struct Notes {
    /// A worker can write `PROMPT.md`, so its steps and reviews are taken from this copy.
    prompt: String,
    /// Empty if there was none.
    pub status: String,
    /// What else the folder held. An older run did not note it.
    #[serde(default)]
    pub outputs: Option<Outputs>,
}

impl Notes {
    pub fn take(root: &Utf8Path, task: &Task) -> Result<Self> {
        let prompt = FileCopy::read(root, &task.folder.join(PROMPT_FILE))?.text();
        let status = task.status.as_ref().map_or("", |status| status.text().as_str());
        Ok(Self {
            prompt,
            status: status.to_owned(),
            outputs: Some(outputs::read(root, &task.folder)),
        })
    }
}

pub(super) struct Folder<'a> {
    pub entry: &'a Entry,
    /// The folder's absolute path in the item's tree.
    pub place: Utf8PathBuf,
    pub prompt: Prompt,
    pub notes: Notes,
}

impl<'a> Folder<'a> {
    pub fn new(root: &Utf8Path, entry: &'a Entry, notes: Notes) -> Self {
        let prompt = Prompt::parse(&notes.prompt, entry.folder.file_name().unwrap_or_default());
        Self { entry, place: root.join(&entry.folder), prompt, notes }
    }

    pub fn read(&self) -> Result<State<'_>> {
        let status = StatusFile::load(&self.place)?.unwrap_or_else(|| StatusFile::parse(""));
        Ok(State { steps: &self.prompt.steps, status, reviews: Review::read_all(&self.place)? })
    }

    /// Edits `STATUS.md`, which then exists and has every step.
    pub fn edit(
        &self,
        now: Timestamp,
        mut edit: impl FnMut(&mut StatusFile) -> std::result::Result<(), Diagnostic>,
    ) -> Result<()> {
        let missing = || StatusFile::generate(&self.prompt, now);
        StatusFile::update(&self.place, missing, |status| {
            self.prompt.steps.iter().for_each(|step| status.add_step(step));
            edit(status)
        })?;
        Ok(())
    }

    /// Marks as complete each step that is finished and owes no review.
    pub fn mark_passed_steps(
        &self,
        state: &State<'_>,
        ledger: &Ledger,
        now: Timestamp,
    ) -> Result<()> {
        let passed = state.steps.iter().filter(|step| !state.owes_any(step, ledger));
        let passed = passed.map(|step| step.number).filter(|number| state.is_finished(*number));
        self.edit(now, |status| {
            passed.clone().try_for_each(|number| status.set_state(number, StepState::Complete))
        })
    }

    pub fn complete(&self, now: Timestamp) -> Result<()> {
        self.edit(now, |status| {
            for step in &self.prompt.steps {
                status.set_state(step.number, StepState::Complete)?;
            }
            status.lift_blocker();
            set_status(status, "✅ Complete", now);
            if status.last_event().as_deref() != Some(COMPLETE) {
                status.log(now, COMPLETE, "The steps, reviews and checks hold");
            }
            Ok(())
        })?;
        // Last, because every reader trusts it above the rest.
        Ok(Task::mark_done(&self.place, &self.entry.id, now)?)
    }

    /// Takes back the ticks whose work has left the tree.
    pub fn set_aside(&self, reason: &str, now: Timestamp) -> Result<()> {
        automator_fs::remove_if_present(&self.place.join(DONE_FILE))?;
        let baseline = StatusFile::parse(self.notes.status.as_str());
        self.edit(now, |status| {
            status.set_aside(&baseline, reason, now);
            Ok(())
        })
    }

    /// Gives the last step a box for the `change`. Without one, the task's code is gone, and all its
    /// steps are open again. Either way the approvals of those steps no longer count.
    pub fn reopen(&self, change: Option<&str>, now: Timestamp) -> Result<()> {
        automator_fs::remove_if_present(&self.place.join(DONE_FILE))?;
        self.edit(now, |status| {
            match change.zip(self.prompt.steps.last()) {
                Some((change, step)) => {
                    status.add_box(step.number, &format!("Change asked for: {change}"))?;
                    status.set_state(step.number, StepState::InProgress)?;
                }
                None => status.untick_all(),
            }
            set_status(status, IN_PROGRESS, now);
            if status.last_event().as_deref() != Some(REOPENED) {
                status.log(now, REOPENED, change.unwrap_or("Its code was taken out"));
            }
            Ok(())
        })
    }

    pub fn retract(&self, now: Timestamp) -> Result<()> {
        automator_fs::remove_if_present(&self.place.join(DONE_FILE))?;
        self.edit(now, |status| {
            set_status(status, IN_PROGRESS, now);
            if status.last_event().as_deref() == Some(COMPLETE) {
                status.log(now, INCOMPLETE, "A check or the commit failed");
            }
            Ok(())
        })
    }
}

/// Says that the task is under way, at this step.
pub(super) fn begin(status: &mut StatusFile, step: u32, now: Timestamp) {
    let under_way = ["Task started", "Task retried", INCOMPLETE];
    if !status.last_event().is_some_and(|event| under_way.contains(&event.as_str())) {
        status.log(now, "Task started", "Run by story-automator");
    }
    status.lift_blocker();
    let title = status.step(step).map(|step| step.title.clone()).unwrap_or_default();
    status.set_field(Field::CurrentStep, &format!("Step {step}: {title}"));
    mark_under_way(status, now);
}

/// Also takes back a worker's word that the task is complete.
pub(super) fn mark_under_way(status: &mut StatusFile, now: Timestamp) {
    set_status(status, IN_PROGRESS, now);
}

fn set_status(status: &mut StatusFile, text: &str, now: Timestamp) {
    status.set_field(Field::Status, text);
    status.set_field(Field::LastUpdated, &now.strftime("%Y-%m-%d").to_string());
}

/// A log row that names its attempt, which is how a repeated call knows that it was written.
pub(super) struct AttemptRow<'a> {
    /// The start of the row's action.
    pub kind: &'a str,
    pub key: &'a str,
}

impl AttemptRow<'_> {
    /// Adds the row unless it is there, and says whether it did.
    pub fn add(
        &self,
        status: &mut StatusFile,
        now: Timestamp,
        action: &str,
        outcome: &str,
    ) -> bool {
        let tag = format!("(attempt {})", self.key);
        let is_there = status.log_rows().iter().any(|row| {
            matches!(&row[..], [_, action, outcome] if action.starts_with(self.kind) && outcome.ends_with(&tag))
        });
        if !is_there {
            status.log(now, action, &format!("{outcome} {tag}"));
        }
        !is_there
    }
}

/// What the task has written in its folder, if git ignores the folder and so shows none of it.
pub(super) fn unseen_by_git(folder: &Folder<'_>, site: &Site<'_>) -> Result<Outputs> {
    let Some(before) = &folder.notes.outputs else { return Ok(Outputs::new()) };
    let mut now = outputs::read(site.tree.root(), &folder.entry.folder);
    now.retain(|path, print| before.get(path) != Some(print));
    if now.is_empty() || site.tree.is_ignored(&folder.entry.folder.join(PROMPT_FILE))? {
        return Ok(now);
    }
    Ok(Outputs::new())
}
