//! The tasks of a run, fixed when it begins.

use std::collections::BTreeSet;

use automator_core::Item;
use automator_text::Diagnostic;
use automator_truth::tasks::{Config, Limits, Selected, Selection, TaskId, Unselected};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Deserializer, Serialize};

use super::{REVIEW, WORK};
use crate::Subject;

const VERSION: u32 = 1;

/// The tasks, limits and test commands of a run.
///
/// Store it with the run, and resume from that copy. Selecting again would trust a `.DONE` that
/// an agent wrote, and a configuration that it may have changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskList {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    tasks: Vec<Entry>,
    limits: Limits,
    checks: Vec<String>,
    #[serde(default)]
    others: Vec<Unselected>,
    #[serde(default)]
    contexts: Vec<Utf8PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub id: TaskId,
    pub folder: Utf8PathBuf,
    title: String,
    pub after: Vec<TaskId>,
    scope: Vec<String>,
    reviews: usize,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ ..=VERSION => Ok(version),
        version => Err(serde::de::Error::custom(format!(
            "task list version {version} is newer than version {VERSION}; upgrade story-automator"
        ))),
    }
}

impl TaskList {
    /// Fixes the pending tasks of `selection`, and what `config` says of them.
    pub fn new(selection: &Selection, config: &Config) -> Self {
        Self {
            version: VERSION,
            tasks: selection.pending.iter().map(Entry::new).collect(),
            limits: config.limits,
            checks: config.test_commands.iter().map(|(_, command)| command.clone()).collect(),
            others: selection.others.clone(),
            contexts: selection.contexts.clone(),
        }
    }

    /// Each task's id and folder, in the order of the run.
    pub fn folders(&self) -> impl Iterator<Item = (&TaskId, &Utf8Path)> {
        self.tasks.iter().map(|entry| (&entry.id, entry.folder.as_path()))
    }

    /// The tasks outside the run, as they were when it began.
    pub(super) fn others(&self) -> &[Unselected] {
        &self.others
    }

    pub(super) fn contexts(&self) -> &[Utf8PathBuf] {
        &self.contexts
    }

    pub(super) fn find(&self, id: &TaskId) -> Option<&Entry> {
        self.tasks.iter().find(|entry| entry.id == *id)
    }

    pub(super) fn limits(&self) -> Limits {
        self.limits
    }

    pub(super) fn checks(&self) -> &[String] {
        &self.checks
    }

    pub(super) fn entry(&self, item: &Item) -> Result<&Entry, Diagnostic> {
        let entry = self.tasks.iter().find(|entry| item.id == entry.id.as_str());
        entry.ok_or_else(|| Diagnostic::new(format!("{} is not a task of this run", item.id)))
    }

    pub(super) fn items(&self) -> Vec<Item> {
        let item = |(entry, overlaps): (&Entry, BTreeSet<usize>)| {
            let mut item = Item::new(entry.id.as_str(), &entry.title);
            item.after = entry.after.iter().map(|id| id.as_str().into()).collect();
            item.apart_from =
                overlaps.iter().map(|at| self.tasks[*at].id.as_str().into()).collect();
            // At best, one worker follows each pair of a code review and the next plan review.
            let workers = std::iter::repeat_n(WORK, 1 + entry.reviews.div_ceil(2));
            let reviewers = std::iter::repeat_n(REVIEW, entry.reviews);
            item.expected = workers.chain(reviewers).map(Into::into).collect();
            item
        };
        self.tasks.iter().zip(self.overlaps()).map(item).collect()
    }

    /// For each task, the earlier ones whose file scope may overlap its own.
    fn overlaps(&self) -> Vec<BTreeSet<usize>> {
        let tasks = self.tasks.iter().enumerate();
        let stems = tasks.flat_map(|(at, entry)| entry.scope.iter().map(move |it| (stem(it), at)));
        let mut stems: Vec<(String, usize)> = stems.collect();
        stems.sort_unstable();
        let mut overlaps = vec![BTreeSet::new(); self.tasks.len()];
        for (index, (stem, task)) in stems.iter().enumerate() {
            let within = stems[index..].iter().take_while(|(other, _)| other.starts_with(stem));
            for (_, other) in within.filter(|(_, other)| other != task) {
                overlaps[*task.max(other)].insert(*task.min(other));
            }
        }
        overlaps
    }
}

impl Entry {
    pub fn subject(&self) -> Subject {
        Subject::new(self.id.as_str(), Some(self.folder.clone()))
    }

    /// Whether its file scope names this very file.
    pub fn is_about(&self, file: &Utf8Path) -> bool {
        self.scope.iter().any(|entry| stem(entry) == stem(file.as_str()))
    }

    fn new(selected: &Selected) -> Self {
        let prompt = &selected.task.prompt;
        Self {
            id: selected.id.clone(),
            folder: selected.task.folder.clone(),
            title: prompt.name.clone(),
            after: selected.depends_on.clone(),
            scope: prompt.file_scope.clone(),
            reviews: prompt.steps.iter().map(|step| step.reviews.len()).sum(),
        }
    }
}

/// What every path in a scope entry starts with. Two entries overlap if one stem opens the other.
fn stem(entry: &str) -> String {
    let parts = entry.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let mut stem: String = parts.flat_map(|part| [part, "/"]).collect();
    stem.truncate(stem.find(['*', '?', '{']).unwrap_or(stem.len()));
    stem
}
