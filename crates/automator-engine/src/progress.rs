//! What the engine writes in a run's journal, and the sum of it. With git's refs, this is all that
//! a resume needs.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{
    AgentName, AttemptId, Event, ItemId, ItemState, Outcome, Phase, Record, Run, StepName,
};
use automator_git::{CommitId, Fingerprint, Fingerprints};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::item_record::{CopyRecord, ItemEntry, ItemRecord};

/// One line of the journal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "a field means the same in every variant")]
pub enum Entry {
    /// An event, which listeners hear too.
    Record(Record),
    /// From here on, no loose file of format 1 counts: the run began later, or has been upgraded.
    Format2,
    /// The changes in the user's checkout are this item's, so it works there.
    Adopting(ItemId),
    /// The item goes on from work that an earlier run saved.
    Inheriting { item: ItemId, saved_ref: String },
    /// This run works in the user's checkout as long as it has one lane.
    StaysInPlace,
    /// An item's tree is saved.
    Checkpointed { item: ItemId, checkpoint: Checkpoint },
    /// The checks passed on the code with this digest.
    Checked { item: ItemId, digest: String },
    /// Other items may start on this state of the item's work.
    Offered { item: ItemId, offer: Offer },
    /// What the gate must remember of the item's earlier attempts.
    Seen { item: ItemId, seen: Box<Seen> },
    /// What lasts beyond an item's turn.
    Item(ItemId, ItemEntry),
    /// The user has removed the item's commit, so no file that git ignores may call it done.
    CommitLost(ItemId),
    /// The packages in the lane of this name fit this commit.
    Installed { lane: String, commit: CommitId },
    /// The user's branch was looked at, or moved.
    UsersBranch(UsersBranch),
    /// The run stands still.
    Stopped(CleanStop),
    /// What people did since has been taken in.
    Reconciled,
    /// What the user has left to do, as of this stop.
    Handover(Handover),
}

impl From<Event> for Entry {
    fn from(event: Event) -> Self {
        Self::Record(Record::new(Timestamp::now(), event))
    }
}

/// The last checkpoint of an item's turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(crate) commit: CommitId,
    pub(crate) reference: String,
    /// Of all that it holds, so that an unchanged tree is not saved again.
    pub(crate) digest: String,
    /// The last checkpoint that held more than paperwork.
    pub(crate) with_work: Option<CommitId>,
}

/// An item's work as it last passed the checks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// It holds only the item's own change.
    pub(crate) commit: CommitId,
    /// The commit that it was made on.
    pub(crate) base: CommitId,
    /// The landed work below that.
    pub(crate) tip: CommitId,
    /// The line by which the item's commit is known once it has landed.
    pub(crate) trailer: String,
}

/// What the tree alone no longer shows of an item's turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// Each file that a proven step changed, as it left it, with a checkpoint that has it so.
    pub(crate) proven: BTreeMap<Utf8PathBuf, (Fingerprint, CommitId)>,
    /// The old tests and the checks' definition, as they were changed before any fix since the last
    /// other step.
    pub(crate) before_fixes: Option<Fingerprints>,
    /// The item's own tests and checks that a later step has weakened, each with what happened to it.
    pub(crate) weakened: BTreeMap<Utf8PathBuf, String>,
    /// The words of landed work that settling a conflict has dropped, by file.
    pub(crate) dropped: BTreeMap<Utf8PathBuf, Vec<String>>,
    /// The test commands that the tree had when the item opened, in a run that has none.
    pub(crate) found_checks: Vec<String>,
    pub(crate) tests_fail_without_it: Option<bool>,
    /// The user's stash entries when the item opened, and those of them that its agents popped.
    pub(crate) stash: Vec<CommitId>,
    pub(crate) popped: Vec<CommitId>,
    /// The weakened old tests and checks, as the last reviewer was told of them.
    pub(crate) reviewed: Fingerprints,
    /// The checks that failed, and then passed alone on the same code.
    pub(crate) flaky: BTreeSet<String>,
    /// The attempt in which each check first failed.
    pub(crate) first_failures: BTreeMap<String, AttemptId>,
    pub(crate) idle: Idle,
    /// The documents that a fix wrote beside the work, as it left them. A retry keeps them, since
    /// they come back with the saved work.
    #[serde(skip_serializing_if = "Fingerprints::is_empty")]
    pub(crate) notes: Fingerprints,
    /// The versions that the item had chosen in each lock file that then conflicted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) chosen_versions: BTreeMap<Utf8PathBuf, BTreeSet<String>>,
    /// A fix has been told which of those were lost, so any that still are lost were given up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_told_of_versions: bool,
    /// A fix has been told what its lane left in the stash, so what is still there was given up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_told_of_stash: bool,
    /// What the report says of the branches that its agents left.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) side_branches: BTreeSet<String>,
    #[serde(skip_serializing_if = "Cuts::is_empty")]
    pub(crate) cuts: Cuts,
}

/// What fixes have taken out of the item's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cuts {
    /// How much the item had added to each file before its fixes, and to which commit.
    pub sizes: BTreeMap<Utf8PathBuf, usize>,
    pub base: Option<CommitId>,
    /// The files that have lost most of that, and those of them that a review has seen so.
    pub files: BTreeSet<Utf8PathBuf>,
    pub reviewed: BTreeSet<Utf8PathBuf>,
}

impl Cuts {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The agents' last attempts, as far as they were for nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Idle {
    /// The very last, with its step and the digest of the code that it left, if it left any.
    pub attempt: AttemptId,
    pub step: Option<StepName>,
    pub code: Option<String>,
    /// The agent of each attempt in a row that ended cleanly, failed and changed no code.
    pub agents: Vec<AgentName>,
}

/// The branch that follows the run's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsersBranch {
    /// `None` for a detached HEAD.
    pub(crate) name: Option<String>,
    /// Where it stood when the run began.
    pub(crate) start: CommitId,
    /// Its last tip that the run's branch has taken in. If it no longer holds this commit, the user
    /// has rewritten it.
    pub(crate) seen: CommitId,
    /// Where the run's own branch was last put. A commit on it beyond this may be an agent's.
    #[serde(default)]
    pub(crate) landed: Option<CommitId>,
    /// Uncommitted files that an item was given and has since landed. While they are as they were,
    /// the landed version may replace them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) superseded: Fingerprints,
    /// The user has named it for the run's work, and has another one checked out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_apart: bool,
}

/// The checkout as a run left it, so that a resume can tell what people did meanwhile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CleanStop {
    /// Its commit.
    pub head: Option<CommitId>,
    /// Its branch.
    pub branch: Option<String>,
    /// Its uncommitted files.
    pub dirty: Fingerprints,
    /// What the item that works there had changed.
    pub touched: Vec<Utf8PathBuf>,
    /// Where each open item stood in its own tree.
    pub(crate) positions: BTreeMap<ItemId, String>,
    /// Where each item in a lane stood by the checkout's files.
    #[serde(default)]
    pub(crate) checkout_positions: BTreeMap<ItemId, String>,
}

/// What a run in lanes leaves for the user to do or to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Handover {
    /// The run's branch, if it has work that the user's branch could not take.
    pub unmerged_branch: Option<String>,
    /// Commands that the checkout needs in order to fit what has landed, from the project's root.
    pub installs: Vec<String>,
    /// The checkout's uncommitted files, which are in no item's commit.
    pub uncommitted: Vec<Utf8PathBuf>,
}

/// A run of the checks on the tree that an item was expected to land as.
#[derive(Clone, Debug)]
pub(crate) struct CheckedAhead {
    pub commit: CommitId,
    /// The paths that landing changes after the checks, for this item and those before it.
    pub paperwork: Vec<Utf8PathBuf>,
    pub commands: Vec<String>,
    pub passed: bool,
}

/// What is known of an item's current turn.
#[derive(Clone, Debug, Default)]
pub(crate) struct TurnRecord {
    pub checkpoint: Option<Checkpoint>,
    pub checked: Option<String>,
    /// These two are in no record, and last for one job.
    pub checked_ahead: Option<CheckedAhead>,
    pub has_used_check_ahead: bool,
    pub offer: Option<Offer>,
    pub seen: Seen,
}

/// A run, as far as its journal goes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The items and their steps.
    pub run: Run,
    /// See [`Entry::Adopting`].
    pub adopting: Option<ItemId>,
    /// See [`Entry::StaysInPlace`].
    pub stays_in_place: bool,
    /// Set while the run stands still.
    pub clean_stop: Option<CleanStop>,
    /// As of the last stop.
    pub handover: Handover,
    pub(crate) is_current_format: bool,
    pub(crate) users_branch: Option<UsersBranch>,
    pub(crate) turns: BTreeMap<ItemId, TurnRecord>,
    records: BTreeMap<ItemId, ItemRecord>,
    pub(crate) inherited: BTreeMap<ItemId, String>,
    pub(crate) installed: BTreeMap<String, CommitId>,
    /// The checks that some item has landed with.
    pub(crate) passed_checks: BTreeSet<String>,
    /// See [`Entry::CommitLost`].
    pub(crate) lost: BTreeSet<ItemId>,
    /// Items whose last attempt paused the run, so that the user has seen why.
    pub(crate) halted: BTreeSet<ItemId>,
    /// Items that could not be set aside, which the user has been told.
    pub(crate) stuck: BTreeSet<ItemId>,
}

impl Progress {
    /// Takes in one line of the journal.
    pub fn apply(&mut self, entry: &Entry) {
        match entry.clone() {
            Entry::Record(record) => self.apply_record(&record),
            Entry::Format2 => self.is_current_format = true,
            Entry::Adopting(item) => self.adopting = Some(item),
            Entry::Inheriting { item, saved_ref } => _ = self.inherited.insert(item, saved_ref),
            Entry::StaysInPlace => self.stays_in_place = true,
            Entry::Checkpointed { item, checkpoint } => {
                self.turns.entry(item).or_default().checkpoint = Some(checkpoint);
            }
            Entry::Checked { item, digest } => {
                self.turns.entry(item).or_default().checked = Some(digest);
            }
            Entry::Seen { item, seen } => self.turns.entry(item).or_default().seen = *seen,
            Entry::Offered { item, offer } => {
                self.turns.entry(item).or_default().offer = Some(offer)
            }
            Entry::Item(item, entry) => self.records.entry(item).or_default().apply(entry),
            Entry::CommitLost(item) => {
                self.records.entry(item.clone()).or_default().landings.pop();
                self.lost.insert(item);
            }
            Entry::Installed { lane, commit } => _ = self.installed.insert(lane, commit),
            Entry::UsersBranch(branch) => self.users_branch = Some(branch),
            Entry::Stopped(stop) => self.clean_stop = Some(stop),
            Entry::Reconciled => {
                self.clean_stop = None;
                let is_open = |item: &ItemId| self.run.open_items().any(|it| it.item.id == *item);
                self.adopting.take_if(|item| is_open(item));
            }
            Entry::Handover(handover) => self.handover = handover,
        }
    }

    fn apply_record(&mut self, record: &Record) {
        self.run.apply(record);
        if let Some(item) = record.event.item() {
            self.records.entry(item.clone()).or_default().hear(&record.event);
        }
        match &record.event {
            Event::ItemStarted { item, .. } => {
                if let Some(last) = self.turns.remove(item).filter(|it| !it.seen.notes.is_empty()) {
                    self.turns.entry(item.clone()).or_default().seen.notes = last.seen.notes;
                }
            }
            Event::ItemDone { item } => {
                self.turns.remove(item);
            }
            Event::ItemOpened { item, .. } | Event::ItemSkipped { item, .. } => {
                self.adopting.take_if(|adopting| adopting == item);
                self.inherited.remove(item);
                self.lost.remove(item);
            }
            Event::AttemptEnded { item, outcome: Outcome::Halted { .. }, .. } => {
                self.halted.insert(item.clone());
            }
            Event::AttemptEnded { outcome: Outcome::Proven(proof), .. } => {
                self.passed_checks.extend(proof.gate.iter().flat_map(|gate| gate.checks.clone()));
            }
            Event::OpeningFailed { item, .. } => _ = self.lost.remove(item),
            Event::AttemptStarted { item, .. } => _ = self.halted.remove(item),
            Event::SetAsideFailed { item, .. } => _ = self.stuck.insert(item.clone()),
            Event::SetAsideStarted { item, .. } => _ = self.stuck.remove(item),
            _ => {}
        }
    }

    /// The ref of the last checkpoint of each item that is open in a lane, or waits to go on by itself.
    pub fn work_in_lanes(&self) -> Vec<(ItemId, String)> {
        let mut saved = Vec::new();
        for state in self.run.items().filter(|state| state.phase == Phase::Waiting) {
            let name = state.retry.as_ref().and_then(|retry| retry.saved_ref.clone());
            saved.extend(name.map(|name| (state.item.id.clone(), name)));
        }
        for state in self.run.open_items().filter(|state| state.lane.is_some()) {
            let turn = self.turns.get(&state.item.id);
            if let Some(checkpoint) = turn.and_then(|turn| turn.checkpoint.as_ref()) {
                saved.push((state.item.id.clone(), checkpoint.reference.clone()));
            }
        }
        saved
    }

    /// The items that passed the gate of this run, and were not finished by someone's hand.
    pub fn landed(history: &[Record]) -> BTreeSet<ItemId> {
        let mut landed = BTreeSet::new();
        for record in history {
            match &record.event {
                Event::AttemptEnded { item, outcome: Outcome::Proven(proof), .. }
                    if proof.commits.is_some() || proof.gate.is_some() =>
                {
                    landed.insert(item.clone());
                }
                Event::ItemReopened { item } => _ = landed.remove(item),
                _ => {}
            }
        }
        landed
    }

    /// What lasts of an item beyond its turns.
    pub fn record_of(&self, item: &ItemId) -> ItemRecord {
        self.records.get(item).cloned().unwrap_or_default()
    }

    pub(crate) fn copies(&self) -> impl Iterator<Item = &CopyRecord> {
        self.records.values().flat_map(|record| record.copies.values())
    }

    /// The branch that the work lands on in place of the user's own, if there is one.
    pub(crate) fn named_branch(&self) -> Option<&str> {
        self.users_branch.as_ref().filter(|users| users.is_apart)?.name.as_deref()
    }

    /// The ref that holds an item's work which has not landed, if there is any.
    pub(crate) fn unlanded_ref(&self, state: &ItemState) -> Option<String> {
        let id = &state.item.id;
        let last = self.turns.get(id).and_then(|turn| turn.checkpoint.as_ref());
        let last = last.map(|checkpoint| checkpoint.reference.clone());
        let earlier = state.retry.as_ref().and_then(|retry| retry.saved_ref.clone());
        match &state.phase {
            Phase::Done => None,
            Phase::Aside { saved_ref, .. } => saved_ref.clone(),
            _ => last.or(earlier).or_else(|| self.inherited.get(id).cloned()),
        }
    }

    /// Whether a checkout on this branch is where the run's work goes.
    pub fn lands_on(&self, branch: Option<&str>) -> bool {
        self.users_branch.as_ref().is_none_or(|users| users.name.as_deref() == branch)
    }

    /// An extra that was not due may be so once the run has other work.
    pub fn reopened_extras(&self) -> Vec<Event> {
        let skipped = self.run.items().filter(|it| it.item.extra && it.phase == Phase::Skipped);
        skipped.map(|state| Event::ItemReopened { item: state.item.id.clone() }).collect()
    }
}
