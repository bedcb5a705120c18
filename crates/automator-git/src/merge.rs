//! Putting saved work on another commit. Merges happen among git's objects, so the index never
//! holds a conflict and no merge is ever in progress.

use camino::Utf8PathBuf;

use crate::gate::Gate;
use crate::paths::{Names, covers, records};
use crate::{CommitId, Obstacle, Repo, Result, Saved};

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
        Ok(self.conflicts(conflicts, &left_out))
    }

    /// Moves this lane to `tip`, with the work just saved from it as uncommitted changes on top.
    ///
    /// The agent's commits become part of those changes; the saved ref keeps them. Paths at or
    /// under `shared` take the tip's side, unless git ignores them. The lane's baseline is `tip`
    /// from here on.
    pub fn move_onto(
        &self,
        saved: &Saved,
        tip: &CommitId,
        shared: &[Utf8PathBuf],
    ) -> Result<Vec<Conflict>> {
        let gate = self.gate()?;
        let (status, shared) = (self.status()?, self.names_of(shared));
        let (merged, conflicts) = gate.merge(saved, Some(tip))?;
        if status.head == saved.contents.head {
            let (from_tip, incoming): (Names, Names) =
                (self.differing(saved.commit.as_str(), &merged)?.into_iter())
                    .chain(
                        self.differing(saved.commit.as_str(), tip.as_str())?
                            .into_iter()
                            .filter(|name| covers(&shared, name)),
                    )
                    .chain(
                        status
                            .among(&shared)
                            .filter(|(_, entry)| !entry.untracked)
                            .map(|(name, _)| name.clone()),
                    )
                    .filter(|name| !saved.contents.ignored.contains(name))
                    .partition(|name| covers(&shared, name));
            gate.refuse_overwriting(&gate.unsaved([saved.commit.as_str(), &merged], &incoming)?)?;
            gate.check_out(&merged, &incoming)?;
            gate.check_out(tip.as_str(), &from_tip)?;
            // Last, so that HEAD at the tip shows that the files are in place.
            gate.git(&["reset", "--quiet", "--mixed", tip.as_str(), "--"])?.run()?;
        } else if status.head.as_ref() != Some(tip) {
            return Err(Obstacle::Diverged(saved.commit.clone()).into());
        }
        Ok(self.conflicts(conflicts, &shared))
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

    fn conflicts(&self, names: Names, left_out: &Names) -> Vec<Conflict> {
        let names = names.iter().filter(|name| !covers(left_out, name));
        names
            .map(|name| Conflict { path: self.path_of(name), marked: self.is_marked(name) })
            .collect()
    }

    /// Moves the checkout, which must be on `branch`, forward to `commit`. Uncommitted files stay
    /// as they are; if the move would touch one, or the branch has other commits, nothing is done.
    pub fn fast_forward(&self, branch: Option<&str>, commit: &CommitId) -> Result<()> {
        let gate = self.gate()?;
        let found = self.branch()?;
        if let Some(operation) = self.operation_in_progress() {
            return Err(Obstacle::InProgress(operation).into());
        }
        if found.as_deref() != branch {
            return Err(
                Obstacle::BranchChanged { expected: branch.map(str::to_owned), found }.into()
            );
        }
        let merge = || {
            let git = gate.git(&["merge", "--quiet", "--ff-only", "--no-overwrite-ignore"])?;
            git.args(["--no-autostash", "--no-squash", "--no-verify-signatures", commit.as_str()])
                .output()
        };
        if merge()?.code == Some(0) {
            return Ok(());
        }
        gate.clear_the_way(commit)?;
        merge()?.success().map(drop)
    }
}

impl Gate<'_> {
    /// The tree of the saved work on top of `onto`, and the files in conflict.
    fn merge(&self, saved: &Saved, onto: Option<&CommitId>) -> Result<(String, Names)> {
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
            _ => Err(output.failure()),
        }
    }

    /// Names what stops a fast-forward. Files that are already as in `commit`, as after a
    /// killed one, are no obstacle once they are staged.
    fn clear_the_way(&self, commit: &CommitId) -> Result<()> {
        let repo = self.repo;
        let head = repo.head()?;
        if let Some(head) = &head
            && !repo.is_ancestor(head, commit)?
        {
            return Err(Obstacle::Diverged(commit.clone()).into());
        }
        let (status, ours) = (repo.status()?, repo.tree_ish(head.as_ref())?);
        let incoming = repo.differing(&ours, commit.as_str())?;
        let now = self.snapshot(&ours, &incoming)?;
        let (changed, pending) =
            (repo.differing(&ours, &now)?, repo.differing(commit.as_str(), &now)?);
        let only_in_index =
            status.among(&incoming).filter(|(_, entry)| entry.staged && entry.unstaged);
        let mut blocked = &changed & &pending;
        blocked.extend(only_in_index.map(|(name, _)| name.clone()));
        self.refuse_overwriting(&blocked)?;
        if !changed.is_empty() {
            self.git_on(&["reset", "--quiet", commit.as_str()], &changed)?.run()?;
            self.git(&["update-index", "-q", "--refresh"])?.output()?;
        }
        Ok(())
    }
}
