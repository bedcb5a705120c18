//! Linked worktrees, made and removed one at a time.

use std::fs;

use automator_fs::{FsError, remove_folder, remove_if_present, write_atomic};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{CommitId, Repo, Result};

/// A linked worktree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Worktree {
    /// Its top folder, with links resolved. The folder may be gone.
    pub path: Utf8PathBuf,
    /// Its branch; `None` when HEAD is detached.
    pub branch: Option<String>,
}

impl Repo {
    /// Makes a worktree at `path`, in place of whatever is there, and opens the project in it.
    /// `branch` is made, or moved, to stand at `start`.
    pub fn add_worktree(&self, path: &Utf8Path, start: &CommitId, branch: &str) -> Result<Self> {
        self.remove_worktree(path)?;
        let path = self.resolved(path);
        let writer = self.shared_writer()?;
        // Relative links would break in both directions when the project is moved.
        let settings = ["-c", "worktree.useRelativePaths=false", "-c", "submodule.recurse=false"];
        let add = ["worktree", "add", "--quiet", "--no-track", "-B", branch];
        let git = writer.git(&[&settings[..], &add].concat())?;
        git.args([path.as_str(), start.as_str()]).run()?;
        let root = self.root_in(&path);
        fs::create_dir_all(&root).map_err(FsError::on("create", &root))?;
        self.linked(&root).map_or_else(|| Self::open_made(&root, &self.settings), Ok)
    }

    /// Opens the project in the linked worktree at `path`, if there is one. Its link is mended if
    /// this repository has been moved. It starts no process.
    pub fn open_worktree(&self, path: &Utf8Path) -> Result<Option<Self>> {
        let path = self.resolved(path);
        let (root, link) = (self.root_in(&path), path.join(".git"));
        if self.linked(&root).is_none()
            && link.is_file()
            && let Some(git_dir) = self.registration_of(&path)?
        {
            write_atomic(&link, format!("gitdir: {git_dir}\n").as_bytes())?;
        }
        Ok(self.linked(&root))
    }

    /// Git's folder for the worktree at `path`, which need not exist any more.
    fn registration_of(&self, path: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
        let names_it = |folder: &Utf8PathBuf| {
            fs::read_to_string(folder.join("gitdir"))
                .is_ok_and(|link| path.join(".git") == link.trim_end_matches('\n'))
        };
        Ok(automator_fs::list(&self.common_dir.join("worktrees"))?.into_iter().find(names_it))
    }

    /// The same project at `root` in a linked worktree, if that is one.
    fn linked(&self, root: &Utf8Path) -> Option<Self> {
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
        for record in self.git(&["worktree", "list", "--porcelain"]).run()?.lines() {
            match (record.split_once(' '), worktrees.last_mut()) {
                (Some(("worktree", path)), _) => {
                    worktrees.push(Worktree { path: path.into(), ..Worktree::default() })
                }
                (Some(("branch", name)), Some(last)) => {
                    last.branch = name.strip_prefix("refs/heads/").map(str::to_owned)
                }
                _ => {}
            }
        }
        Ok(worktrees.into_iter().skip(1).collect())
    }

    /// Removes the linked worktree at `path`, whole or half made, with all that is in it: land or
    /// save its work first. Its branch stays, and so does a folder that holds this project.
    pub fn remove_worktree(&self, path: &Utf8Path) -> Result<()> {
        let _writer = self.shared_writer()?;
        let path = self.resolved(path);
        if self.resolved("".into()).starts_with(&path) || self.common_dir.starts_with(&path) {
            return Ok(());
        }
        // The link goes first, so that a half-removed worktree is never taken for a whole one.
        remove_if_present(&path.join(".git"))?;
        remove_folder(&path)?;
        if let Some(git_dir) = self.registration_of(&path)? {
            remove_folder(&git_dir)?;
        }
        Ok(())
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
