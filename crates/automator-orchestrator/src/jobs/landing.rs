//! The merge queue: a lane's work is merged and checked in the lane, and only then does the
//! user's branch move. The engine runs one landing at a time.

use automator_core::{Attempt, Event, Outcome, Proof, StepState};
use automator_git::{CommitId, Conflict, Repo};
use automator_workflows::{Copies, Tree};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::commit::{Committed, landed};
use super::file_set::{FileSet, keep, once, recall, write_if_changed};
use super::{Errand, Workspace, listed};
use crate::{Error, Result};

/// The shared files before this attempt touched them.
#[derive(Serialize, Deserialize)]
struct Shared {
    base: FileSet,
    lane: FileSet,
}

impl Errand<'_> {
    pub(super) fn land(&self, attempt: &Attempt, current: &StepState) -> Result<Outcome> {
        let proof_file = self.folder().join("landed.json");
        let proof: Proof = match recall(&proof_file)? {
            Some(proof) => proof,
            None => match self.merge_and_advance(attempt, current)? {
                Outcome::Proven(proof) => proof,
                other => return Ok(other),
            },
        };
        // The worktree is the only other witness, and it is about to go.
        keep(&proof_file, &proof)?;
        self.remove_lane();
        let (main, merges) = (self.context.main_repo()?, format!("/{}-merge", self.turn_name()));
        let is_ours =
            |name: &&String| name.contains(&format!("{}{merges}", self.context.folder.name()));
        for name in main.saved_refs()?.iter().filter(is_ours) {
            main.delete_saved(name)?;
        }
        Ok(Outcome::Proven(proof))
    }

    fn merge_and_advance(&self, attempt: &Attempt, current: &StepState) -> Result<Outcome> {
        let main = self.context.main_repo()?;
        let mut workspace = Workspace::of(self.context, self.state)?;
        let _landing = self.context.users_branch();
        let tip = main.head()?.ok_or_else(|| Error::failed("the user's branch has no commit"))?;
        if let Some(commit) =
            main.find_commit(workspace.footing.git.head.as_ref(), &self.trailer("Item"))?
        {
            workspace.footing.git.head = main.resolve(&format!("{commit}^"))?;
            return self.bring_home(&workspace, Some(&commit));
        }
        let has_moved = Some(&tip) != workspace.footing.git.head.as_ref();
        let conflicts = self.merge(&mut workspace, main, &tip)?;
        if let Some(outcome) = self.conflict(&workspace, &conflicts)? {
            return Ok(outcome);
        }
        // The lane's own checks have passed, but not on what a merge or a fix has made of it.
        if (has_moved || attempt.number > 1 || current.feedback.is_some()) && !self.state.item.extra
        {
            match self.run_checks(&workspace)? {
                Outcome::Proven(_) => {}
                Outcome::Unproven { reason } => {
                    return Ok(Outcome::Unproven {
                        reason: format!("On top of the work that has landed: {reason}"),
                    });
                }
                other => return Ok(other),
            }
        }
        match self.finish_and_commit(&workspace)? {
            // A hook that refuses twice will refuse every lane, so the run pauses.
            Committed::Refused(reason)
                if current
                    .feedback
                    .as_ref()
                    .is_some_and(|last| last.starts_with(super::commit::HOOK_REFUSED)) =>
            {
                Ok(Outcome::Halted { reason })
            }
            Committed::Refused(reason) => Ok(Outcome::Unproven { reason }),
            Committed::Nothing => self.bring_home(&workspace, None),
            Committed::At(commit) => {
                main.fast_forward(main.branch()?.as_deref(), &commit)?;
                self.bring_home(&workspace, Some(&commit))
            }
        }
    }

    /// Puts the lane's work on top of `tip`, with the shared files joined.
    fn merge(
        &self,
        workspace: &mut Workspace<'_>,
        main: &Repo,
        tip: &CommitId,
    ) -> Result<Vec<Conflict>> {
        let paths = self.context.workflow.shared_files();
        let lane = workspace.repo()?.clone();
        let before: Shared = once(&self.folder().join("shared.json"), || {
            Ok(Shared {
                base: recall(&self.shared_base())?.unwrap_or_default(),
                lane: FileSet::read(lane.root(), &paths)?,
            })
        })?;
        let mut conflicts = Vec::new();
        if Some(tip) != workspace.footing.git.head.as_ref() {
            let name = format!(
                "{}/{}-merge{}",
                self.context.folder.name(),
                self.turn_name(),
                self.state.attempts
            );
            let own = self.context.workflow.files(&workspace.site())?.own;
            let work = workspace.changes()?.work;
            let was_mid_merge = workspace.footing.unmerged.is_some()
                && !lane.with_conflict_markers(&work).is_empty();
            let saved = lane.save(&workspace.footing.git, &work, &own, &name)?;
            conflicts = lane.move_onto(&saved, tip, &paths)?;
            workspace.footing.git.head = Some(tip.clone());
            if !was_mid_merge {
                workspace.footing.unmerged = Some(saved.reference);
            }
        }
        let of_record = FileSet::read(main.root(), &paths)?;
        for path in &paths {
            let joined = self.join(path, &before.base, &before.lane, &of_record);
            if !joined.is_empty() {
                write_if_changed(&lane.root().join(path), &joined)?;
            }
        }
        keep(&self.shared_base(), &of_record)?;
        // A shared file with the user's uncommitted changes stays out of the commit.
        let users = main.changed_paths()?;
        workspace.footing.git.users.retain(|path, _| !paths.contains(path));
        for path in paths.into_iter().filter(|path| users.contains(path)) {
            workspace.footing.git.users.insert(path.clone(), lane.fingerprint(&path));
        }
        self.tell(Event::BaselineMoved {
            item: self.state.item.id.clone(),
            baseline: serde_json::to_value(&workspace.footing)?,
        });
        Ok(conflicts)
    }

    fn join(
        &self,
        path: &Utf8PathBuf,
        base: &FileSet,
        lane: &FileSet,
        landed: &FileSet,
    ) -> Vec<u8> {
        let copies = Copies::new(base.get(path), lane.get(path), landed.get(path));
        match () {
            () if copies.lane == copies.base || copies.lane == copies.landed => {
                copies.landed.to_vec()
            }
            () if copies.landed == copies.base => copies.lane.to_vec(),
            () => self.context.workflow.join(path, &copies),
        }
    }

    fn conflict(
        &self,
        workspace: &Workspace<'_>,
        conflicts: &[Conflict],
    ) -> Result<Option<Outcome>> {
        let unmarked: Vec<_> = conflicts
            .iter()
            .filter(|conflict| !conflict.marked)
            .map(|conflict| &conflict.path)
            .collect();
        if !unmarked.is_empty() {
            // Nothing in such a file would show whether an agent had settled it.
            let whole = workspace.footing.unmerged.as_deref().unwrap_or_default();
            keep(&self.turn_folder().join(super::set_aside::UNSETTLED), &whole)?;
            return Ok(Some(Outcome::Blocked {
                reason: format!(
                    "work that has landed changed or deleted the same files: {}",
                    listed(&unmarked)
                ),
            }));
        }
        if workspace.footing.unmerged.is_none() {
            return Ok(None);
        }
        let marked = workspace.repo()?.with_conflict_markers(&workspace.changes()?.work);
        let reason = format!(
            "This conflicts with work that has landed. Both sides stand between markers in: {}",
            listed(&marked)
        );
        Ok((!marked.is_empty()).then_some(Outcome::Unproven { reason }))
    }

    /// Copies what no commit carries into the user's tree: ignored files, and uncommitted shared ones.
    fn bring_home(&self, workspace: &Workspace<'_>, commit: Option<&CommitId>) -> Result<Outcome> {
        let (main, workflow) = (self.context.main_repo()?, &self.context.workflow);
        let mut ignored = Vec::new();
        for path in workflow.files(&workspace.site())?.own {
            ignored.extend(main.is_ignored(&path)?.then_some(path));
        }
        FileSet::read(workspace.root(), &ignored)?.write(main.root())?;
        let paths = workflow.shared_files();
        let base: FileSet = recall(&self.shared_base())?.unwrap_or_default();
        let (lane, of_record) =
            (FileSet::read(workspace.root(), &paths)?, FileSet::read(main.root(), &paths)?);
        for path in &paths {
            let joined = self.join(path, &base, &lane, &of_record);
            if !joined.is_empty() {
                write_if_changed(&main.root().join(path), &joined)?;
            }
        }
        Ok(Outcome::Proven(landed(workspace, commit)))
    }
}
