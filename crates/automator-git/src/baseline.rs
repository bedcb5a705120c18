//! Where an item began, and what has changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::names::Names;
use crate::status::Status;
use crate::{CommitId, Repo, Result};

/// A larger file is known by its size and time, so that a stray data set costs nothing.
const MAX_HASHED_BYTES: u64 = 8 << 20;

/// Stands for a path's content and mode, or for its absence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(String);

/// Paths with their fingerprints.
pub type Fingerprints = BTreeMap<Utf8PathBuf, Fingerprint>;

/// The checkout as it was before an item began.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// `None` before the first commit.
    pub head: Option<CommitId>,
    /// `None` when HEAD was detached.
    pub branch: Option<String>,
    /// Paths that are the user's: never counted as work, saved or rolled back.
    /// Insert one, with [`Repo::fingerprint`], to add it; remove one to release it to the item.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub users: Fingerprints,
    /// Paths that were put into a lane for its own use. One with a fingerprint becomes work once it
    /// changes, and one without never does.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scaffolding: BTreeMap<Utf8PathBuf, Option<Fingerprint>>,
    /// The files that the user had told git to pass over, if anyone looked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unwatched: Option<Vec<Utf8PathBuf>>,
    /// Those of them that held changes of the user's, which no status shows.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unwatched_edits: Fingerprints,
    /// Source code that was written since into ignored folders of packages or output.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hand_written: BTreeSet<Utf8PathBuf>,
    /// Further files and packages there, which may be a tool's after all.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub maybe_hand_written: BTreeSet<Utf8PathBuf>,
    /// In the user's checkout, the ignored source code that appeared while an agent worked, as the
    /// agent left it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents_ignored: Fingerprints,
    /// What git ignored, such as a `.env`. It stays the user's whatever becomes of the rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<Utf8PathBuf>,
}

impl Baseline {
    /// Whether this path, or a folder above it, was there and ignored, and is no agent's.
    pub fn had_ignored(&self, path: &Utf8Path) -> bool {
        self.ignored.iter().any(|ignored| path.starts_with(ignored))
            && !self.agents_ignored.contains_key(path)
    }

    /// Ignored code stays in the checkout when its item is set aside. This keeps it the item's in
    /// the next try, unless somebody has changed it since.
    pub fn inherit_agents_ignored(&mut self, earlier: &Self, repo: &Repo) {
        let mut agents = earlier.agents_ignored.clone();
        agents.retain(|path, print| repo.fingerprint(path) == *print);
        self.users.retain(|path, _| !agents.contains_key(path));
        self.ignored.retain(|place| {
            !agents.keys().any(|path| path.starts_with(place))
                || repo.files_at(place).iter().any(|path| !agents.contains_key(path))
        });
        self.agents_ignored = agents;
    }
}

/// What has happened since a [`Baseline`]. No list holds bookkeeping.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The commit that is checked out now.
    pub head: Option<CommitId>,
    /// The branch that is checked out now.
    pub branch: Option<String>,
    /// Whether that is another branch than the baseline's.
    pub branch_changed: bool,
    /// The item's work: paths changed by commits or in the tree, without the user's.
    pub work: Vec<Utf8PathBuf>,
    /// The user's paths whose content has changed.
    pub users_changed: Vec<Utf8PathBuf>,
    /// The user's paths that a commit has taken in.
    pub users_committed: Vec<Utf8PathBuf>,
    /// Files that only a changed `.gitignore` has brought to light. They are no work.
    pub uncovered: Vec<Utf8PathBuf>,
    /// The part of the work whose names are not UTF-8. A checkpoint holds it, and no commit can.
    pub misnamed: Vec<Utf8PathBuf>,
    /// All that git ignores, as files and whole folders.
    pub ignored: Vec<Utf8PathBuf>,
    pub(crate) status: Status,
}

impl Changes {
    /// Whether git has never heard of this path, so that the commit which is checked out lacks it.
    pub fn is_untracked(&self, repo: &Repo, path: &Utf8Path) -> bool {
        let entry = repo.name_of(path).and_then(|name| self.status.dirty.get(&name));
        entry.is_some_and(|entry| entry.untracked && !entry.staged)
    }

    /// The submodules and nested repositories in the work whose changes no commit here can hold.
    pub fn unfinished_repositories(&self, repo: &Repo) -> Vec<Utf8PathBuf> {
        let work = repo.names_of(&self.work);
        let inside = self.status.among(&work).filter(|(_, entry)| entry.dirty_inside);
        repo.paths_of(inside.map(|(name, _)| name))
    }
}

impl Repo {
    /// Takes a baseline, in which every dirty path but `is_bookkeeping` ones is the user's.
    pub fn baseline(&self, is_bookkeeping: impl Fn(&Utf8Path) -> bool) -> Result<Baseline> {
        let status = self.status_with_ignored()?;
        let users = self.fingerprints(&status, &is_bookkeeping);
        let marked = self.unwatched()?;
        let edited = self.edited_among(status.head.as_ref(), &marked)?;
        let unwatched_edits =
            edited.iter().map(|path| (path.clone(), self.fingerprint(path))).collect();
        let unwatched = Some(marked);
        Ok(Baseline {
            users,
            unwatched,
            unwatched_edits,
            ..self.clean_baseline(status, is_bookkeeping)
        })
    }

    /// Takes a baseline in a new lane, where every dirty path is scaffolding. Only those that git
    /// tracks can become work.
    pub fn lane_baseline(&self) -> Result<Baseline> {
        let status = self.status_with_ignored()?;
        let dirty = status.dirty.iter().map(|(name, entry)| {
            (self.path_of(name), (!entry.untracked).then(|| self.fingerprint_of(name)))
        });
        let scaffolding = dirty.collect();
        Ok(Baseline { scaffolding, ..self.clean_baseline(status, |_| false) })
    }

    fn clean_baseline(
        &self,
        status: Status,
        is_bookkeeping: impl Fn(&Utf8Path) -> bool,
    ) -> Baseline {
        let mut ignored = self.paths_of(&status.ignored);
        ignored.retain(|path| !is_bookkeeping(path));
        Baseline { head: status.head, branch: status.branch, ignored, ..Baseline::default() }
    }

    fn fingerprints(
        &self,
        status: &Status,
        is_bookkeeping: impl Fn(&Utf8Path) -> bool,
    ) -> Fingerprints {
        let dirty = status.dirty.keys().map(|name| (self.path_of(name), name));
        dirty
            .filter(|(path, _)| !is_bookkeeping(path))
            .map(|(path, name)| (path, self.fingerprint_of(name)))
            .collect()
    }

    /// The paths that are no work, whatever has been done to them: the user's, and scaffolding.
    pub(crate) fn no_work(&self, baseline: &Baseline) -> Names {
        let standing = baseline.scaffolding.iter().filter(|(path, print)| {
            print.as_ref().is_none_or(|print| *print == self.fingerprint(path))
        });
        self.names_of(baseline.users.keys().chain(standing.map(|(path, _)| path)))
    }

    /// Compares the checkout with a baseline.
    pub fn changes_since(
        &self,
        baseline: &Baseline,
        is_bookkeeping: impl Fn(&Utf8Path) -> bool,
    ) -> Result<Changes> {
        let status = self.status_with_ignored()?;
        let committed = self.committed_between(baseline.head.as_ref(), status.head.as_ref())?;
        let users = self.names_of(baseline.users.keys());
        let listed = |names: Vec<&String>| -> Vec<Utf8PathBuf> {
            self.paths_of(names).into_iter().filter(|path| !is_bookkeeping(path)).collect()
        };
        let touched: Names = committed.iter().chain(status.dirty.keys()).cloned().collect();
        let users_changed: Vec<_> = (baseline.users.iter().chain(&baseline.unwatched_edits))
            .filter(|(path, before)| !is_bookkeeping(path) && self.fingerprint(path) != **before)
            .map(|(path, _)| path.clone())
            .collect();
        let work = listed(touched.difference(&self.no_work(baseline)).collect());
        let has_new_rules =
            work.iter().chain(&users_changed).any(|path| path.file_name() == Some(".gitignore"));
        let (uncovered, work): (Vec<_>, Vec<_>) =
            work.into_iter().partition(|path| has_new_rules && baseline.had_ignored(path));
        Ok(Changes {
            branch_changed: status.branch != baseline.branch,
            head: status.head.clone(),
            branch: status.branch.clone(),
            misnamed: self
                .paths_of(self.names_of(&work).iter().filter(|name| self.is_misread(name))),
            ignored: listed(status.ignored.iter().collect()),
            work,
            users_changed,
            users_committed: listed(committed.intersection(&users).collect()),
            uncovered,
            status,
        })
    }

    /// The fingerprint of every dirty path but `is_bookkeeping` ones. Commits do not show in it.
    pub fn dirty_fingerprints(
        &self,
        is_bookkeeping: impl Fn(&Utf8Path) -> bool,
    ) -> Result<Fingerprints> {
        Ok(self.fingerprints(&self.status()?, is_bookkeeping))
    }

    /// The fingerprint of one path as it is now.
    pub fn fingerprint(&self, path: &Utf8Path) -> Fingerprint {
        self.name_of(path).map_or(Fingerprint("outside".into()), |name| self.fingerprint_of(&name))
    }

    pub(crate) fn fingerprint_of(&self, name: &str) -> Fingerprint {
        let Ok(metadata) = self.on_disk(name).symlink_metadata() else {
            return Fingerprint("absent".to_owned());
        };
        let content = self.content(name, &metadata).unwrap_or_else(|_| {
            format!("{} {}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec()).into()
        });
        let kind_and_owner_may_run = metadata.mode() & 0o170_100;
        let digest = Sha256::new().chain_update(kind_and_owner_may_run.to_le_bytes());
        let digest = digest.chain_update(content).finalize();
        Fingerprint(digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect())
    }

    fn content(&self, name: &str, metadata: &Metadata) -> io::Result<Vec<u8>> {
        let path = self.on_disk(name);
        if metadata.is_symlink() {
            Ok(path.read_link()?.into_os_string().into_encoded_bytes())
        } else if metadata.is_file() && metadata.len() <= MAX_HASHED_BYTES {
            fs::read(path)
        } else if path.join(".git").exists() {
            let folder = self.top.join(name);
            let inner = Self::open(&folder, &self.settings).map_err(io::Error::other)?;
            let inner =
                inner.filter(|inner| inner.top != self.top).ok_or(io::ErrorKind::NotFound)?;
            let status = inner.status().map_err(io::Error::other)?;
            Ok(serde_json::to_vec(&(&status.head, inner.fingerprints(&status, |_| false)))?)
        } else {
            Err(io::ErrorKind::Unsupported.into())
        }
    }
}
