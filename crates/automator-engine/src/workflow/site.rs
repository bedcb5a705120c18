//! An open item in its tree.

use automator_core::Item;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::Result;

/// The working tree of an item, as git sees it.
pub trait Tree {
    /// The project's root in this tree: the user's checkout, or a lane's worktree.
    fn root(&self) -> &Utf8Path;

    /// The commit at which the item opened.
    fn baseline_commit(&self) -> Option<&str>;

    /// The paths that the item has changed, committed or not, relative to the root. The user's
    /// own changes and the run's records are not among them.
    fn changed(&self) -> Result<Vec<Utf8PathBuf>>;

    /// Whether git ignores this path, so that no rollback touches it.
    fn is_ignored(&self, path: &Utf8Path) -> Result<bool>;

    /// A value that moves whenever the content of the item's changes does, leaving out the paths
    /// for which `ignore` is true.
    fn fingerprint(&self, ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String>;

    /// For an item in a lane, the whole paths of the [marks](super::Footprint::marks) that were
    /// written in the user's checkout during the running attempt, and that no commit there has.
    fn marked_in_checkout(&self) -> Result<Vec<Utf8PathBuf>> {
        Ok(Vec::new())
    }
}

/// An open item in its tree.
#[non_exhaustive]
pub struct Site<'a> {
    /// Where it is worked on.
    pub tree: &'a dyn Tree,
    /// The item.
    pub item: &'a Item,
    /// The notes from its [`Opening`](super::Opening).
    pub notes: &'a Value,
    /// The time of this call.
    pub now: jiff::Timestamp,
}

impl<'a> Site<'a> {
    /// Puts an item in its tree.
    pub fn new(tree: &'a dyn Tree, item: &'a Item, notes: &'a Value, now: jiff::Timestamp) -> Self {
        Self { tree, item, notes, now }
    }
}
