//! What a run's journal holds, and the sum of it.

use automator_core::{Actor, Event, Record, StepTimes};
use automator_engine::Progress;
use automator_policy::Policy;
use automator_runs::{Journal, RunFolder};
use automator_secrets::Secrets;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::record::secrets::{learn_controls, learn_settings};
use crate::record::work::Work;
use crate::settings::controls::Controls;
use crate::settings::delivery::Delivery;
use crate::settings::layers::{Layer, Stack};

/// One line of the journal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Always first, so a journal holds all of a run's beginning or none of it.
    Began { setup: Setup, work: Work, controls: Controls },
    /// An edit, or what a resume found in the state document.
    Changed { work: Work, controls: Controls },
    /// Another snapshot rules from here on.
    Reloaded { setup: Setup },
    /// A layer of flags, over the snapshot and the earlier layers.
    Flags(Layer),
    /// The items that were added to the backlog since the run began, and are not in it.
    Added(Vec<String>),
    /// The branch is pushed, and the pull request at this address shows the run as it is now.
    Published(String),
    #[serde(untagged)]
    Engine(automator_engine::Entry),
}

impl Entry {
    /// Has `secrets` learn those in the settings that this entry holds.
    pub fn teach(&self, secrets: &mut Secrets) {
        match self {
            Self::Began { setup, controls, .. } => {
                learn_settings(secrets, &json!(setup.whole_policy));
                learn_controls(secrets, controls);
            }
            Self::Reloaded { setup } => learn_settings(secrets, &json!(setup.whole_policy)),
            Self::Changed { controls, .. } => learn_controls(secrets, controls),
            Self::Flags(layer) => learn_settings(secrets, &json!(layer)),
            Self::Added(_) | Self::Published(_) | Self::Engine(_) => {}
        }
    }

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

/// What never changes in a run, but for a reload of its policy. With it, a deleted state document can be rebuilt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// Relative to the project's root, or absolute for a run whose records are private.
    pub document: Utf8PathBuf,
    pub created_at: Timestamp,
    pub label: String,
    pub title: String,
    /// The snapshot's file and hash. A legacy run has none.
    pub snapshot: Option<(String, String)>,
    /// The snapshot's policy with its secrets, if the file has `[secret]` in their place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_policy: Option<Box<Policy>>,
    /// What the project's earlier runs had measured when this one began.
    #[serde(default, skip_serializing_if = "StepTimes::is_empty")]
    pub earlier_times: StepTimes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// All that the backlog held, if the kind can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backlog: Option<Vec<String>>,
}

/// A run, as far as its journal goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunState {
    pub progress: Progress,
    pub setup: Setup,
    /// The snapshots that a reload has replaced; `None` where the run had none.
    pub earlier_snapshots: Vec<Option<(String, String)>>,
    /// `None` until the run has begun.
    pub work: Option<Work>,
    pub controls: Controls,
    pub flags: Stack,
    pub launches_without_cost: usize,
    /// How many events there have been.
    pub position: u64,
    /// The secrets in its settings, also in those that an edit has since replaced.
    pub secrets_in_settings: Secrets,
    /// See [`Entry::Added`].
    pub added: Vec<String>,
    /// The address of its pull request, and the position up to which that shows it.
    pub pull_request: Option<(String, u64)>,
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
        entry.teach(&mut self.secrets_in_settings);
        match entry {
            Entry::Began { setup, work, controls } => {
                (self.setup, self.work, self.controls) =
                    (setup.clone(), Some(work.clone()), controls.clone());
            }

            Entry::Changed { work, controls } => {
                (self.work, self.controls) = (Some(work.clone()), controls.clone());
            }
            Entry::Reloaded { setup } => {
                self.earlier_snapshots
                    .push(std::mem::replace(&mut self.setup, setup.clone()).snapshot);
            }
            Entry::Flags(layer) => self.flags.push(layer.clone()),
            Entry::Added(items) => self.added.clone_from(items),
            Entry::Published(url) => self.pull_request = Some((url.clone(), self.position)),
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
