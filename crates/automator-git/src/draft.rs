//! Commits of work that has not landed, for other work to start on. They are on no branch of the
//! user's, and run no hook.

use camino::Utf8PathBuf;

use crate::{CommitId, Repo, Result};

impl Repo {
    /// A commit on `base` with `paths` as they are in this checkout.
    pub fn draft(&self, base: &CommitId, paths: &[Utf8PathBuf], message: &str) -> Result<CommitId> {
        let writer = self.writer()?;
        let tree = writer.snapshot(base.as_str(), &self.names_of(paths))?;
        writer.commit_tree(&tree, &[base], message)
    }

    /// The change of a draft as a draft on `onto`, or `None` if it conflicts there.
    pub fn move_draft(
        &self,
        draft: &CommitId,
        onto: &CommitId,
        message: &str,
    ) -> Result<Option<CommitId>> {
        let writer = self.shared_writer()?;
        let (tree, conflicts) = writer.merge_trees(&format!("{draft}^"), &onto.0, &draft.0)?;
        conflicts.is_empty().then(|| writer.commit_tree(&tree, &[onto], message)).transpose()
    }
}
