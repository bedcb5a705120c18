//! What a lane was given, and how far its merges have come. The journal hears of a merge only when
//! its attempt ends, so this is the truth after a kill.

use automator_git::Move;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::Footing;
use super::file_set::{FileSet, keep, recall};
use crate::error::{Error, Result};

const FILE: &str = "lane.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct LaneRecord {
    /// The shared files, as the lane last got them.
    pub shared: FileSet,
    /// The item's own files, as the lane got them.
    pub own: FileSet,
    /// Where the item's work may leave files that git ignores.
    pub paperwork: Vec<Utf8PathBuf>,
    /// As the last merge left it.
    pub footing: Option<Footing>,
    /// A merge that has begun.
    pub pending: Option<Pending>,
    /// The lane's own checks have not seen all that is in it.
    pub is_mixed: bool,
    /// The last merge's conflicts that have both sides between markers.
    pub marked: Vec<Utf8PathBuf>,
    /// Its other conflicts.
    pub unmarked: Vec<Utf8PathBuf>,
    /// The work as it was before each merge that could have changed it.
    pub refs: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pending {
    pub plan: Move,
    pub shared: Edited,
}

/// A lane's changes to the shared files.
#[derive(Serialize, Deserialize)]
pub(super) struct Edited {
    pub base: FileSet,
    pub lane: FileSet,
}

impl LaneRecord {
    pub fn find(turn: &Utf8Path) -> Result<Option<Self>> {
        recall(&turn.join(FILE))
    }

    pub fn read(turn: &Utf8Path) -> Result<Self> {
        Self::find(turn)?.ok_or_else(|| Error::failed(format!("`{}` is gone", turn.join(FILE))))
    }

    pub fn write(&self, turn: &Utf8Path) -> Result<()> {
        keep(&turn.join(FILE), self)
    }
}
