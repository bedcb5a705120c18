//! HEAD, the branch and every uncommitted change, from one git process.

mod unwatched;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

use crate::names::{Names, covers, records};
use crate::{CommitId, Repo, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Status {
    pub(crate) head: Option<CommitId>,
    pub(crate) branch: Option<String>,
    pub(crate) dirty: BTreeMap<String, Entry>,
    /// Listed only on request. A folder that a rule names is not entered.
    pub(crate) ignored: Vec<String>,
    /// The index file that it describes.
    pub(crate) index: Option<FileStamp>,
}

/// A file's inode and time. Git never writes into an index, so each one has a stamp of its own.
pub(crate) type FileStamp = (u64, SystemTime);

pub(crate) fn stamp_of(file: &Utf8Path) -> Option<FileStamp> {
    let metadata = file.metadata().ok()?;
    Some((metadata.ino(), metadata.modified().ok()?))
}

/// What a checkout has beyond its commit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Uncommitted {
    /// That commit.
    pub head: Option<CommitId>,
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// Tracked paths that were changed or removed.
    pub edited: Vec<Utf8PathBuf>,
    /// New files, one by one.
    pub untracked: Vec<Utf8PathBuf>,
    /// Files and whole folders.
    pub ignored: Vec<Utf8PathBuf>,
}

/// How one path differs.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The index differs from HEAD.
    pub(crate) staged: bool,
    /// The file differs from the index.
    pub(crate) unstaged: bool,
    pub(crate) untracked: bool,
    /// It is a submodule, or a repository that is not registered as one.
    pub(crate) repository: bool,
    /// It is a repository whose changes no commit of the outer one can hold.
    pub(crate) dirty_inside: bool,
}

impl Status {
    fn parse(output: &str) -> Self {
        let mut status = Self::default();
        for record in records(output) {
            if let Some(id) = record.strip_prefix("# branch.oid ") {
                status.head = CommitId::try_from(id.to_owned()).ok();
            } else if let Some(name) = record.strip_prefix("# branch.head ") {
                status.branch = (name != "(detached)").then(|| name.to_owned());
            } else if let Some(name) = record.strip_prefix("? ") {
                // A file that was removed from the index alone is listed twice.
                let entry = status.dirty.entry(name.trim_end_matches('/').to_owned()).or_default();
                let nested = name.ends_with('/');
                (entry.unstaged, entry.untracked) = (true, true);
                (entry.repository, entry.dirty_inside) = (nested, nested);
            } else if let Some(name) = record.strip_prefix("! ") {
                status.ignored.push(name.trim_end_matches('/').to_owned());
            } else if let Some((name, entry)) = tracked(record) {
                status.dirty.insert(name.to_owned(), entry);
            }
        }
        status
    }

    /// The dirty paths at or under `names`.
    pub(crate) fn among<'a>(
        &'a self,
        names: &'a Names,
    ) -> impl Iterator<Item = (&'a String, &'a Entry)> {
        self.dirty.iter().filter(|(name, _)| covers(names, name))
    }
}

fn tracked(record: &str) -> Option<(&str, Entry)> {
    let count = match record.split_once(' ')?.0 {
        "1" => 9,
        "u" => 11,
        _ => return None,
    };
    let fields: Vec<_> = record.splitn(count, ' ').collect();
    let [_, change, submodule, .., name] = fields.as_slice() else { return None };
    let entry = Entry {
        staged: !change.starts_with('.'),
        unstaged: !change.ends_with('.'),
        untracked: false,
        repository: submodule.starts_with('S'),
        dirty_inside: submodule.contains(['M', 'U']),
    };
    Some((name, entry))
}

impl Repo {
    pub(crate) fn status(&self) -> Result<Status> {
        self.read_status("--ignored=no")
    }

    pub(crate) fn status_with_ignored(&self) -> Result<Status> {
        self.read_status("--ignored=matching")
    }

    fn read_status(&self, option: &str) -> Result<Status> {
        let git = self.git(&["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
        let index = stamp_of(&self.git_dir.join("index"));
        let output = git.args(["--untracked-files=all", "--no-renames", option]).run()?;
        Ok(Status { index, ..Status::parse(&output) })
    }

    /// Every path with uncommitted changes in the whole checkout, untracked files one by one.
    pub fn changed_paths(&self) -> Result<Vec<Utf8PathBuf>> {
        Ok(self.paths_of(self.status()?.dirty.keys()))
    }

    /// What the checkout has beyond its commit.
    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let status = self.status_with_ignored()?;
        let dirty = |untracked: bool| {
            let found = status.dirty.iter().filter(|(_, entry)| entry.untracked == untracked);
            self.paths_of(found.map(|(name, _)| name))
        };
        Ok(Uncommitted {
            edited: dirty(false),
            untracked: dirty(true),
            ignored: self.paths_of(&status.ignored),
            head: status.head,
            branch: status.branch,
        })
    }

    /// The submodules that were changed in any way, also where git is told not to look.
    pub fn changed_submodules(&self) -> Result<Vec<Utf8PathBuf>> {
        if !self.top.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let status = self.read_status("--ignore-submodules=none")?;
        let changed = status.dirty.iter().filter(|(_, entry)| entry.repository && !entry.untracked);
        Ok(self.paths_of(changed.map(|(name, _)| name)))
    }
}
