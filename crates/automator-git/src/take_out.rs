//! Takes the change of earlier commits out of a checkout's files.

use camino::{Utf8Path, Utf8PathBuf};

use crate::{CommitId, Repo, Result};

impl Repo {
    /// Takes back each change, given as the commits before and after it, in this order. The result
    /// is left uncommitted, and paths that `stay` are not touched.
    ///
    /// Gives the files in conflict. If there are any, nothing is done.
    pub fn take_out(
        &self,
        changes: &[(Option<&CommitId>, &CommitId)],
        stays: &dyn Fn(&Utf8Path) -> bool,
    ) -> Result<Vec<Utf8PathBuf>> {
        let (writer, head) = (self.writer()?, self.tree_ish(self.head()?.as_ref())?);
        let goes = |name: &String| !stays(&self.path_of(name));
        let mut tree = head.clone();
        for (before, after) in changes {
            let (merged, mut conflicts) =
                writer.merge_trees(after.as_str(), &tree, &self.tree_ish(*before)?)?;
            conflicts.retain(goes);
            if !conflicts.is_empty() {
                return Ok(self.paths_of(conflicts));
            }
            tree = merged;
        }
        let mut names = self.differing(&head, &tree)?;
        names.retain(goes);
        writer.check_out(&tree, &names)?;
        Ok(Vec::new())
    }

    /// The submodules whose commit differs between two commits.
    pub fn submodules_moved(
        &self,
        from: Option<&CommitId>,
        to: &CommitId,
    ) -> Result<Vec<Utf8PathBuf>> {
        let git = self.git(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"]);
        let listing = git.args([&self.tree_ish(from)?, to.as_str(), "--"]).run()?;
        let records: Vec<&str> = crate::names::records(&listing).collect();
        let is_submodule = |facts: &str| facts.split([':', ' ']).any(|mode| mode == "160000");
        let moved = records.chunks_exact(2).filter(|record| is_submodule(record[0]));
        Ok(self.paths_of(moved.map(|record| record[1])))
    }
}
