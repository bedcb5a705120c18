//! What each event changes in the state document.

use automator_core::{
    Answer, Ending, Event, ItemId, ItemState, Outcome, Phase, Record, Run, Status, Step, StepName,
};
use automator_engine::steps;
use automator_runs::RunFolder;
use automator_state::{Column, Decision, Lifecycle, Mark, StateDocument, key, timestamp};
use automator_text::{one_line, shortened};
use automator_workflows::kind::{KindSpec, Role};
use serde_json::Value;

use super::{ANSWER_WITH, SAVED_AS};
use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::record::describe::describe;
use automator_engine::session_name;

/// The whole text is in the journal, and a decision's is under Pending Decisions too.
const LONGEST_LOG_LINE: usize = 600;

/// A run, after the events that are to be shown.
pub(crate) struct Projection<'a> {
    pub project: &'a ProjectDir,
    pub folder: &'a RunFolder,
    pub run: &'a Run,
    pub spec: &'a KindSpec,
}

/// The columns that a step stands for.
fn columns(spec: &KindSpec, step: &str) -> &'static [Column] {
    match spec.step(step) {
        Some(step) => step.columns,
        None if step == steps::COMMIT => &[Column::Commit],
        None => &[],
    }
}

impl Projection<'_> {
    /// `is_live` says that a process runs it, and so is the judge of its status.
    pub fn apply(
        &self,
        document: &mut StateDocument,
        records: &[Record],
        is_live: bool,
    ) -> Result<()> {
        for record in records {
            if let Some(text) = describe(record) {
                document.append_log(record.time, &shortened(&one_line(&text), LONGEST_LOG_LINE));
            }
            self.track_session(document, record);
            match record.event.item().and_then(|item| self.run.item(item)) {
                Some(state) if state.item.extra => {
                    retrospective(document, self.spec, &state.item.id, record)?
                }
                Some(state) if self.run.is_planned(&state.item.id) => {
                    row(document, self.spec, state, &record.event)
                }
                _ => {}
            }
        }
        let is_about = |test: fn(&Event) -> bool| records.iter().any(|record| test(&record.event));
        if is_about(|event| {
            matches!(
                event,
                Event::ItemSetAside { .. } | Event::Decided { .. } | Event::Planned { .. }
            )
        }) {
            document.set_pending_decisions(&self.decisions());
        }
        if is_live
            || is_about(|event| {
                matches!(event, Event::RunStarted | Event::RunResumed | Event::RunEnded { .. })
            })
        {
            self.header(document, records)?;
        }
        Ok(())
    }

    fn track_session(&self, document: &mut StateDocument, record: &Record) {
        let name = |attempt, item: &ItemId, step| {
            session_name(self.project.store().slug(), self.folder, attempt, item.as_str(), step)
        };
        match &record.event {
            Event::AttemptStarted { item, step, attempt, worker: Some(_), .. } => {
                document.add_session(
                    &name(*attempt, item, step.as_str()),
                    item.as_str(),
                    step.as_str(),
                    record.time,
                );
            }
            Event::AttemptEnded { item, step, attempt, outcome, .. } => {
                let word = match outcome {
                    Outcome::Proven(_) => "proven",
                    Outcome::Unproven { .. } | Outcome::Blocked { .. } => "unproven",
                    _ => "cut off",
                };
                document.finish_session(&name(*attempt, item, step.as_str()), word, record.time);
            }
            _ => {}
        }
    }

    fn decisions(&self) -> Vec<Decision> {
        let decision = |state: &ItemState| {
            let Phase::Aside { reason, saved_ref } = &state.phase else { return None };
            let (id, saved) = (
                &state.item.id,
                saved_ref.as_ref().map(|name| format!("{SAVED_AS}{name}")).unwrap_or_default(),
            );
            let next = format!(
                "{ANSWER_WITH}`story-automator decide {id} retry --note TEXT` or `story-automator decide {id} skip`."
            );
            Some(Decision::new(id.as_str(), format!("{reason}{saved}{next}")))
        };
        self.run.items().filter_map(decision).collect()
    }

    fn header(&self, document: &mut StateDocument, records: &[Record]) -> Result<()> {
        let (status, last_step) = match self.run.status() {
            Status::Running => (Lifecycle::InProgress, None),
            Status::WrappingUp => (Lifecycle::ExecutionComplete, Some("step-04-wrapup")),
            Status::Ended(Ending::Complete, _) => (Lifecycle::Complete, Some("step-04-wrapup")),
            Status::Ended(Ending::Aborted, _) => (Lifecycle::Aborted, None),
            Status::Ended(..) => (Lifecycle::Paused, None),
            _ => return Ok(()),
        };
        document.set_status(status)?;
        let open = self.run.open_items().min_by_key(|state| (state.item.extra, state.lane));
        let step = open.and_then(ItemState::current).map(|current| current.step.name.as_str());
        document.set(key::CURRENT_STEP, last_step.or(step).unwrap_or("step-03-execute"))?;
        match open.or_else(|| self.run.items_left().next()) {
            Some(state) if state.item.extra => {}
            state => document.set(key::CURRENT_STORY, state.map(|state| state.item.id.as_str()))?,
        }
        let active: Vec<Value> = self.active_sessions().map(Value::from).collect();
        document.set(key::ACTIVE_SESSIONS, active)?;
        self.phases(document, status, records)
    }

    fn active_sessions(&self) -> impl Iterator<Item = String> {
        self.run.at_work().filter_map(|state| {
            let (attempt, current) =
                state.running().filter(|(attempt, _)| attempt.worker.is_some())?;
            let (item, step) = (state.item.id.as_str(), current.step.name.as_str());
            Some(session_name(self.project.store().slug(), self.folder, attempt.id, item, step))
        })
    }

    fn phases(
        &self,
        document: &mut StateDocument,
        status: Lifecycle,
        records: &[Record],
    ) -> Result<()> {
        let mut completed = document.steps_completed();
        let count = [Lifecycle::ExecutionComplete, Lifecycle::Complete]
            .iter()
            .position(|stage| *stage == status)
            .map_or(1, |at| at + 2);
        let phases = ["step-02-preflight", "step-03-execute", "step-04-wrapup"]
            .into_iter()
            .take(count)
            .map(str::to_owned);
        let new: Vec<String> = phases.filter(|phase| !completed.contains(phase)).collect();
        if !new.is_empty() {
            completed.extend(new);
            document.set(key::STEPS_COMPLETED, completed)?;
        }
        if let Some(end) =
            records.iter().rfind(|record| matches!(record.event, Event::RunEnded { .. }))
        {
            // Once for each stop: the list is one line, and Session References has them as they end.
            let ended =
                document.sessions().into_iter().filter(|session| session.status != "running");
            document.set(
                key::COMPLETED_SESSIONS,
                ended.map(|session| session.id).collect::<Vec<_>>(),
            )?;
            if status == Lifecycle::Complete {
                document.set(key::COMPLETED_AT, timestamp(end.time))?;
            }
        }
        Ok(())
    }
}

fn row(document: &mut StateDocument, spec: &KindSpec, state: &ItemState, event: &Event) {
    let story = state.item.id.as_str();
    let mut mark = |step: &str, mark: Mark| {
        columns(spec, step)
            .iter()
            .for_each(|column| document.set_cell(story, *column, mark.as_str()))
    };
    match event {
        Event::AttemptEnded { step, outcome: Outcome::Proven(_), .. } => {
            mark(step.as_str(), Mark::Done)
        }
        Event::StepSkipped { step, .. } => mark(step.as_str(), Mark::Skipped),
        Event::ItemOpened { steps, .. } | Event::StepsReplaced { steps, .. } => {
            opened(document, spec, story, steps)
        }
        Event::ItemDone { .. } => {
            skip_open(document, story, Column::STEPS);
            document.set_cell(story, Column::Status, "done");
        }
        Event::ItemSetAside { .. } => document.set_cell(story, Column::Status, "deferred"),
        Event::ItemSkipped { .. } | Event::Decided { answer: Answer::Skip, .. } => {
            document.set_cell(story, Column::Status, "skipped")
        }
        Event::Decided { .. } | Event::ItemReopened { .. } | Event::ItemParked { .. } => {
            document.set_cell(story, Column::Status, "pending")
        }
        _ => {}
    }
}

/// The steps to come are open again, and one that this item goes without reads as skipped.
fn opened(document: &mut StateDocument, spec: &KindSpec, story: &str, steps: &[Step]) {
    let coming: Vec<Column> =
        steps.iter().flat_map(|step| columns(spec, step.name.as_str())).copied().collect();
    let others: Vec<Column> =
        Column::STEPS.iter().filter(|column| !coming.contains(column)).copied().collect();
    skip_open(document, story, &others);
    coming.iter().for_each(|column| document.set_cell(story, *column, Mark::Open.as_str()));
    document.set_cell(story, Column::Status, "in-progress");
}

/// What an earlier try or another tool wrote stays.
fn skip_open(document: &mut StateDocument, story: &str, columns: &[Column]) {
    let row = document.row(story);
    for column in columns
        .iter()
        .filter(|column| row.as_ref().is_none_or(|row| row.mark(**column) == Mark::Open))
    {
        document.set_cell(story, *column, Mark::Skipped.as_str());
    }
}

fn retrospective(
    document: &mut StateDocument,
    spec: &KindSpec,
    item: &ItemId,
    record: &Record,
) -> Result<()> {
    let Some(epic) = spec.retrospective_of.and_then(|epic_of| epic_of(item)) else { return Ok(()) };
    let looks_back = |step: &StepName| spec.role(step.as_str()) == Some(Role::Retro);
    match &record.event {
        Event::AttemptEnded { step, outcome: Outcome::Proven(_), .. } if looks_back(step) => {
            document.set_retrospective(epic, None, record.time)?
        }
        Event::StepSkipped { step, reason, .. } if looks_back(step) => {
            document.set_retrospective(
                epic,
                Some(&shortened(&one_line(reason), LONGEST_LOG_LINE)),
                record.time,
            )?;
        }
        _ => {}
    }
    Ok(())
}
