//! What the journal keeps of an open item's tree.

use std::time::SystemTime;

use automator_core::ItemId;
use automator_git::{Baseline, CommitId, Conflict, Fingerprints, Move};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file_time::system_time;
use crate::file_set::FileSet;

/// Where an item began, and how far the changes to its tree that take several writes have come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Base {
    pub git: Baseline,
    /// The workflow's own.
    pub notes: Value,
    /// The project's root in the item's lane, if it has one.
    pub lane: Option<Utf8PathBuf>,
    /// The turn that this belongs to. Until the next one has opened, the journal has the last's.
    pub turn: u32,
    /// An ignored file that was written after this is the item's.
    pub since: Option<Timestamp>,
    /// The shared files that the lane got in another form than its commit has.
    pub given: FileSet,
    /// The shared files that no commit holds, so that the checkout's copy is the one of record.
    pub uncommitted_shared: Vec<Utf8PathBuf>,
    /// The user's uncommitted planning files, as the lane got them.
    pub borrowed: Fingerprints,
    /// What the agent's own commits said, once they are folded into the work.
    pub messages: Vec<String>,
    /// A move onto a new tip that has begun.
    pub pending: Option<PendingMove>,
    /// It has taken in work that landed after it opened.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_moved: bool,
    /// What the last move or restore could not merge.
    pub conflicts: Vec<Conflict>,
    /// The ref of the work as it was before that.
    pub unmerged: Option<String>,
    /// A person marked it done during a pause, so only the checks remain to doubt it.
    pub is_vouched_for: bool,
    /// A set-aside that has begun.
    pub aside: Option<Aside>,
    /// What its commit is made of, if that holds work that has not landed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<Floor>,
    /// The earlier items that were missing when it opened, and that it has taken in since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taken_in: Vec<ItemId>,
    /// The lock files that conflicted and are still to be made again, as they then were.
    #[serde(skip_serializing_if = "Fingerprints::is_empty")]
    pub stale_locks: Fingerprints,
}

impl Base {
    /// [`Base::since`], for comparing with a file's time. Without it, every file is newer.
    pub fn taken_at(&self) -> SystemTime {
        self.since.map_or(SystemTime::UNIX_EPOCH, system_time)
    }

    /// The last commit below the work that had landed.
    pub fn landed(&self) -> Option<&CommitId> {
        let floor = self.floor.as_ref().filter(|it| self.git.head.as_ref() == Some(&it.commit));
        floor.map(|floor| &floor.tip).or(self.git.head.as_ref())
    }
}

/// A commit to work on: what has landed, with the offers of the items below laid on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub commit: CommitId,
    pub tip: CommitId,
    pub offers: Vec<CommitId>,
}

impl Floor {
    /// What a base must remember of it: nothing, if it is only landed work.
    pub fn if_raised(self) -> Option<Self> {
        (self.commit != self.tip).then_some(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PendingMove {
    pub plan: Move,
    /// Shared files and caches, as they are to be afterwards.
    pub write: FileSet,
    pub remove: Vec<Utf8PathBuf>,
}

/// Work that is saved, and may now leave its tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Aside {
    /// The item's attempts so far. After any further one, this is out of date.
    pub attempts: u32,
    pub saved_ref: String,
    /// The item's history, which stays in the project.
    pub history: FileSet,
    /// The work has left the user's checkout.
    pub is_out: bool,
    /// The history could not be committed from the lane, so a retry takes it from the saved work.
    pub history_is_only_saved: bool,
}
