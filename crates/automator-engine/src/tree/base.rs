//! What the journal keeps of an open item's tree.

use automator_git::{Baseline, Conflict, Fingerprints, Move};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    /// What the last move or restore could not merge.
    pub conflicts: Vec<Conflict>,
    /// The ref of the work as it was before that.
    pub unmerged: Option<String>,
    /// A person marked it done during a pause, so only the checks remain to doubt it.
    pub is_vouched_for: bool,
    /// A set-aside that has begun.
    pub aside: Option<Aside>,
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
