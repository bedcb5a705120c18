//! What a run's journal holds, and the sum of it.

use automator_core::{Actor, Event, Record};
use automator_engine::Progress;
use automator_runs::{Journal, RunFolder};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::record::work::Work;
use crate::settings::controls::Controls;
use crate::settings::layers::{Layer, Stack};

/// One line of the journal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Always first, so a journal holds all of a run's beginning or none of it.
    Began { setup: Setup, work: Work, controls: Controls },
    /// An edit, or what a resume found in the state document.
    Changed { work: Work, controls: Controls },
    /// A layer of flags, over the snapshot and the earlier layers.
    Flags(Layer),
    #[serde(untagged)]
    Engine(automator_engine::Entry),
}

impl Entry {
    pub fn into_record(self) -> Option<Record> {
        match self {
            Self::Engine(automator_engine::Entry::Record(record)) => Some(record),
            _ => None,
        }
    }
}

impl From<automator_engine::Entry> for Entry {
    fn from(entry: automator_engine::Entry) -> Self {
        Self::Engine(entry)
    }
}

/// What never changes in a run. With it, a deleted state document can be rebuilt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// Relative to the project's root, or absolute for a run whose records are private.
    pub document: Utf8PathBuf,
    pub created_at: Timestamp,
    pub label: String,
    pub title: String,
    /// The snapshot's file and hash. A legacy run has none.
    pub snapshot: Option<(String, String)>,
}

/// A run, as far as its journal goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunState {
    pub progress: Progress,
    pub setup: Setup,
    /// `None` until the run has begun.
    pub work: Option<Work>,
    pub controls: Controls,
    pub flags: Stack,
    pub launches_without_cost: usize,
    /// How many events there have been.
    pub position: u64,
}

impl RunState {
    /// Replays a journal without owning it. `None` if the run never began.
    pub fn read(folder: &RunFolder) -> Result<Option<Self>> {
        let mut run_state = Self::default();
        Journal::read(&folder.journal(), |entry: Entry| run_state.apply(&entry))?;
        Ok(run_state.work.is_some().then_some(run_state))
    }

    pub fn work(&self) -> Result<&Work> {
        self.work.as_ref().ok_or_else(|| Error::failed("the run has not begun"))
    }

    /// The events after the first `skip`.
    pub fn history(folder: &RunFolder, mut skip: u64) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        Journal::read(&folder.journal(), |entry: Entry| match entry.into_record() {
            Some(_) if skip > 0 => skip -= 1,
            record => records.extend(record),
        })?;
        Ok(records)
    }

    pub fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Began { setup, work, controls } => {
                (self.setup, self.work, self.controls) =
                    (setup.clone(), Some(work.clone()), controls.clone());
            }

            Entry::Changed { work, controls } => {
                (self.work, self.controls) = (Some(work.clone()), controls.clone());
            }
            Entry::Flags(layer) => self.flags.push(layer.clone()),
            Entry::Engine(entry) => {
                if let automator_engine::Entry::Record(record) = entry {
                    self.count(record);
                }
                self.progress.apply(entry);
            }
        }
    }

    fn count(&mut self, record: &Record) {
        self.position += 1;
        if let Event::AttemptEnded { item, usage, .. } = &record.event {
            let current = self.progress.run.item(item).and_then(|state| state.current());
            let was_an_agent = current.is_some_and(|current| current.step.actor == Actor::Agent);
            self.launches_without_cost += usize::from(was_an_agent && usage.cost_usd.is_none());
        }
    }
}
