//! Linked worktrees, made and removed one at a time.

use std::fs;
use std::io;

use automator_fs::{FsError, remove_if_present};
use camino::{Utf8Path, Utf8PathBuf};

use crate::gate::Gate;
use crate::paths::records;
use crate::saved::safe_ref_name;
use crate::{CommitId, GitError, Repo, Result};

/// A worktree is locked for this reason until it is whole.
const UNFINISHED: &str = "story-automator is making this worktree";

/// A linked worktree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Worktree {
    /// Its top folder, with links resolved. The folder may be gone.
    pub path: Utf8PathBuf,
    /// Its branch; `None` when HEAD is detached.
    pub branch: Option<String>,
    unfinished: bool,
}

impl Repo {
    /// Makes a worktree at `path` from `start`, detached or on `branch`, and opens the project in it.
    ///
    /// A whole one at that path is opened as it is, and a half-made one is made anew. The branch's
    /// name is made safe; a branch that exists is checked out where it stands.
    pub fn add_worktree(
        &self,
        path: &Utf8Path,
        start: &CommitId,
        branch: Option<&str>,
    ) -> Result<Self> {
        let gate = self.shared_gate()?;
        let path = self.resolved(path);
        let open = || {
            let root = self.root_in(&path);
            fs::create_dir_all(&root).map_err(FsError::on("create", &root))?;
            self.linked(&root).map_or_else(|| Self::open_made(&root, &self.settings), Ok)
        };
        let branch = branch.map(safe_ref_name);
        let add = |is_new_branch: bool| {
            let git =
                gate.git(&["worktree", "add", "--quiet", "--lock", "--reason", UNFINISHED])?;
            let (folder, start) = (path.as_str(), start.as_str());
            match &branch {
                None => git.args(["--detach", folder, start]),
                Some(branch) if is_new_branch => {
                    git.args(["--no-track", "-b", branch, folder, start])
                }
                Some(branch) => git.args([folder, branch]),
            }
            .run()
        };
        // Git refuses whatever an earlier try has left, so only then is there a need to look.
        let is_made = !path.exists()
            && match add(true) {
                Err(GitError::Failed { .. }) => false,
                other => other.map(|_| true)?,
            };
        if !is_made {
            match self.worktree_at(&path)? {
                Some(found) if !found.unfinished && path.join(".git").exists() => return open(),
                Some(_) => gate.remove_worktree(&path)?,
                None => {}
            }
            add(!branch.as_deref().map_or(Ok(false), |name| self.branch_exists(name))?)?;
        }
        let lane = open()?;
        remove_if_present(&lane.git_dir.join("locked"))?;
        Ok(lane)
    }

    /// Opens the project in the linked worktree at `path`, if there is a whole one.
    pub fn open_worktree(&self, path: &Utf8Path) -> Option<Self> {
        self.linked(&self.root_in(&self.resolved(path)))
    }

    /// The same project at `root` in a linked worktree, if that is one. It starts no process.
    pub fn linked(&self, root: &Utf8Path) -> Option<Self> {
        let top =
            root.ancestors().nth(self.prefix.components().count()).filter(|_| root.is_dir())?;
        let link = fs::read_to_string(top.join(".git")).ok()?;
        let git_dir = top.join(link.strip_prefix("gitdir: ")?.strip_suffix('\n')?);
        let git_dir = git_dir.canonicalize_utf8().ok()?;
        let hooks = self.hooks_in_tree().map_or_else(|| self.hooks.clone(), |path| root.join(path));
        let is_ours = git_dir.parent()? == self.common_dir.join("worktrees");
        let (root, top) = (root.to_owned(), top.to_owned());
        is_ours.then(|| Self { root, top, git_dir, hooks, ..self.clone() })
    }

    fn root_in(&self, top: &Utf8Path) -> Utf8PathBuf {
        top.join(&self.prefix).components().collect()
    }

    /// The repository's linked worktrees, the user's own included.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let mut worktrees: Vec<Worktree> = Vec::new();
        for record in records(&self.git(&["worktree", "list", "--porcelain", "-z"]).run()?) {
            match (record.split_once(' '), worktrees.last_mut()) {
                (Some(("worktree", path)), _) => {
                    worktrees.push(Worktree { path: path.into(), ..Worktree::default() })
                }
                (Some(("branch", name)), Some(last)) => {
                    last.branch = name.strip_prefix("refs/heads/").map(str::to_owned)
                }
                (Some(("locked", reason)), Some(last)) => last.unfinished = reason == UNFINISHED,
                _ => {}
            }
        }
        Ok(worktrees.into_iter().skip(1).collect())
    }

    /// Removes the linked worktree at `path`, if there is one, with all that is in it: land or
    /// save its work first. Its branch stays.
    pub fn remove_worktree(&self, path: &Utf8Path) -> Result<()> {
        let gate = self.shared_gate()?;
        let path = self.resolved(path);
        if self.open_worktree(&path).is_some() || self.worktree_at(&path)?.is_some() {
            gate.remove_worktree(&path)?;
        }
        Ok(())
    }

    /// Deletes a branch that was named to [`Repo::add_worktree`], if it exists. Remove its
    /// worktree first.
    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        let reference = format!("refs/heads/{}", safe_ref_name(branch));
        self.shared_gate()?.git(&["update-ref", "-d", &reference])?.run().map(drop)
    }

    fn worktree_at(&self, path: &Utf8Path) -> Result<Option<Worktree>> {
        Ok(self.worktrees()?.into_iter().find(|worktree| worktree.path == path))
    }

    /// The path as git records it, whether or not it exists.
    fn resolved(&self, path: &Utf8Path) -> Utf8PathBuf {
        let path = self.top.join(&self.prefix).join(path);
        let real = path.ancestors().find_map(|part| {
            Some(part.canonicalize_utf8().ok()?.join(path.strip_prefix(part).ok()?))
        });
        real.as_ref().unwrap_or(&path).components().collect()
    }
}

impl Gate<'_> {
    fn remove_worktree(&self, path: &Utf8Path) -> Result<()> {
        // Git refuses a damaged worktree, but forgets one that is gone. The link goes first, so
        // that a half-removed one is never taken for whole.
        remove_if_present(&path.join(".git"))?;
        match fs::remove_dir_all(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            other => other.map_err(FsError::on("remove", path))?,
        }
        self.git(&["worktree", "remove", "--force", "--force", path.as_str()])?.run().map(drop)
    }
}
