//! Bringing a lane, and the work in it, to the tip of a branch.

use automator_fs::{remove_folder, remove_if_present};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::names::{Names, covers, parents};
use crate::{Baseline, Changes, CommitId, Conflict, Repo, Result, Saved};

/// The way from a lane's baseline to a new tip. Keep it before you make it: it is safe to make
/// again after a kill, but cannot be planned again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The lane's baseline afterwards.
    pub tip: CommitId,

    from_tip: Names,
    /// A tree, and the files to take from it.
    merged: Option<(String, Names)>,
    conflicts: Names,
}

impl Repo {
    /// The subject of the commit that [`Repo::commit_scaffolding`] makes.
    pub const SCAFFOLDING: &str = "Set up this worktree (never merged)";

    /// Makes this lane a clean checkout of `commit` on `branch`, whatever state it is in. Only what
    /// git ignores stays, so save its work first.
    pub fn clear_to(&self, commit: &CommitId, branch: &str) -> Result<()> {
        let writer = self.writer()?;
        self.forget_operation()?;
        let checkout = ["-c", "core.hooksPath=/dev/null", "checkout", "--no-recurse-submodules"];
        writer.git(&checkout)?.args(["--quiet", "--force", "-B", branch, commit.as_str()]).run()?;
        writer.git(&["clean", "--quiet", "--force", "--force", "-d"])?.run().map(drop)
    }

    /// Drops what an agent that has ended left half done in a lane.
    fn forget_operation(&self) -> Result<()> {
        for folder in ["rebase-merge", "rebase-apply", "sequencer"] {
            remove_folder(&self.git_dir.join(folder))?;
        }
        for file in ["index.lock", "BISECT_LOG", "BISECT_START"] {
            remove_if_present(&self.git_dir.join(file))?;
        }
        Ok(())
    }

    /// Commits the baseline's scaffolding, without hooks, so that an agent finds a clean tree.
    /// [`Repo::make_move`] undoes that commit.
    pub fn commit_scaffolding(&self, baseline: &Baseline) -> Result<()> {
        if baseline.scaffolding.is_empty() {
            return Ok(());
        }
        let (writer, status) = (self.writer()?, self.status()?);
        let mut names = self.names_of(baseline.scaffolding.keys());
        names.retain(|name| status.dirty.get(name).is_some_and(|entry| !entry.repository));
        if status.head != baseline.head || names.is_empty() {
            return Ok(());
        }
        writer.commit_unchecked(&status, &names, Self::SCAFFOLDING)
    }

    /// Plans putting `changes` on top of `tip`. Nothing in the checkout changes.
    ///
    /// `saved` holds those changes. `apart` are paths that the caller brings up to date itself.
    pub fn plan_move(
        &self,
        (baseline, changes): (&Baseline, &Changes),
        saved: &Saved,
        tip: &CommitId,
        apart: &[Utf8PathBuf],
    ) -> Result<Move> {
        let apart = self.names_of(apart);
        let from_tip = &self.committed_between(baseline.head.as_ref(), Some(tip))? - &apart;
        let work = &(&self.names_of(&changes.work) | &saved.contents.ignored) - &apart;
        let mut plan = Move { tip: tip.clone(), from_tip, merged: None, conflicts: Names::new() };
        if !overlap(&plan.from_tip, &work) {
            return Ok(plan);
        }
        let writer = self.writer()?;
        let saved = writer.whole(saved)?;
        let (tree, mut conflicts) = writer.merge(&saved, Some(tip))?;
        // Saved work holds no submodule's pointer, so the merge cannot see that both sides moved one.
        let is_repository = |name: &&String| self.on_disk(name).join(".git").exists();
        conflicts.extend(plan.from_tip.intersection(&work).filter(is_repository).cloned());
        let merged = &self.differing(saved.commit.as_str(), &tree)? - &apart;
        plan.from_tip.clear();
        (plan.merged, plan.conflicts) = (Some((tree, merged)), &conflicts - &apart);
        Ok(plan)
    }

    /// Moves this lane to the tip, on `branch`, with its work as uncommitted changes on top. The
    /// agent's commits become part of those changes.
    pub fn make_move(&self, plan: &Move, branch: &str) -> Result<Vec<Conflict>> {
        let writer = self.writer()?;
        self.forget_operation()?;
        if let Some((tree, names)) = &plan.merged {
            writer.check_out(tree, names)?;
        }
        writer.check_out(plan.tip.as_str(), &plan.from_tip)?;
        // An agent may have switched to a branch that is not ours to move.
        writer.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")])?.run()?;
        writer.git(&["reset", "--quiet", "--mixed", plan.tip.as_str(), "--"])?.run()?;
        Ok(self.conflicts(&plan.conflicts, &Names::new()))
    }
}

/// Whether a name is in both, or is a file in one and a folder in the other.
fn overlap(ours: &Names, theirs: &Names) -> bool {
    ours.iter().any(|name| covers(theirs, name))
        || theirs.iter().flat_map(|name| parents(name)).any(|parent| ours.contains(parent))
}
