//! A task as `task status` and `task list` show it.

use std::collections::{BTreeMap, HashSet};

use automator_text::Diagnostic;
use camino::Utf8PathBuf;
use serde::Serialize;

use super::outline::words;
use super::{Field, Review, Size, StatusFile, Step, StepState, Task, TaskId, Verdict};

/// Everything that a task's files say, ready to print or serialise.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// Its id.
    pub id: Option<TaskId>,
    /// Its name.
    pub name: String,
    /// Its folder, relative to the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub folder: Utf8PathBuf,
    /// Its size.
    pub size: Size,
    /// The prompt's review level.
    pub review_level: u32,
    /// The tasks that must be done first.
    pub dependencies: Vec<String>,
    /// The paths that it expects to change.
    pub file_scope: Vec<String>,
    /// Whether `.DONE` exists.
    pub done: bool,
    /// The header's Current Step, as written.
    pub current_step: Option<String>,
    /// The header's Status, as written.
    pub status: Option<String>,
    /// The header's Iteration.
    pub iteration: u32,
    /// The header's Review Counter.
    pub review_counter: u32,
    /// The steps of `STATUS.md`, or the prompt's while there is no such file.
    pub steps: Vec<StepSummary>,
    /// The reviews, oldest first.
    pub reviews: Vec<Review>,
    /// The lines under Blockers.
    pub blockers: Vec<String>,
    /// Where `PROMPT.md`, `STATUS.md`, the reviews and `.DONE` contradict each other.
    pub disagreements: Vec<String>,
    /// What would stop the task from running.
    pub errors: Vec<String>,
    /// What may not be read as it was meant.
    pub warnings: Vec<String>,
}

impl Summary {
    /// `done`, `cannot run`, `blocked`, `begun` or `pending`.
    pub fn state(&self) -> &'static str {
        match () {
            () if self.done => "done",
            () if !self.errors.is_empty() => "cannot run",
            () if !self.blockers.is_empty() => "blocked",
            () if self.iteration > 0 || self.steps.iter().any(|step| step.checked > 0) => "begun",
            () => "pending",
        }
    }
}

/// One step of a [`Summary`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StepSummary {
    /// Its number.
    pub number: u32,
    /// Its title.
    pub title: String,
    /// What its status line means.
    pub status: StepState,
    /// How many boxes are ticked.
    pub checked: usize,
    /// How many it has.
    pub total: usize,
    /// Whether its status line or its boxes finish it.
    pub finished: bool,
}

impl From<&Step> for StepSummary {
    fn from(step: &Step) -> Self {
        Self {
            number: step.number,
            title: step.title.clone(),
            status: step.state,
            checked: step.checked(),
            total: step.total(),
            finished: step.is_finished(),
        }
    }
}

impl Task {
    /// Sums the task up.
    pub fn summary(&self) -> Summary {
        let status = self.status.as_ref();
        let field = |field| status.and_then(|status| status.field(field)).map(str::to_owned);
        let number = |field| status.map_or(0, |status| status.number(field));
        let shown = |found: Vec<Diagnostic>| found.iter().map(|it| format!("{it:#}")).collect();
        Summary {
            id: self.prompt.id.clone(),
            name: self.prompt.name.clone(),
            folder: self.folder.clone(),
            size: self.prompt.size,
            review_level: self.prompt.review_level,
            dependencies: self.prompt.dependencies.iter().map(ToString::to_string).collect(),
            file_scope: self.prompt.file_scope.clone(),
            done: self.done,
            current_step: field(Field::CurrentStep),
            status: field(Field::Status),
            iteration: number(Field::Iteration),
            review_counter: number(Field::ReviewCounter),
            steps: self.step_summaries(),
            reviews: self.reviews.clone(),
            blockers: status.map(StatusFile::blockers).unwrap_or_default(),
            disagreements: self.disagreements(),
            errors: shown(self.errors()),
            warnings: shown(self.warnings()),
        }
    }

    fn step_summaries(&self) -> Vec<StepSummary> {
        let summaries = |status: &StatusFile| status.steps().iter().map(Into::into).collect();
        match &self.status {
            Some(status) => summaries(status),
            None => summaries(&StatusFile::generate(&self.prompt, jiff::Timestamp::UNIX_EPOCH)),
        }
    }

    /// Where the task's files contradict each other, one sentence each.
    pub(super) fn disagreements(&self) -> Vec<String> {
        let mut found = Vec::new();
        if let Some(status) = &self.status {
            self.compare_steps(status, &mut found);
            self.compare_header(status, &mut found);
        }
        if self.done {
            let latest: BTreeMap<_, _> =
                self.reviews.iter().map(|it| ((it.step, it.kind.as_str()), it)).collect();
            let open = latest.values().filter(|review| review.verdict != Verdict::Approve);
            found.extend(open.map(|review| {
                format!(".DONE exists, but {} says {}", review.file(), review.verdict.as_str())
            }));
        }
        found
    }

    fn compare_steps(&self, status: &StatusFile, found: &mut Vec<String>) {
        for number in self.prompt.steps.iter().map(|step| step.number) {
            let Some(step) = status.step(number) else {
                found.push(format!("step {number} of PROMPT.md is not in STATUS.md"));
                continue;
            };
            let ticks = format!("{} of {} boxes ticked", step.checked(), step.total());
            if self.done && !step.is_finished() {
                found.push(format!(".DONE exists, but step {number} is unfinished, with {ticks}"));
            } else if step.is_finished() && step.checked() < step.total() {
                found.push(format!("step {number} is marked complete, with {ticks}"));
            }
        }
        let defined: HashSet<u32> = self.prompt.steps.iter().map(|step| step.number).collect();
        let extra =
            status.steps().iter().map(|step| step.number).filter(|it| !defined.contains(it));
        found.extend(extra.map(|number| format!("step {number} of STATUS.md is not in PROMPT.md")));
    }

    fn compare_header(&self, status: &StatusFile, found: &mut Vec<String>) {
        let written = status.field(Field::Status).unwrap_or_default();
        let says_complete = written.starts_with('✅')
            || words(written)
                .first()
                .is_some_and(|word| word.starts_with("complete") || word == "done");
        let is_finished = |number| status.step(number).is_some_and(Step::is_finished);
        let steps = &self.prompt.steps;
        if self.done && !says_complete {
            found.push(format!(".DONE exists, but the status in STATUS.md is `{written}`"));
        } else if !self.done && says_complete {
            found.push(format!("the status in STATUS.md is `{written}`, but there is no .DONE"));
        } else if !self.done && !steps.is_empty() && steps.iter().all(|it| is_finished(it.number)) {
            found.push("every step is finished, but there is no .DONE".to_owned());
        }
        let (level, copy) = (self.prompt.review_level, status.number(Field::ReviewLevel));
        if status.field(Field::ReviewLevel).is_some() && level != copy {
            found.push(format!("the review level is {level} in PROMPT.md and {copy} in STATUS.md"));
        }
        let (counter, last) = (status.number(Field::ReviewCounter), self.last_review_number());
        if counter < last {
            found.push(format!("the review counter is {counter}, but review {last} exists"));
        }
    }
}
