//! Taking saved work out of the tree, the index and the branch.

use std::collections::HashMap;

use camino::Utf8PathBuf;

use crate::names::{Names, covers, records};
use crate::repo::range;
use crate::writer::Writer;
use crate::{Baseline, CommitId, Obstacle, REFLOG_ACTION, Repo, Result, Saved};

impl Repo {
    /// What forbids rolling back the commits since `baseline` and the changes at `paths`, if anything.
    pub fn obstacle_to_roll_back(
        &self,
        baseline: &Baseline,
        paths: &[Utf8PathBuf],
    ) -> Result<Option<Obstacle>> {
        drop(self.writer()?);
        self.obstacle(baseline, &self.names_of(paths))
    }

    fn obstacle(&self, baseline: &Baseline, names: &Names) -> Result<Option<Obstacle>> {
        let status = self.status()?;
        if let Some(operation) = self.operation_in_progress() {
            return Ok(Some(Obstacle::InProgress(operation)));
        }
        if status.branch != baseline.branch {
            let expected = baseline.branch.clone();
            return Ok(Some(Obstacle::BranchChanged { expected, found: status.branch }));
        }
        let users = self.names_of(baseline.users.keys());
        let nested =
            status.among(names).find(|(name, entry)| entry.repository && !users.contains(*name));
        if let Some((name, _)) = nested {
            return Ok(Some(Obstacle::NestedRepository(self.path_of(name))));
        }
        match (&baseline.head, &status.head) {
            (base, head) if base == head => Ok(None),
            (Some(base), Some(head)) if !self.is_ancestor(base, head)? => {
                Ok(Some(Obstacle::Diverged(base.clone())))
            }
            (base, Some(head)) => match self.obstacle_in_commits(base.as_ref(), head)? {
                None => self.committed_submodule(base.as_ref(), head),
                obstacle => Ok(obstacle),
            },
            (base, None) => Ok(base.clone().map(Obstacle::Diverged)),
        }
    }

    fn obstacle_in_commits(
        &self,
        base: Option<&CommitId>,
        head: &CommitId,
    ) -> Result<Option<Obstacle>> {
        let range = range(base, head);
        let commits = self.git(&["rev-list", &range, "--"]).run()?;
        let unpushed = self.git(&["rev-list", &range, "--not", "--remotes", "--"]).run()?;
        let unpushed: Names = unpushed.lines().map(str::to_owned).collect();
        if let Some(pushed) = commits.lines().find(|commit| !unpushed.contains(*commit)) {
            return Ok(Some(Obstacle::Pushed(CommitId(pushed.to_owned()))));
        }
        // The log runs from new to old, so each commit keeps the entry that first brought it here.
        let reflog =
            self.git(&["log", "--walk-reflogs", "-z", "--format=%H %gs", "HEAD", "--"]).run()?;
        let origins: HashMap<_, _> =
            records(&reflog).filter_map(|entry| entry.split_once(' ')).collect();
        let is_ours = |commit: &&str| origins.get(commit).is_some_and(|entry| made_by_run(entry));
        if let Some(foreign) = commits.lines().find(|commit| !is_ours(commit)) {
            return Ok(Some(Obstacle::ForeignCommit(CommitId(foreign.to_owned()))));
        }
        Ok(None)
    }

    fn committed_submodule(
        &self,
        base: Option<&CommitId>,
        head: &CommitId,
    ) -> Result<Option<Obstacle>> {
        let git = self.git(&[
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            &self.tree_ish(base)?,
            &head.0,
            "--",
        ]);
        let changes = git.run()?;
        let changes: Vec<_> = records(&changes).collect();
        let is_submodule = |modes: &str| modes.split([':', ' ']).any(|mode| mode == "160000");
        let submodule = changes.chunks_exact(2).find(|change| is_submodule(change[0]));
        Ok(submodule.map(|change| Obstacle::NestedRepository(self.path_of(change[1]))))
    }

    /// Whether the commits after `base` are all the run's own, and none of them is pushed.
    pub fn can_uncommit(&self, base: Option<&CommitId>, head: &CommitId) -> Result<bool> {
        Ok(self.obstacle_in_commits(base, head)?.is_none())
    }

    /// Takes the commits after `base` off the branch, which must stand at `head`. Their changes
    /// stay in the tree.
    pub fn uncommit(&self, base: Option<&CommitId>, head: &CommitId) -> Result<()> {
        self.writer()?.move_back(base, Some(head), &self.committed_between(base, Some(head))?)
    }

    /// Takes the saved work out of the tree, the index and the branch, unless there is an obstacle.
    ///
    /// The user's paths and ignored files stay. So does a file that has changed since it was
    /// saved; those are returned.
    pub fn roll_back(&self, baseline: &Baseline, saved: &Saved) -> Result<Vec<Utf8PathBuf>> {
        let writer = self.writer()?;
        let contents = &saved.contents;
        if let Some(obstacle) = self.obstacle(baseline, &contents.uncommitted)? {
            return Err(obstacle.into());
        }
        let head = self.head()?;
        if head != contents.head && head != contents.base {
            return Err(Obstacle::Diverged(saved.commit.clone()).into());
        }
        let (saved, base) = (writer.whole(saved)?, self.tree_ish(contents.base.as_ref())?);
        let users = &self.names_of(baseline.users.keys()) | &contents.users;
        let mut work = self.differing(&base, saved.commit.as_str())?;
        work.retain(|name| !covers(&users, name) && !contents.ignored.contains(name));
        let changed_since = writer.unsaved([saved.commit.as_str(), &base], &work)?;
        writer.check_out(&base, &(&work - &changed_since))?;

        let committed = self.committed_between(contents.base.as_ref(), contents.head.as_ref())?;
        writer.move_back(
            contents.base.as_ref(),
            head.as_ref(),
            &(&committed | &contents.uncommitted),
        )?;
        Ok(self.paths_of(changed_since))
    }
}

impl Writer<'_> {
    /// Puts `names` in the index, and then the branch, back to `base`. The files stay as they are.
    fn move_back(
        &self,
        base: Option<&CommitId>,
        head: Option<&CommitId>,
        names: &Names,
    ) -> Result<()> {
        if !names.is_empty() {
            self.git_on(&["reset", "--quiet", &self.repo.tree_ish(base)?], names)?.run()?;
        }
        if let Some(head) = head.filter(|head| Some(*head) != base) {
            let change = match base {
                Some(base) => ["HEAD", base.as_str(), head.as_str()],
                None => ["-d", "HEAD", head.as_str()],
            };
            let reason = format!("{}: updating HEAD", REFLOG_ACTION.1);
            self.git(&["update-ref", "-m", &reason])?.args(change).run()?;
        }
        Ok(())
    }
}

/// Whether a reflog entry shows a run making a commit, and not just moving to an existing one.
fn made_by_run(entry: &str) -> bool {
    let Some((action, what)) = entry.split_once(": ") else { return false };
    let step = action.strip_prefix(REFLOG_ACTION.1);
    step.is_some_and(|step| step.is_empty() || step.starts_with(" (") && step != " (start)")
        && !["Fast-forward", "fast-forward", "updating HEAD"].contains(&what)
}
