//! How a kind of work offers its backlogs to `stories`, `plan`, `run` and `doctor`.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{Chosen, Diagnosis, Selection};
use crate::Result;

/// Work that lies in a project, and is found there or named by its path.
pub trait Backlogs: Sync {
    /// What they are and where they lie, for the message in a project that has none.
    fn described(&self) -> &'static str;

    /// Whether a selection means this kind, before any search.
    fn fit(&self, root: &Utf8Path, selection: &Selection) -> Fit;

    /// The backlogs in their usual places. The one that is chosen becomes the selection's `backlog`.
    fn find(&self, root: &Utf8Path) -> Vec<FoundBacklog>;

    /// All items of the selected backlog.
    fn list(&self, root: &Utf8Path, selection: &Selection) -> Result<BacklogList>;

    /// The selected items that have work left.
    fn choose(&self, root: &Utf8Path, selection: &Selection) -> Result<Chosen>;

    /// What `doctor` says of the backlog. The error says why there is none to look at.
    fn diagnose(
        &self,
        root: &Utf8Path,
        selection: &Selection,
    ) -> std::result::Result<Vec<Diagnosis>, Diagnosis>;
}

/// How well a selection fits a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It means another kind, or leaves the choice to the search.
    No,
    /// The project uses the kind's tool. If the search finds nothing, the kind says what is missing.
    Perhaps,
    /// It means this kind.
    Yes,
}

/// A backlog in its usual place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FoundBacklog {
    /// Its file or folder, from the project's root.
    pub path: Utf8PathBuf,
    /// Whether it is known to have no work left. One that cannot be read is not.
    pub is_finished: bool,
}

impl FoundBacklog {
    /// Pairs a path with whether it is finished.
    pub fn new(path: Utf8PathBuf, is_finished: bool) -> Self {
        Self { path, is_finished }
    }
}

/// A backlog's items, as `stories` shows them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BacklogList {
    /// Its file or folder, from the project's root.
    pub path: Utf8PathBuf,
    /// The headings of the table.
    pub columns: &'static [&'static str],
    /// One for each item, in the backlog's order.
    pub rows: Vec<BacklogRow>,
    /// What is odd about its files.
    pub warnings: Vec<String>,
    /// What `stories --json` prints. Each kind has its own fields.
    pub json: Value,
}

/// One item of a [`BacklogList`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BacklogRow {
    /// Its id, if it has one.
    pub id: Option<String>,
    /// Whether it is done.
    pub is_done: bool,
    /// One for each column.
    pub cells: Vec<String>,
}

impl BacklogRow {
    /// Groups an item's facts.
    pub fn new(id: Option<String>, is_done: bool, cells: Vec<String>) -> Self {
        Self { id, is_done, cells }
    }
}
