//! The merge queue: a lane's work is merged and checked in the lane, and only then does the
//! user's branch move. The engine runs one landing at a time.

use automator_core::{Attempt, Event, Outcome, Proof, StepState};
use automator_git::{Baseline, CommitId, GitError, Obstacle};
use automator_supervisor::Session;
use automator_workflows::Tree;
use automator_workflows::kind::listed;

use super::commit::{Committed, HOOK_REFUSED};
use super::file_set::{FileSet, keep, recall};
use super::lane_record::{Edited, LaneRecord, Pending};
use super::session::wait;
use super::set_aside::UNSETTLED;
use super::{Errand, Workspace};
use crate::error::{Error, Result};
use crate::project::scratch::remove_folder;
use crate::project::sessions::CHECKS;

/// How often one attempt starts anew because the branch moved while it was checked.
const ROUNDS: usize = 10;

/// One attempt at landing.
struct Landing<'a> {
    errand: &'a Errand<'a>,
    workspace: Workspace<'a>,
    record: LaneRecord,
    /// What the attempt before this one was refused for.
    feedback: Option<&'a str>,
}

impl Errand<'_> {
    pub(super) fn land(&self, attempt: &Attempt, current: &StepState) -> Result<Outcome> {
        let proof_file = self.turn_folder().join("landed.json");
        let (proof, refs): (Proof, Vec<String>) = match recall(&proof_file)? {
            Some(landed) => landed,
            None => {
                let mut landing = Landing::new(self, current)?;
                // A fix has changed the work since its checks.
                landing.record.is_mixed |= attempt.number > 1;
                let landed = match landing.run() {
                    Ok(Outcome::Proven(proof)) => (proof, landing.record.refs),
                    other => return landing.tell_footing().and(other),
                };
                // The worktree is the only other witness, and it is about to go.
                keep(&proof_file, &landed)?;
                landed
            }
        };
        self.remove_lane();
        let main = self.context.main_repo()?;
        if let Err(error) = refs.iter().try_for_each(|name| main.delete_saved(name)) {
            self.remark(format!("a ref stays, and `story-automator clean` removes it: {error}"));
        }
        Ok(Outcome::Proven(proof))
    }
}

impl<'a> Landing<'a> {
    fn new(errand: &'a Errand<'a>, current: &'a StepState) -> Result<Self> {
        let record = LaneRecord::read(&errand.turn_folder())?;
        let workspace = match record.footing.clone() {
            Some(footing) => Workspace::with(errand.context, errand.state, footing),
            None => Workspace::of(errand.context, errand.state),
        }?;
        Ok(Self { errand, workspace, record, feedback: current.feedback.as_deref() })
    }

    fn run(&mut self) -> Result<Outcome> {
        self.finish_merge()?;
        for _ in 0..ROUNDS {
            let (tip, shared) = self.errand.context.look_at_branch()?;
            if let Some(commit) = self.landed_already()? {
                let _landing = self.errand.context.users_branch();
                return self.errand.bring_home(&self.workspace, &self.record, Some(&commit));
            }
            if let Some(outcome) = self.try_on(&tip, shared)? {
                return Ok(outcome);
            }
        }
        Err(Error::refused(
            format!("your branch moved {ROUNDS} times while its merged work was being checked"),
            "resume once it stands still",
        ))
    }

    fn landed_already(&self) -> Result<Option<CommitId>> {
        let Some(footing) = &self.record.footing else { return Ok(None) };
        let main = self.errand.context.main_repo()?;
        Ok(main.find_commit(footing.git.head.as_ref(), &self.errand.trailer("Item"))?)
    }

    /// `None` if the user's branch is no longer at `tip`.
    fn try_on(&mut self, tip: &Baseline, shared: FileSet) -> Result<Option<Outcome>> {
        // Merging over an open conflict would put markers within markers.
        let obstacle = match self.conflict()? {
            None => self.merge(tip, shared)?,
            open => open,
        };
        if obstacle.is_some() {
            return Ok(obstacle);
        }
        if self.record.is_mixed && !self.errand.state.item.extra {
            match self.errand.run_checks(&self.workspace)? {
                Outcome::Proven(_) => {}
                Outcome::Unproven { reason } => {
                    let reason = format!("On top of the work that has landed: {reason}");
                    return Ok(Some(Outcome::Unproven { reason }));
                }
                other => return Ok(Some(other)),
            }
        }
        let was_refused = self.feedback.is_some_and(|last| last.starts_with(HOOK_REFUSED));
        match self.errand.finish_and_commit(&self.workspace)? {
            // A hook that refuses twice will refuse every lane, so the run pauses.
            Committed::Refused(reason) if was_refused && reason.starts_with(HOOK_REFUSED) => {
                Ok(Some(Outcome::Halted { reason }))
            }
            Committed::Refused(reason) => Ok(Some(Outcome::Unproven { reason })),
            Committed::Doubted(reason) => Ok(Some(Outcome::Blocked { reason })),
            Committed::Nothing => self.advance(tip, None),
            Committed::At(commit) => self.advance(tip, Some(&commit)),
        }
    }

    fn advance(&self, tip: &Baseline, commit: Option<&CommitId>) -> Result<Option<Outcome>> {
        let context = self.errand.context;
        let (main, shared) = (context.main_repo()?, context.workflow().shared_files());
        let _landing = context.users_branch();
        match commit.map_or(Ok(()), |commit| main.fast_forward(tip, commit)) {
            Ok(()) => self.errand.bring_home(&self.workspace, &self.record, commit).map(Some),
            Err(GitError::Blocked(Obstacle::WouldOverwrite(paths)))
                if !paths.iter().all(|path| shared.contains(path)) =>
            {
                Err(Error::refused(
                    format!("it cannot land over your uncommitted changes to: {}", listed(&paths)),
                    "commit them or move them away, then resume",
                ))
            }
            // The next round takes in what the user has done, or says why it cannot.
            Err(GitError::Blocked(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Puts the lane's work on top of `tip`, with the shared files joined. Gives what stops it.
    fn merge(&mut self, tip: &Baseline, shared: FileSet) -> Result<Option<Outcome>> {
        let (errand, workflow) = (self.errand, self.errand.context.workflow());
        let (lane, changes) = (self.workspace.repo()?, self.workspace.changes()?);
        if changes.branch_changed || lane.operation_in_progress().is_some() {
            // Moving the lane would move a branch that is not ours.
            let reason = "the agent left its worktree on another branch, or in a merge".to_owned();
            return Ok(Some(Outcome::Blocked { reason }));
        }
        let head = tip.head.as_ref().ok_or_else(|| Error::failed("your branch has no commit"))?;
        let (paths, own) = (workflow.shared_files(), workflow.files(&self.workspace.site())?.own);
        let (run, turn) = (errand.context.folder.name(), errand.turn_name());
        let name =
            format!("{run}/{turn}-merge{}-{}", errand.state.attempts, self.record.refs.len());
        let mut footing = self.workspace.footing.clone();
        let plan = lane.plan_move((&footing.git, &changes), head, &paths, (&name, &own))?;
        if plan.brings_changes() {
            self.forget_checks()?;
        }
        // A shared file with the user's uncommitted changes stays out of the commit.
        let scaffolding = &mut footing.git.scaffolding;
        scaffolding.retain(|path, _| !paths.contains(path) && !changes.work.contains(path));
        scaffolding.extend(tip.users.keys().map(|path| (path.clone(), None)));
        (footing.git.head, footing.unmerged) = (Some(head.clone()), None);
        let record = &mut self.record;
        let base = std::mem::replace(&mut record.shared, shared);
        let shared = Edited { base, lane: FileSet::read(lane.root(), &paths)? };
        record.is_mixed |= plan.brings_changes();
        record.refs.extend(plan.saved.clone());
        (record.footing, record.pending) = (Some(footing), Some(Pending { plan, shared }));
        record.write(&errand.turn_folder())?;
        self.finish_merge()?;
        self.conflict()
    }

    /// Carries out the merge that the record promises.
    fn finish_merge(&mut self) -> Result<()> {
        let (errand, record) = (self.errand, &mut self.record);
        let (Some(Pending { plan, shared }), Some(footing)) =
            (record.pending.take(), &mut record.footing)
        else {
            return Ok(());
        };
        let conflicts = self.workspace.repo()?.make_move(&plan)?;
        let paths = errand.context.workflow().shared_files();
        errand.write_joined(self.workspace.root(), &paths, &shared, &record.shared)?;
        footing.unmerged = plan.saved.filter(|_| !conflicts.is_empty());
        self.workspace.footing = footing.clone();
        let with = |marked: bool| {
            let found = conflicts.iter().filter(|conflict| conflict.marked == marked);
            found.map(|conflict| conflict.path.clone()).collect()
        };
        (record.marked, record.unmarked) = (with(true), with(false));
        record.write(&errand.turn_folder())
    }

    /// Results for another tip say nothing of this one.
    fn forget_checks(&self) -> Result<()> {
        let folder = self.errand.folder().join(CHECKS);
        for session in automator_fs::list(&folder)?.into_iter().map(Session::at) {
            session.stop().map_err(Error::failed)?;
            wait(&session)?;
        }
        remove_folder(&folder)
    }

    fn conflict(&self) -> Result<Option<Outcome>> {
        if !self.record.unmarked.is_empty() {
            // Nothing in such a file would show whether an agent had settled it.
            keep(&self.errand.turn_folder().join(UNSETTLED), &self.record.unmarked)?;
            let files = listed(&self.record.unmarked);
            let reason = format!(
                "it conflicts with work that has landed, in files that are binary, deleted or renamed: {files}"
            );
            return Ok(Some(Outcome::Blocked { reason }));
        }
        let marked = self.workspace.repo()?.with_conflict_markers(&self.record.marked);
        let reason = format!(
            "This conflicts with work that has landed. Both sides stand between markers in: {}",
            listed(&marked)
        );
        Ok((!marked.is_empty()).then_some(Outcome::Unproven { reason }))
    }

    /// Later steps and a set-aside read the baseline from the journal.
    fn tell_footing(&self) -> Result<()> {
        let (state, baseline) = (self.errand.state, serde_json::to_value(&self.workspace.footing)?);
        if baseline != state.baseline {
            self.errand.tell(Event::BaselineMoved { item: state.item.id.clone(), baseline });
        }
        Ok(())
    }
}
