//! What happens when a run stops: the wrap-up, and a true state for the next resume.

use automator_core::{Actor, Ending, Event, Phase, Record, Status, Stop};
use automator_workflows::Tree;
use automator_workflows::kind::listed;

use super::RunLoop;
use crate::error::Result;
use crate::old_engine::Workspace;
use crate::old_engine::good_board::offer_good_board;
use crate::record::document::{add_learnings, lessons, summary};
use crate::record::journal::{CleanStop, Entry};
use crate::runs::tidy::tidy_up;

impl RunLoop {
    pub(super) fn wrap_up(&mut self) -> Result<()> {
        if let Some(reason) = self.work_left() {
            self.writer.record(Event::RunEnded { ending: Ending::Paused, reason });
            return Ok(());
        }
        let run_state = &self.writer.run_state;
        let (lessons, reason) =
            (lessons(&run_state.run, &self.writer.stored.history()?), summary(&run_state.run));
        if self.context.spec.keeps_record {
            let file =
                self.context.project.root().join(&self.context.records.folder).join("learnings.md");
            add_learnings(
                &self.context.project,
                &file,
                run_state.setup.created_at,
                self.context.folder.name(),
                &lessons,
            )?;
        }
        self.writer.amend(move |document| {
            lessons.iter().for_each(|lesson| document.add_learning(lesson));
            Ok(())
        });
        for state in self.writer.run_state.run.items().filter(|it| it.phase == Phase::Skipped) {
            self.context.workflow().skipped(&state.item)?;
        }
        self.writer.record(Event::RunEnded { ending: Ending::Complete, reason });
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
            self.writer.save_lanes();
        }
        self.save(listener)?;
        let (context, stored) = (&self.context, &self.writer.stored);
        let record = context.record_to_commit().filter(|_| ending == Ending::Complete);
        if let Some(trouble) = tidy_up(stored, context.repo.as_ref(), ending, record)? {
            listener(&Record::new(
                jiff::Timestamp::now(),
                Event::Noted { item: None, message: trouble },
            ));
        }
        Ok(())
    }

    /// While every agent is held, hours may pass in which whatever changes is the user's doing.
    pub(super) fn note_wait(&mut self) {
        let run_state = &self.writer.run_state;
        if *run_state.run.status() == Status::Running
            && run_state.run.outstanding().is_empty()
            && run_state.clean_stop.is_none()
        {
            self.note_stop();
        }
    }

    pub(super) fn end_wait(&mut self) {
        if let Err(error) = self.writer.reconcile_open_items(&self.context, None) {
            let reason = format!("{error}{}", offer_good_board(&self.context.folder, &error));
            self.writer.note(Entry::Reconciled);
            self.writer.record(Event::StopRequested { stop: Stop::Pause, reason });
        }
    }

    fn note_stop(&mut self) {
        match self.clean_stop() {
            Ok(stop) => self.writer.note(Entry::Stopped(stop)),
            // Often the very trouble that stopped the run, which has been told already.
            Err(error) => tracing::warn!(%error, "the tree at the stop is not recorded"),
        }
    }

    /// Why the run is not complete after all, going by the workflow's files as they are now.
    fn work_left(&self) -> Option<String> {
        let (context, run) = (&self.context, &self.writer.run_state.run);
        if !context.spec.keeps_record {
            return None;
        }
        let fresh = match context.load_again() {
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
        for state in self.writer.run_state.run.open_items() {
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
