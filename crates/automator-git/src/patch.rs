//! A change as the text that `git diff` prints.

use camino::{Utf8Path, Utf8PathBuf};

use crate::names::{pathspec, records};
use crate::{CommitId, Repo, Result};

/// So many paths fit any system's command line.
const BATCH: usize = 200;

/// The change to some files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// Each file, with the number of lines that it gained and lost.
    pub files: Vec<(Utf8PathBuf, u64, u64)>,
    /// In git's unified format.
    pub text: String,
}

impl Repo {
    /// What differs between two commits in the paths that are `wanted`.
    pub fn patch(
        &self,
        from: Option<&CommitId>,
        to: &CommitId,
        wanted: &dyn Fn(&Utf8Path) -> bool,
    ) -> Result<Patch> {
        self.patch_between(&self.tree_ish(from)?, to.as_str(), wanted)
    }

    /// What differs between a commit and these paths as they are on disk. The index is not touched.
    pub fn patch_of_files(&self, from: Option<&CommitId>, paths: &[Utf8PathBuf]) -> Result<Patch> {
        let base = self.tree_ish(from)?;
        let tree = self.writer()?.snapshot(&base, &self.names_of(paths))?;
        self.patch_between(&base, &tree, &|_| true)
    }

    fn patch_between(
        &self,
        from: &str,
        to: &str,
        wanted: &dyn Fn(&Utf8Path) -> bool,
    ) -> Result<Patch> {
        let (mut patch, mut names) = (Patch::default(), Vec::new());
        let counts = self.git(&["diff-tree", "-r", "-z", "--numstat", "--no-renames"]);
        for record in records(&counts.args([from, to, "--"]).run()?) {
            if let [added, removed, name] = record.splitn(3, '\t').collect::<Vec<_>>()[..]
                && wanted(&self.path_of(name))
            {
                // A binary file has dashes for its counts.
                let [added, removed] = [added, removed].map(|count| count.parse().unwrap_or(0));
                patch.files.push((self.path_of(name), added, removed));
                names.push(pathspec(name));
            }
        }
        for batch in names.chunks(BATCH) {
            let git = self.git(&["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M"]);
            patch.text += &git.args([from, to, "--"]).args(batch).run()?;
        }
        Ok(patch)
    }
}
