//! A lane that is made before a run begins, so that the checks can be tried in it.

use std::collections::BTreeMap;

use automator_git::Repo;
use automator_runs::RunFolder;
use camino::Utf8PathBuf;

use super::furnish::{Source, furnish, hand_over_planning};
use super::lane::Lane;
use crate::workflow::Footprint;
use crate::{Error, Result};

/// The run's first lane. It is removed when dropped, unless the run has begun and so keeps it warm.
pub struct TrialLane {
    /// The project's root in it.
    pub root: Utf8PathBuf,
    /// The environment for a command in it.
    pub env: BTreeMap<String, String>,
    checkout: Repo,
    run: RunFolder,
}

impl TrialLane {
    /// Makes the first lane of `run`, as an item would get it. `env` is for the checkout. The caller
    /// holds the checkout's run lock.
    pub fn make(
        source: &Source<'_>,
        run: &RunFolder,
        env: BTreeMap<String, String>,
    ) -> Result<Self> {
        let checkout = source.checkout;
        let head = checkout.head()?.ok_or(Error::NoCommit)?;
        Self::remove_abandoned(checkout, run)?;
        let mut trial =
            Self { root: Utf8PathBuf::new(), env, checkout: checkout.clone(), run: run.clone() };
        let (lane, footprint) = (Lane::numbered(checkout, run, 1), Footprint::default());
        let ready = furnish(source, &lane, &head, &footprint)?;
        hand_over_planning(source, (&ready.repo, &ready.checkout), &footprint, true)?;
        lane.finish()?;
        trial.root = ready.repo.root().to_owned();
        automator_toolchain::point_into_lane(&mut trial.env, checkout.top(), &lane.top);
        Ok(trial)
    }

    /// The top folder of its worktree.
    pub fn top(&self) -> Utf8PathBuf {
        Lane::numbered(&self.checkout, &self.run, 1).top
    }

    /// Removes the trial lanes that killed processes left beside this run's folder. The caller
    /// holds the checkout's run lock.
    pub fn remove_abandoned(checkout: &Repo, run: &RunFolder) -> Result<()> {
        run.siblings()?.iter().try_for_each(|other| remove_unless_begun(checkout, other))
    }
}

fn remove_unless_begun(checkout: &Repo, run: &RunFolder) -> Result<()> {
    if run.journal().exists() || !run.worktrees().exists() {
        return Ok(());
    }
    // A run whose journal was moved away has had attempts, and its lanes may hold work.
    if run.path().join("attempts").exists() {
        return Ok(());
    }
    Lane::all(checkout, run)?.iter().try_for_each(Lane::remove)?;
    Ok(automator_fs::remove_folder(run.path())?)
}

impl Drop for TrialLane {
    fn drop(&mut self) {
        if let Err(error) = remove_unless_begun(&self.checkout, &self.run) {
            tracing::warn!(%error, "the trial's worktree stays");
        }
    }
}
