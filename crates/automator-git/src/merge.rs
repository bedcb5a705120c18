//! Putting saved work on another commit. Merges happen among git's objects, so the index never
//! holds a conflict and no merge is ever in progress.

use camino::Utf8PathBuf;

use crate::gate::Gate;
use crate::paths::{Names, covers, records};
use crate::{CommitId, Repo, Result, Saved, Version};

/// A file that both sides changed in ways that do not fit together.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The file.
    pub path: Utf8PathBuf,
    /// Whether it holds both sides between markers. If not (it is binary, or one side deleted it),
    /// it holds one side, and nothing in it shows whether anyone has settled the conflict.
    pub marked: bool,
}

impl Repo {
    /// Brings saved work back as uncommitted changes, merged with whatever was committed since.
    ///
    /// Paths at or under `leave_out` stay as they are. If a file with uncommitted changes is in
    /// the way, nothing is done. Ignored files are replaced, after one that differs has been saved
    /// under a ref of its own.
    pub fn restore(&self, saved: &Saved, leave_out: &[Utf8PathBuf]) -> Result<Vec<Conflict>> {
        let gate = self.gate()?;
        let head = self.head()?;
        let ours = self.tree_ish(head.as_ref())?;
        let left_out = &self.names_of(leave_out) | &saved.contents.users;
        let (merged, conflicts) = gate.merge(saved, head.as_ref())?;
        let mut incoming = self.differing(&ours, &merged)?;
        incoming.retain(|name| !covers(&left_out, name));
        let unsaved = gate.unsaved([&ours, &merged], &incoming)?;
        gate.refuse_overwriting(&(&unsaved - &saved.contents.ignored))?;
        gate.keep_replaced(saved, head, unsaved)?;
        gate.check_out(&merged, &incoming)?;
        Ok(self.conflicts(&conflicts, &left_out))
    }

    /// Those of `paths` that hold conflict markers.
    pub fn with_conflict_markers(&self, paths: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        self.paths_of(self.names_of(paths).iter().filter(|name| self.is_marked(name)))
    }

    fn is_marked(&self, name: &str) -> bool {
        // A row of `=` alone proves nothing: markdown underlines headings with it.
        let is_marker = |line: &[u8]| {
            let width = line.iter().take_while(|byte| Some(*byte) == line.first()).count();
            matches!(line.first(), Some(b'<' | b'>'))
                && width >= 7
                && line.get(width) == Some(&b' ')
        };
        let path = self.on_disk(name);
        path.is_file()
            && std::fs::read(path)
                .is_ok_and(|bytes| bytes.split(|byte| *byte == b'\n').any(is_marker))
    }

    pub(crate) fn conflicts(&self, names: &Names, left_out: &Names) -> Vec<Conflict> {
        let names = names.iter().filter(|name| !covers(left_out, name));
        names
            .map(|name| Conflict { path: self.path_of(name), marked: self.is_marked(name) })
            .collect()
    }
}

impl Gate<'_> {
    /// The tree of the saved work on top of `onto`, and the files in conflict.
    pub(crate) fn merge(&self, saved: &Saved, onto: Option<&CommitId>) -> Result<(String, Names)> {
        if onto == saved.contents.base.as_ref() {
            return Ok((saved.commit.to_string(), Names::new()));
        }
        // Stand-in commits pin the merge base, whatever has happened to the history.
        let base = match &saved.contents.base {
            Some(base) => base.to_string(),
            None => self.commit_tree(&self.repo.tree_ish(None)?, None, "base", false)?,
        };
        let side = |commit: &str, label| {
            self.commit_tree(&format!("{commit}^{{tree}}"), Some(&base), label, false)
        };
        let (ours, theirs) =
            (side(&self.repo.tree_ish(onto)?, "branch")?, side(saved.commit.as_str(), "work")?);
        let git =
            self.git(&["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"])?;
        let output = git.args([ours, theirs]).output()?;
        let mut records = records(&output.stdout).map(str::to_owned);
        match (output.code, records.next()) {
            (Some(0 | 1), Some(tree)) => Ok((tree, records.collect())),
            _ => self.repo.settings.require(Version::MINIMUM_FOR_MERGES).and(Err(output.failure())),
        }
    }
}
