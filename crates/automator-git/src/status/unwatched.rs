//! Tracked files that git was told not to look at, so that no status shows their changes.

use camino::Utf8PathBuf;

use crate::names::records;
use crate::{CommitId, Repo, Result};

impl Repo {
    /// The files marked `--skip-worktree` or `--assume-unchanged`, but for those that a sparse
    /// checkout leaves out.
    pub fn unwatched(&self) -> Result<Vec<Utf8PathBuf>> {
        let listing = self.git(&["ls-files", "-v", "-z"]).run()?;
        let entries = records(&listing).filter_map(|record| record.split_once(' '));
        let marked = entries.filter(|(tag, _)| matches!(*tag, "S" | "s" | "h"));
        let (mut names, absent): (Vec<_>, Vec<_>) =
            marked.map(|(_, name)| name).partition(|name| self.holds_file(name));
        let is_sparse = || self.git(&["config", "--bool", "core.sparseCheckout"]).ask();
        if !absent.is_empty() && is_sparse()?.as_deref() != Some("true") {
            names.extend(absent);
        }
        Ok(self.paths_of(names))
    }

    /// The files among `paths` that are not on disk as `commit` has them, marked or not.
    pub fn edited_among(
        &self,
        commit: Option<&CommitId>,
        paths: &[Utf8PathBuf],
    ) -> Result<Vec<Utf8PathBuf>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let base = self.tree_ish(commit)?;
        let now = self.writer()?.snapshot(&base, &self.names_of(paths))?;
        Ok(self.paths_of(self.differing(&base, &now)?))
    }

    /// Takes both marks off these files.
    pub fn watch(&self, paths: &[Utf8PathBuf]) -> Result<()> {
        let writer = self.writer()?;
        // One command heeds only one of the two.
        for flag in ["--no-skip-worktree", "--no-assume-unchanged"] {
            writer
                .git_fed(&["update-index", flag, "-z", "--stdin"], self.names_of(paths))?
                .run()?;
        }
        Ok(())
    }
}
