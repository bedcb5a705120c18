//! What happens when a run stops: the wrap-up, and a true state for the next resume.

use automator_core::{Actor, Ending, Event, Phase, Record, Status, Stop};
use automator_workflows::Tree;

use super::Runner;
use crate::Result;
use crate::document::{add_learnings, lessons, summary};
use crate::good_board::offer_good_board;
use crate::jobs::{Workspace, listed};
use crate::ledger::{CleanStop, Entry};
use crate::put_away::put_away;
use crate::work::Work;

impl Runner {
    pub(super) fn wrap_up(&mut self) -> Result<()> {
        if let Some(reason) = self.work_left() {
            self.keeper.record(Event::RunEnded { ending: Ending::Paused, reason });
            return Ok(());
        }
        let ledger = &self.keeper.ledger;
        let (lessons, reason) =
            (lessons(&ledger.run, &self.keeper.stored.history()?), summary(&ledger.run));
        if matches!(self.context.work, Work::Stories(_)) {
            let file =
                self.context.project.root().join(&self.context.records.folder).join("learnings.md");
            add_learnings(
                &self.context.project,
                &file,
                ledger.setup.created_at,
                self.context.folder.name(),
                &lessons,
            )?;
        }
        self.keeper.amend(move |document| {
            lessons.iter().for_each(|lesson| document.add_learning(lesson));
            Ok(())
        });
        for state in self.keeper.ledger.run.items().filter(|it| it.phase == Phase::Skipped) {
            self.context.workflow().skipped(&state.item)?;
        }
        self.keeper.record(Event::RunEnded { ending: Ending::Complete, reason });
        Ok(())
    }

    pub(super) fn close(
        &mut self,
        ending: Ending,
        listener: &mut dyn FnMut(&Record),
    ) -> Result<()> {
        self.context.workflow().stopped()?;
        if ending != Ending::Complete {
            self.note_stop();
        }
        if ending == Ending::Aborted {
            self.keeper.save_lanes();
        }
        self.save(listener)?;
        let (context, stored) = (&self.context, &self.keeper.stored);
        let record = context.record_to_commit().filter(|_| ending == Ending::Complete);
        if let Some(trouble) = put_away(stored, context.repo.as_ref(), ending, record)? {
            listener(&Record::new(
                jiff::Timestamp::now(),
                Event::Noted { item: None, message: trouble },
            ));
        }
        Ok(())
    }

    /// While every agent is held, hours may pass in which whatever changes is the user's doing.
    pub(super) fn note_wait(&mut self) {
        let ledger = &self.keeper.ledger;
        if *ledger.run.status() == Status::Running
            && ledger.run.outstanding().is_empty()
            && ledger.clean_stop.is_none()
        {
            self.note_stop();
        }
    }

    pub(super) fn end_wait(&mut self) {
        if let Err(error) = self.keeper.reconcile_open_items(&self.context, None) {
            let reason = format!("{error}{}", offer_good_board(&self.context.folder, &error));
            self.keeper.note(Entry::Reconciled);
            self.keeper.record(Event::StopRequested { stop: Stop::Pause, reason });
        }
    }

    fn note_stop(&mut self) {
        match self.clean_stop() {
            Ok(stop) => self.keeper.note(Entry::Stopped(stop)),
            // Often the very trouble that stopped the run, which has been told already.
            Err(error) => tracing::warn!(%error, "the tree at the stop is not recorded"),
        }
    }

    /// Why the run is not complete after all, going by the workflow's files as they are now.
    fn work_left(&self) -> Option<String> {
        let (context, run) = (&self.context, &self.keeper.ledger.run);
        let Work::Stories(_) = context.work else { return None };
        let fresh = match context.work.load(
            &context.project,
            &context.policy,
            &context.prompts,
            &context.controls.range,
        ) {
            Ok(fresh) => fresh.workflow,
            Err(error) => {
                return Some(format!("{error}{}", offer_good_board(&context.folder, &error)));
            }
        };
        let undone = run
            .items()
            .filter(|state| state.phase == Phase::Done && fresh.has_work_left(&state.item));
        let undone: Vec<&str> = undone.map(|state| state.item.id.as_str()).collect();
        (!undone.is_empty()).then(|| {
            format!("the board has work again for {}; a resume takes it up", listed(&undone))
        })
    }

    fn clean_stop(&self) -> Result<CleanStop> {
        let (context, mut stop) = (&*self.context, CleanStop::default());
        for state in self.keeper.ledger.run.open_items() {
            let workspace = Workspace::of(context, state)?;
            // Nothing says `done` in the morning that has not been checked and committed.
            if state.current().is_some_and(|current| current.step.actor != Actor::Agent) {
                context.workflow().retract(&workspace.site())?;
            }
            stop.positions
                .insert(state.item.id.clone(), context.workflow().position(&workspace.site())?);
            if state.lane.is_none() {
                stop.touched = workspace.changed()?;
            }
        }
        if let Some(repo) = &context.repo {
            (stop.head, stop.branch) = (repo.head()?, repo.branch()?);
            stop.dirty = repo.dirty_fingerprints(|path| context.records.holds(path))?;
        }
        Ok(stop)
    }
}
