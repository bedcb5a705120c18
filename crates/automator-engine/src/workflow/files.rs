//! The files that have a special part. All paths are relative to the project's root, and a folder
//! stands for all that is in it.

use camino::{Utf8Path, Utf8PathBuf};

use super::Subject;

/// How one item shows in the project.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Footprint {
    /// What a fix is told that it works on.
    pub subject: Subject,
    /// The message of its commit.
    pub message: Message,
    /// Whether it is unfinished as long as it has changed nothing but paperwork.
    pub needs_work: bool,
    /// Its own files. They reach its lane and come back, also where git ignores them.
    pub own: Vec<Utf8PathBuf>,
    /// What only records or describes work, so that a change there is none. It comes back from a
    /// lane like the item's own files. Shared files and caches need not be listed.
    pub paperwork: Vec<Utf8PathBuf>,
    /// The files that say how far any item is, for [`Workflow::guard`](super::Workflow::guard).
    pub marks: Vec<Utf8PathBuf>,
    /// Whether its changes to shared files among the marks come back with its saved work. If not,
    /// the workflow sets its marks anew.
    pub restores_marks: bool,
    /// What stays in the project when the item is set aside, and is committed alone.
    pub history: Vec<Utf8PathBuf>,
    /// What its agents derive from other files.
    pub caches: Vec<Cache>,
}

impl Footprint {
    /// An item that needs work, and has no special files yet.
    pub fn new(subject: Subject, message: Message) -> Self {
        Self { subject, message, needs_work: true, ..Self::default() }
    }
}

/// A commit's message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// One line.
    pub subject: String,
    /// The rest.
    pub body: String,
}

/// A file that an agent makes anew whenever one of its sources is newer. It never conflicts: the
/// last one to land wins, unless its sources changed while its item was worked on.
#[derive(Clone, Debug)]
pub struct Cache {
    /// The file.
    pub path: Utf8PathBuf,
    /// What it is made from.
    pub sources: Vec<Utf8PathBuf>,
}

/// What holds for all items of a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProjectFiles {
    /// Files that every item writes.
    pub shared: Vec<SharedFile>,
    /// What agents read to know their work. A lane gets it as it is in the user's checkout, even
    /// where it is ignored or uncommitted.
    pub planning: Vec<Utf8PathBuf>,
    /// The agents refuse to begin among uncommitted changes.
    pub needs_clean_tree: bool,
    /// The project's rules for code, which a fix and an audit are told.
    pub rules: Option<Utf8PathBuf>,
}

impl ProjectFiles {
    /// The paths of the shared files.
    pub fn shared_paths(&self) -> Vec<Utf8PathBuf> {
        self.shared.iter().map(|file| file.path.clone()).collect()
    }
}

/// A file that every item writes. Its copies are joined, so it never conflicts.
#[derive(Clone, Debug)]
pub struct SharedFile {
    /// The file.
    pub path: Utf8PathBuf,
    /// Called only where both sides have changed it.
    pub join: Join,
}

/// Gives the landed copy of a file, with the lane's changes made in it.
pub type Join = fn(&Utf8Path, &Copies<'_>) -> Vec<u8>;

/// Three copies of a shared file. A missing one is empty.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Copies<'a> {
    /// As the lane got it.
    pub base: &'a [u8],
    /// As the lane left it.
    pub lane: &'a [u8],
    /// As it is where the lane's changes are to go.
    pub landed: &'a [u8],
}

impl<'a> Copies<'a> {
    /// Groups the copies.
    pub fn new(base: &'a [u8], lane: &'a [u8], landed: &'a [u8]) -> Self {
        Self { base, lane, landed }
    }
}
