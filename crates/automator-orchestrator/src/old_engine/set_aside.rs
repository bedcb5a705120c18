//! Saves an item's work under a ref, and only then takes it out of the tree.

use automator_git::{Changes, CommitOutcome, GitError, Saved};
use automator_workflows::kind::listed;
use automator_workflows::{Files, Message, Tree};
use camino::Utf8PathBuf;
use serde::Deserialize;

use super::commit::commit_text;
use super::file_set::{FileSet, keep, once, recall};
use super::{Errand, Footing, Workspace};
use crate::error::Result;

/// Marks a turn whose merge left a conflict that no file shows.
pub(super) const UNSETTLED: &str = "unsettled.json";

impl Errand<'_> {
    /// Returns the ref that holds the work.
    pub(super) fn set_aside(&self, reason: &str) -> Result<Option<String>> {
        let folder = self.turn_folder();
        if self.context.repo.is_none() {
            self.context
                .workflow()
                .put_back(&Workspace::of(self.context, self.state)?.site(), reason)?;
            return Ok(None);
        }
        // Once the work is out, a second rollback would take the history's commit with it.
        let taken_out = folder.join("taken-out.json");
        let (saved_ref, kept): (String, FileSet) = match recall(&taken_out)? {
            Some(done) => done,
            None => {
                let done = self.take_out()?;
                keep(&taken_out, &done)?;
                done
            }
        };
        if self.state.lane.is_some() {
            self.remove_lane();
        }
        self.keep_history(&kept, reason)?;
        Ok(Some(saved_ref))
    }

    fn take_out(&self) -> Result<(String, FileSet)> {
        let workspace = Workspace::of(self.context, self.state)?;
        let (repo, baseline) = (workspace.repo()?, &workspace.footing.git);
        let files = self.context.workflow().files(&workspace.site())?;
        let Changes { work, mut users_changed, .. } = workspace.changes()?;
        users_changed.retain(|path| !self.context.workflow().shared_files().contains(path));
        if !users_changed.is_empty() {
            self.remark(format!(
                "files that held your own changes were changed, and stay as they now are: {}",
                listed(&users_changed)
            ));
        }
        let in_lane = self.state.lane.is_some();
        // A lane's worktree is removed whole, so only what a save cannot hold is an obstacle there.
        let obstacle = repo.obstacle_to_roll_back(baseline, &work)?;
        if let Some(obstacle) = obstacle.filter(|obstacle| {
            !in_lane || matches!(obstacle, automator_git::Obstacle::NestedRepository(_))
        }) {
            return Err(GitError::from(obstacle).into());
        }
        let name = self.saved_name();
        let kept =
            once(&self.turn_folder().join(format!("kept-{}.json", self.state.attempts)), || {
                FileSet::read(workspace.root(), &self.kept_paths(&files))
            })?;
        let saved: Saved = repo.save(baseline, &work, &files.own, &name)?;
        if in_lane {
            let is_mid_merge = self.turn_folder().join(UNSETTLED).exists()
                || !repo.with_conflict_markers(&work).is_empty();
            let unmerged = workspace.footing.unmerged.clone().filter(|_| is_mid_merge);
            return Ok((unmerged.unwrap_or(saved.reference), kept));
        }
        let stayed = repo.roll_back(baseline, &saved)?;
        // An edit that the user made while the agent worked cannot be told from the agent's.
        let taken: Vec<_> = work
            .iter()
            .filter(|path| !files.kept.iter().any(|kept| path.starts_with(kept)))
            .collect();
        if !taken.is_empty() {
            self.remark(format!("saved and taken out of the tree: {}", listed(&taken)));
        }
        if !stayed.is_empty() {
            self.remark(format!(
                "these changed while the work was saved, and stay: {}",
                listed(&stayed)
            ));
        }
        Ok((saved.reference, kept))
    }

    /// A set-aside that failed is followed by more work, which an existing ref would not hold.
    fn saved_name(&self) -> String {
        format!("{}/{}-{}", self.context.folder.name(), self.turn_name(), self.state.attempts)
    }

    /// The user's tree never got a lane's changes to the shared files, so there are none to keep.
    fn kept_paths(&self, files: &Files) -> Vec<Utf8PathBuf> {
        let shared = self.context.workflow().shared_files();
        let stays = |path: &&Utf8PathBuf| self.state.lane.is_none() || !shared.contains(path);
        files.kept.iter().filter(stays).cloned().collect()
    }

    /// Puts the item's history and statuses into the user's tree, and commits them by themselves.
    fn keep_history(&self, kept: &FileSet, reason: &str) -> Result<()> {
        let mut footing = Footing::deserialize(&self.state.baseline)?;
        let repo = self.context.main_repo()?;
        let _landing = self.context.users_branch();
        if footing.lane.take().is_some() {
            let look = || Ok(repo.baseline(|path| self.context.records.holds(path))?);
            footing.git = once(&self.turn_folder().join("users-tree.json"), look)?;
        }
        let workspace = Workspace::with(self.context, self.state, footing)?;
        kept.write(workspace.root())?;
        self.context.workflow().put_back(&workspace.site(), reason)?;
        let files = self.context.workflow().files(&workspace.site())?;
        let mut paths = workspace.changes()?.work;
        paths.retain(|path| files.kept.iter().any(|kept| path.starts_with(kept)));
        let mut message = Message::default();
        message.subject = format!("chore: record that {} was set aside", self.state.item.id);
        if let CommitOutcome::Refused { output } =
            repo.commit(&paths, &commit_text(&message, &self.trailer("Aside")), false)?
        {
            self.remark(format!("a hook refused to commit {}: {output}", listed(&paths)));
        }
        Ok(())
    }
}
