//! The report of a run, gathered from its journal, its document and git. Displays are elsewhere.

mod items;
mod model;
mod next;
mod words;

use std::collections::HashMap;

use automator_core::{Ending, Event, Record};
use automator_git::{CommitId, Repo};
use automator_runs::Journal;
use automator_state::{Lifecycle, StateDocument, key};
use jiff::Timestamp;

pub use self::model::{Changes, Condition, Delay, ItemReport, Report, Standing, StepReport};
pub use self::words::{duration, spend, tokens};
use crate::attempts::attempts_in;
use crate::ledger::{Entry, Ledger};
use crate::status::{forecast, waits};
use crate::{Result, StoredRun};

impl StoredRun {
    /// What was done and its proof, what is open and why, and what it all cost.
    pub fn report(&self) -> Result<Report> {
        let mut report = self.report_without_git()?;
        // A repository that has gone or was rewritten costs the report its line counts, no more.
        if let Ok(Some(repo)) = Repo::open(self.project.root(), &self.project.git()) {
            for item in &mut report.items {
                item.changes = item.commits.as_deref().and_then(|range| changes(&repo, range));
            }
        }
        report.changes = report.items.iter().filter_map(|item| item.changes).reduce(Changes::plus);
        Ok(report)
    }

    /// The [report](StoredRun::report) without the counts of changed lines. It starts no process,
    /// so a display may ask for it at each new [revision](StoredRun::revision).
    pub fn report_without_git(&self) -> Result<Report> {
        let document = self.document()?;
        let project = self.project.root().file_name().unwrap_or_default().to_owned();
        let title = document.scalar(key::EPIC_NAME).unwrap_or_default();
        let mut report = Report {
            project,
            state_file: self.state_file(),
            kind: Self::kind(&document),
            title,
            condition: self.written_condition(&document),
            started_at: document.created_at(),
            as_of: document.last_updated(),
            items: items::written(&document),
            ..Report::default()
        };
        match self.replay() {
            Ok((ledger, history)) if ledger.run.items().next().is_some() => {
                self.add_history(&mut report, &ledger, &history);
            }
            Ok(_) => self.add_titles(&mut report),
            Err(error) => report.reason = Some(error.to_string()),
        }
        if report.condition.is_live() {
            report.as_of = Some(Timestamp::now());
        }
        next::advise(self, &mut report);
        Ok(report)
    }

    /// In one pass, so that both tell of the same moment.
    fn replay(&self) -> Result<(Ledger, Vec<Record>)> {
        let (mut ledger, mut history) = (Ledger::default(), Vec::new());
        Journal::read(&self.folder.journal(), |entry: Entry| {
            ledger.apply(&entry);
            if let Entry::Record(record) = entry {
                history.push(record);
            }
        })?;
        Ok((ledger, history))
    }

    fn written_condition(&self, document: &StateDocument) -> Condition {
        match (self.finish(document), document.lifecycle()) {
            (Some(Ending::Aborted), _) => Condition::Aborted,
            (Some(_), _) => Condition::Complete,
            _ if self.is_live() => Condition::Running,
            (_, Some(Lifecycle::InProgress | Lifecycle::ExecutionComplete)) => Condition::Ownerless,
            _ => Condition::Paused,
        }
    }

    fn add_history(&self, report: &mut Report, ledger: &Ledger, history: &[Record]) {
        let run = &ledger.run;
        match (run.status(), report.condition) {
            (automator_core::Status::Ended(ending, reason), _) if *ending != Ending::Complete => {
                report.reason = Some(reason.clone());
            }
            (_, Condition::Running) if run.stopping().is_some() => {
                report.condition = Condition::Stopping;
            }
            _ => {}
        }
        report.has_journal = true;
        report.started_at = history.first().map(|record| record.time);
        report.as_of = history.iter().rfind(|record| is_work(record)).map(|record| record.time);
        (report.usage, report.launches_without_cost) = (run.spent(), ledger.launches_without_cost);
        if report.condition != Condition::Aborted {
            (report.forecast, report.waits) = (forecast(ledger), waits(ledger));
        }
        report.delays = history.iter().filter_map(delay).collect();
        report.attempts = attempts_in(history);
        report.steps = items::by_step(&report.attempts);
        report.steps.iter_mut().for_each(|step| step.proof = None);
        report.items.retain(|item| !run.is_planned(&item.id.as_str().into()));
        report.items.extend(items::planned(run, history, &report.attempts));
        if !report.condition.is_live() {
            self.mark_stopped(report);
        }
    }

    /// Without an owner, an item runs only while its agent lives on.
    fn mark_stopped(&self, report: &mut Report) {
        for item in report.items.iter_mut().filter(|item| item.standing == Standing::Running) {
            let attempt = report.attempts.iter().rfind(|attempt| attempt.item == item.id);
            if !attempt.is_some_and(|attempt| self.log_of(attempt).is_running()) {
                (item.standing, item.since) = (Standing::Begun, None);
            }
        }
    }

    /// A document names its stories by id alone.
    fn add_titles(&self, report: &mut Report) {
        let Ok(board) = self.project.stories() else { return };
        let mut titles = HashMap::new();
        for story in &board.stories {
            titles.extend(story.id.iter().chain([&story.key]).map(|name| (name, &story.title)));
        }
        for item in &mut report.items {
            item.title = titles.get(&item.id).map(ToString::to_string).unwrap_or_default();
        }
    }
}

/// An answer or an edit in the morning does not make the night longer.
fn is_work(record: &Record) -> bool {
    matches!(
        record.event,
        Event::RunStarted
            | Event::AttemptStarted { .. }
            | Event::AttemptEnded { .. }
            | Event::RunEnded { ending: Ending::Complete | Ending::Paused, .. }
    )
}

fn delay(record: &Record) -> Option<Delay> {
    let Event::AgentHeld { agent, until, reason } = &record.event else { return None };
    let (agent, reason) = (agent.to_string(), reason.clone());
    Some(Delay { agent, from: record.time, until: (*until)?, reason })
}

fn changes(repo: &Repo, range: &str) -> Option<Changes> {
    let (from, to) = range.split_once("..")?;
    let commit = |id: &str| CommitId::try_from(id.to_owned()).ok();
    let from = if from.is_empty() { None } else { Some(commit(from)?) };
    let counts = repo.line_counts(from.as_ref(), &commit(to)?, |_| false).ok()?;
    Some(Changes { files: counts.files, added: counts.added, removed: counts.removed })
}

impl Changes {
    fn plus(self, other: Self) -> Self {
        Self {
            files: self.files + other.files,
            added: self.added + other.added,
            removed: self.removed + other.removed,
        }
    }
}
