//! What a run's journal holds, and the sum of it.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{Actor, Event, ItemId, Outcome, Record, Run};
use automator_git::{CommitId, Fingerprints};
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
    Began {
        setup: Setup,
        work: Work,
        controls: Controls,
    },
    Record(Record),
    /// An edit, or what a resume found in the state document.
    Changed {
        work: Work,
        controls: Controls,
    },
    /// A layer of flags, over the snapshot and the earlier layers.
    Flags(Layer),
    /// The changes in the tree are this item's.
    Adopting(ItemId),
    Stopped(CleanStop),
    /// What people did since has been taken in.
    Reconciled,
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

/// The tree as a run left it, so that a resume can tell what people did meanwhile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CleanStop {
    pub head: Option<CommitId>,
    pub branch: Option<String>,
    pub dirty: Fingerprints,
    /// What the item in the user's tree had changed.
    pub touched: Vec<Utf8PathBuf>,
    pub positions: BTreeMap<ItemId, String>,
}

/// A run, as far as its journal goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunState {
    pub run: Run,
    pub setup: Setup,
    /// `None` until the run has begun.
    pub work: Option<Work>,
    pub controls: Controls,
    pub flags: Stack,
    pub adopting: Option<ItemId>,
    pub clean_stop: Option<CleanStop>,
    /// Items whose last attempt paused the run, so that the user has seen why.
    pub halted: BTreeSet<ItemId>,
    /// Items that could not be set aside, which the user has been told.
    pub stuck: BTreeSet<ItemId>,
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
        Journal::read(&folder.journal(), |entry| match entry {
            Entry::Record(_) if skip > 0 => skip -= 1,
            Entry::Record(record) => records.push(record),
            _ => {}
        })?;
        Ok(records)
    }

    pub fn apply(&mut self, entry: &Entry) {
        match entry {
            Entry::Began { setup, work, controls } => {
                (self.setup, self.work, self.controls) =
                    (setup.clone(), Some(work.clone()), controls.clone());
            }
            Entry::Record(record) => self.apply_record(record),
            Entry::Changed { work, controls } => {
                (self.work, self.controls) = (Some(work.clone()), controls.clone());
            }
            Entry::Flags(layer) => self.flags.push(layer.clone()),
            Entry::Adopting(item) => self.adopting = Some(item.clone()),
            Entry::Stopped(stop) => self.clean_stop = Some(stop.clone()),
            Entry::Reconciled => self.clean_stop = None,
        }
    }

    fn apply_record(&mut self, record: &Record) {
        if let Event::AttemptEnded { item, usage, .. } = &record.event {
            let was_an_agent = self
                .run
                .item(item)
                .and_then(|state| state.current())
                .is_some_and(|current| current.step.actor == Actor::Agent);
            self.launches_without_cost += usize::from(was_an_agent && usage.cost_usd.is_none());
        }
        self.run.apply(record);
        self.position += 1;
        match &record.event {
            Event::ItemOpened { item, .. } | Event::ItemSkipped { item, .. } => {
                drop(self.adopting.take_if(|adopting| adopting == item))
            }
            Event::AttemptEnded { item, outcome: Outcome::Halted { .. }, .. } => {
                self.halted.insert(item.clone());
            }
            Event::SetAsideFailed { item, .. } => drop(self.stuck.insert(item.clone())),
            Event::SetAsideStarted { item, .. } => drop(self.stuck.remove(item)),
            Event::AttemptStarted { item, .. } => drop(self.halted.remove(item)),
            _ => {}
        }
    }
}
