//! Bringing a lane's work to the tip of the user's branch, and that branch to the work.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::command::Output;
use crate::gate::Gate;
use crate::paths::{Names, covers, parents};
use crate::{Baseline, Changes, CommitId, Conflict, Obstacle, Repo, Result};

/// The way from a lane's baseline to a new tip. Keep it before you make it: it is safe to make
/// again after a kill, but cannot be planned again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The lane's baseline afterwards.
    pub tip: CommitId,
    /// The ref that keeps the work as it was, if both sides changed one file.
    pub saved: Option<String>,
    from_tip: Names,
    /// A tree, and the files to take from it.
    merged: Option<(String, Names)>,
    conflicts: Names,
    head_moves: bool,
}

impl Move {
    /// Whether any file changes.
    pub fn brings_changes(&self) -> bool {
        !self.from_tip.is_empty() || self.merged.is_some()
    }
}

impl Repo {
    /// Commits the baseline's scaffolding, without hooks, so that an agent finds a clean tree.
    /// [`Repo::make_move`] undoes that commit.
    pub fn commit_scaffolding(&self, baseline: &Baseline) -> Result<()> {
        if baseline.scaffolding.is_empty() {
            return Ok(());
        }
        let (gate, status) = (self.gate()?, self.status()?);
        let mut names = self.names_of(baseline.scaffolding.keys());
        names.retain(|name| status.dirty.get(name).is_some_and(|entry| !entry.repository));
        if status.head != baseline.head || names.is_empty() {
            return Ok(());
        }
        gate.commit_unchecked(&status, &names, "Set up this worktree (never merged)")
    }

    /// Plans putting `changes` on top of `tip`. Nothing in the checkout changes.
    ///
    /// `shared` paths are left to the caller. Only if both sides changed one file is the work
    /// saved, under `name` and with the files in `ignored`.
    pub fn plan_move(
        &self,
        (baseline, changes): (&Baseline, &Changes),
        tip: &CommitId,
        shared: &[Utf8PathBuf],
        (name, ignored): (&str, &[Utf8PathBuf]),
    ) -> Result<Move> {
        let shared = self.names_of(shared);
        let mut plan = Move {
            tip: tip.clone(),
            saved: None,
            from_tip: &self.committed_between(baseline.head.as_ref(), Some(tip))? - &shared,
            merged: None,
            conflicts: Names::new(),
            head_moves: changes.head.as_ref() != Some(tip),
        };
        if !overlap(&plan.from_tip, &(&self.names_of(&changes.work) - &shared)) {
            return Ok(plan);
        }
        let saved = self.save(baseline, &changes.work, ignored, name)?;
        let (tree, conflicts) = self.gate()?.merge(&saved, Some(tip))?;
        let no_work = &shared | &saved.contents.users;
        plan.from_tip = &plan.from_tip & &no_work;
        let merged = &self.differing(saved.commit.as_str(), &tree)? - &no_work;
        plan.merged = Some((tree, merged));
        (plan.conflicts, plan.saved) = (&conflicts - &no_work, Some(saved.reference));
        Ok(plan)
    }

    /// Moves this lane to the tip, with its work as uncommitted changes on top. The agent's
    /// commits become part of those changes.
    pub fn make_move(&self, plan: &Move) -> Result<Vec<Conflict>> {
        let gate = self.gate()?;
        if let Some((tree, names)) = &plan.merged {
            gate.check_out(tree, names)?;
        }
        gate.check_out(plan.tip.as_str(), &plan.from_tip)?;
        if plan.head_moves {
            gate.git(&["reset", "--quiet", "--mixed", plan.tip.as_str(), "--"])?.run()?;
        }
        Ok(self.conflicts(&plan.conflicts, &Names::new()))
    }

    /// Moves the checkout, which must be at the branch and commit of `from`, forward to `commit`.
    /// Uncommitted files stay as they are; if the move would touch one, nothing is done.
    pub fn fast_forward(&self, from: &Baseline, commit: &CommitId) -> Result<()> {
        let gate = self.gate()?;
        if let Some(operation) = self.operation_in_progress() {
            return Err(Obstacle::InProgress(operation).into());
        }
        let place = self.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).line()?;
        let (head, reference) = place.split_once('\n').unwrap_or((&place, ""));
        let found = reference.strip_prefix("refs/heads/").map(str::to_owned);
        if found != from.branch {
            return Err(Obstacle::BranchChanged { expected: from.branch.clone(), found }.into());
        }
        if head == commit.as_str() {
            return Ok(());
        }
        if from.head.as_ref().is_none_or(|from| from.as_str() != head) {
            return Err(Obstacle::Diverged(commit.clone()).into());
        }
        if gate.merge_forward(found.as_deref(), commit)?.code != Some(0) {
            gate.clear_the_way(commit)?;
            gate.merge_forward(found.as_deref(), commit)?.success()?;
        }
        Ok(())
    }
}

/// Whether a name is in both, or is a file in one and a folder in the other.
fn overlap(ours: &Names, theirs: &Names) -> bool {
    ours.iter().any(|name| covers(theirs, name))
        || theirs.iter().flat_map(|name| parents(name)).any(|parent| ours.contains(parent))
}

impl Gate<'_> {
    /// With `ours` as the configured strategy, even `--ff-only` makes a merge, and one without the work.
    fn merge_forward(&self, branch: Option<&str>, commit: &CommitId) -> Result<Output> {
        // Not `-c`, since a branch's name may hold a `=`.
        let options =
            format!("--config-env=branch.{}.mergeOptions=NO_OPTIONS", branch.unwrap_or("HEAD"));
        let git = self.git(&["-c", "pull.twohead=recursive", &options, "merge", "--ff-only"])?;
        git.env("NO_OPTIONS", "")
            .args(["--quiet", "--no-overwrite-ignore", "--no-autostash", "--no-squash"])
            .args(["--no-verify-signatures", commit.as_str()])
            .output()
    }

    /// Names what stops a fast-forward. Files that are already as in `commit`, as after a
    /// killed one, are no obstacle once they are staged.
    fn clear_the_way(&self, commit: &CommitId) -> Result<()> {
        let (repo, status) = (self.repo, self.repo.status()?);
        if let Some(head) = &status.head
            && !repo.is_ancestor(head, commit)?
        {
            return Err(Obstacle::Diverged(commit.clone()).into());
        }
        let ours = repo.tree_ish(status.head.as_ref())?;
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
