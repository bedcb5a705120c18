//! Saves and restores work in inner repositories, which a commit of the outer one cannot hold.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::sync::{clone_into, init_in};
use super::{commit_named, fetch, has_commit, obtain, open_inner, quiet_git, recorded};
use crate::command::Git;
use crate::{CommitId, GitError, Repo, Result};

/// Few enough that their names fit on one command line.
const FILES_PER_COMMAND: usize = 200;

/// The saved state of one submodule or nested repository.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct InnerWork {
    /// Its folder, from the project root.
    pub path: Utf8PathBuf,
    /// The commit that was checked out; `None` before the first.
    pub head: Option<CommitId>,
    /// A commit with its files as they were. It is `head` itself where nothing was uncommitted.
    pub snapshot: CommitId,
    /// Whether the files differed from `head`, withheld ones aside.
    pub has_uncommitted: bool,
    /// Withheld files that come back with the work: each one's path from `path`, and a copy of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<(Utf8PathBuf, Utf8PathBuf)>,
}

/// Saves the repositories at `paths` in `tree`, and those inside them that have changes, outer
/// ones first. It runs no hook, and moves no HEAD or index. A path with no repository is skipped.
///
/// Each snapshot is kept under `<reference>-inner-<digest of its path>`, in the checkout's copy of
/// that submodule or else in the checkout's own repository. `is_withheld` gets paths from the
/// project root.
pub fn save_inner_work(
    tree: &Repo,
    checkout: &Repo,
    paths: &[Utf8PathBuf],
    reference: &str,
    is_withheld: &dyn Fn(&Utf8Path) -> bool,
) -> Result<Vec<InnerWork>> {
    let names = paths.iter().filter_map(|path| tree.name_of(path));
    let mut waiting: BTreeSet<_> = names.map(Utf8PathBuf::from).collect();
    let mut saved = Vec::new();
    while let Some(name) = waiting.pop_first() {
        let Some(inner) = open_inner(tree, &name)? else { continue };
        let (mut withheld, mut untracked_repositories) = (Vec::new(), Vec::new());
        let git = inner.git(&[
            "status",
            "--porcelain",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=none",
        ]);
        for (state, changed) in
            git.run()?.split('\0').filter_map(|record| record.split_at_checked(3))
        {
            let changed = changed.trim_end_matches('/');
            if inner.top.join(changed).join(".git").exists() {
                waiting.insert(name.join(changed));
                if state == "?? " {
                    untracked_repositories.push(changed.to_owned());
                }
            } else if is_withheld(&tree.path_of(name.join(changed).as_str())) {
                withheld.push(changed.to_owned());
            }
        }

        let head = commit_named(&inner, "HEAD")?;
        let files = write_tree(&inner, &withheld, &untracked_repositories)?;
        let has_uncommitted = files != tree_of(&inner, head.as_ref())?;
        let mut snapshot = match &head {
            Some(head) if !has_uncommitted => head.clone(),
            _ => commit(&inner, &files, head.as_ref())?,
        };
        let copy = submodule_at(checkout, &name)?;
        let (store, reference) =
            (copy.as_ref().unwrap_or(checkout), reference_for(reference, &name));
        if let Err(error) = keep(store, &inner, &snapshot, &reference) {
            if !inner.common_dir.join("shallow").exists() {
                return Err(error);
            }
            // A history that is cut off would make the user's repository shallow. Keep the files.
            snapshot = commit(&inner, &files, None)?;
            keep(store, &inner, &snapshot, &reference)?;
        }
        saved.push(InnerWork {
            path: tree.path_of(name.as_str()),
            head,
            snapshot,
            has_uncommitted,
            copies: Vec::new(),
        });
    }
    Ok(saved)
}

/// Brings saved work back into `tree`: HEAD at `head`, and the rest as uncommitted changes.
///
/// Only files in which the snapshot differs from the present HEAD are written. No branch moves.
pub fn restore_inner_work(tree: &Repo, checkout: &Repo, work: &[InnerWork]) -> Result<()> {
    for saved in work {
        let Some(name) = tree.name_of(&saved.path).map(Utf8PathBuf::from) else { continue };
        let copy = submodule_at(checkout, &name)?;
        let inner = match (open_inner(tree, &name)?, &copy) {
            (Some(inner), _) => inner,
            (None, Some(copy)) => clone_into(tree, &name, copy)?,
            (None, None) => init_in(tree, &name)?,
        };
        if !obtain(&inner, &saved.snapshot, copy.iter().chain([checkout]))? {
            let output = format!("the saved work {} of `{}` is gone", saved.snapshot, saved.path);
            return Err(GitError::Failed { command: "fetch".to_owned(), output });
        }
        let present = commit_named(&inner, "HEAD")?;
        // A fresh clone has a HEAD, but none of its files.
        let checked_out = present.as_ref().filter(|_| inner.git_dir.join("index").exists());
        write_files(&inner, &tree_of(&inner, checked_out)?, &saved.snapshot)?;

        for (name, copy) in saved.copies.iter().filter(|(_, copy)| copy.is_file()) {
            let place = inner.top.join(name);
            let folder = place.parent().unwrap_or(&inner.top);
            fs::create_dir_all(folder).map_err(FsError::on("create", folder))?;
            automator_fs::remove_if_present(&place)?;
            fs::copy(copy, &place).map_err(FsError::on("write", &place))?;
        }

        // HEAD moves after the files, so that a repeat after a kill writes the same ones.
        if let Some(head) = &saved.head
            && has_commit(&inner, head)?
        {
            if present.as_ref() != Some(head) {
                quiet_git(&inner, &["update-ref", "--no-deref", "HEAD", head.as_str()]).run()?;
            }
            quiet_git(&inner, &["read-tree", "--reset", head.as_str()]).run()?;
        }
    }
    Ok(())
}

/// The checkout's copy of the submodule `name`, which may lie inside another.
fn submodule_at(outer: &Repo, name: &Utf8Path) -> Result<Option<Repo>> {
    for (path, _) in recorded(outer)? {
        let Ok(rest) = name.strip_prefix(&path) else { continue };
        return match open_inner(outer, &path)? {
            Some(inner) if rest != "" => submodule_at(&inner, rest),
            inner => Ok(inner),
        };
    }
    Ok(None)
}

fn reference_for(reference: &str, name: &Utf8Path) -> String {
    let digest = Sha256::digest(name.as_str());
    let digits: String = digest.iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!("{reference}-inner-{digits}")
}

fn keep(store: &Repo, inner: &Repo, snapshot: &CommitId, reference: &str) -> Result<()> {
    let said = fetch(store, inner, &format!("+{snapshot}:{reference}")).output()?;
    // Git exits with 0 where it turns down a shallow history.
    if commit_named(store, reference)?.as_ref() == Some(snapshot) {
        Ok(())
    } else {
        Err(said.failure())
    }
}

fn tree_of(repo: &Repo, commit: Option<&CommitId>) -> Result<String> {
    match commit {
        Some(commit) => repo.git(&["rev-parse", &format!("{commit}^{{tree}}")]).line(),
        None => repo.git(&["hash-object", "-t", "tree", "--stdin"]).line(),
    }
}

/// Stores the working files as a tree, in which `withheld` are as in HEAD.
fn write_tree(inner: &Repo, withheld: &[String], left_out: &[String]) -> Result<String> {
    let index = SpareIndex::new(inner)?;
    index.copy_real().map_err(FsError::on("copy", &inner.git_dir.join("index")))?;
    let excluded = withheld.iter().chain(left_out).map(|name| format!(":(exclude,literal){name}"));
    index.git(&["add", "--all", "--", "."]).args(excluded).run()?;
    if !withheld.is_empty() {
        let staged = withheld.iter().map(|name| format!(":(literal){name}"));
        index.git(&["reset", "--quiet", "--"]).args(staged).run()?;
    }
    index.git(&["write-tree"]).line()
}

fn commit(inner: &Repo, files: &str, parent: Option<&CommitId>) -> Result<CommitId> {
    let mut git =
        inner.git(&["commit-tree", "--no-gpg-sign", "-m", "Save uncommitted work", files]);
    // An inner repository may know no author.
    for role in ["AUTHOR", "COMMITTER"] {
        git = git.env(&format!("GIT_{role}_NAME"), "story-automator");
        git = git.env(&format!("GIT_{role}_EMAIL"), "story-automator@localhost");
    }
    git.args(parent.iter().flat_map(|parent| ["-p", parent.as_str()])).line().map(CommitId)
}

/// Writes and removes the working files that differ between the tree `from` and `snapshot`.
fn write_files(inner: &Repo, from: &str, snapshot: &CommitId) -> Result<()> {
    let differing = |filter| {
        let git = inner.git(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", filter]);
        git.args([from, snapshot.as_str(), "--"]).run()
    };
    for name in differing("--diff-filter=D")?.split_terminator('\0').map(Utf8Path::new) {
        let file = inner.top.join(name);
        // After an earlier try, a folder or a link may stand where the file or its folder was.
        let is_behind_link = name.ancestors().skip(1).any(|part| inner.top.join(part).is_symlink());
        if !is_behind_link && file.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            automator_fs::remove_if_present(&file)?;
        }
    }
    let index = SpareIndex::new(inner)?;
    index.git(&["read-tree", snapshot.as_str()]).run()?;
    let written = differing("--diff-filter=d")?;
    for names in written.split_terminator('\0').collect::<Vec<_>>().chunks(FILES_PER_COMMAND) {
        index.git(&["checkout-index", "--force", "--"]).args(names).run()?;
    }
    Ok(())
}

/// An index to work in while the repository's own stays as it is.
struct SpareIndex<'a> {
    repo: &'a Repo,
    file: Utf8PathBuf,
    _folder: TempDir,
}

impl<'a> SpareIndex<'a> {
    fn new(repo: &'a Repo) -> Result<Self> {
        let folder =
            TempDir::new_in(&repo.git_dir).map_err(FsError::on("write in", &repo.git_dir))?;
        let file = Utf8Path::new(&*folder.path().to_string_lossy()).join("index");
        Ok(Self { repo, file, _folder: folder })
    }

    fn copy_real(&self) -> io::Result<()> {
        let real = self.repo.git_dir.join("index");
        if !real.exists() {
            return Ok(());
        }
        // By the index's own time, git knows which files may have changed without showing it.
        let written = real.metadata()?.modified()?;
        fs::copy(real, &self.file)?;
        File::open(&self.file)?.set_modified(written)
    }

    fn git(&self, args: &[&str]) -> Git {
        quiet_git(self.repo, args).env("GIT_INDEX_FILE", self.file.as_str())
    }
}
