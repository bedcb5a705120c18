//! The report of a run, gathered from its journal, its document and git. Displays are elsewhere.

mod diffs;
mod items;
mod model;
pub(crate) mod next;
mod words;

use automator_core::{Ending, Event, Inferred, ItemId, Record, Run};
use automator_git::{CommitId, Repo};
use automator_runs::Journal;
use automator_state::{Lifecycle, StateDocument, key};
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::record::document::kind_of;
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, RunState};
use crate::views::attempts::attempts_in;
use crate::views::change::all_changes;
use crate::views::logs::log_of;
use crate::views::status::{forecast, waits};

pub use self::model::{Changes, Condition, Delay, ItemReport, Release, Report, StepReport};
pub use self::words::{duration, spend, tokens};
pub use super::standing::Standing;

pub(crate) fn item_named(stored: &RunFiles, name: &str) -> Result<String> {
    let report = report_without_git(stored)?;
    let items: Vec<ItemId> = report.items.into_iter().map(|item| item.id.into()).collect();
    stored
        .spec(&stored.document()?)
        .find_item(items.iter(), name)
        .map(ItemId::to_string)
        .ok_or_else(|| {
            let cause = format!("this run has no item `{name}`");
            Error::refused(cause, "`story-automator status` lists its items")
        })
}

pub(crate) fn read_report(stored: &RunFiles) -> Result<Report> {
    let mut report = report_without_git(stored)?;
    // A repository that has gone or was rewritten costs the report its line counts, no more.
    if let Ok(Some(repo)) = Repo::open(stored.project.root(), &stored.project.git()) {
        for item in &mut report.items {
            item.changes =
                item.ranges().filter_map(|range| changes(&repo, range)).reduce(Changes::plus);
        }
    }
    diffs::add_diffs(&mut report.items, all_changes(stored));
    report.changes = report.items.iter().filter_map(|item| item.changes).reduce(Changes::plus);
    Ok(report)
}

pub(crate) fn report_without_git(stored: &RunFiles) -> Result<Report> {
    let document = stored.document()?;
    let project = stored.project.root().file_name().unwrap_or_default().to_owned();
    let title = document.scalar(key::EPIC_NAME).unwrap_or_default();
    let mut report = Report {
        project,
        state_file: stored.state_file(),
        kind: kind_of(&document),
        title,
        condition: written_condition(stored, &document),
        started_at: document.created_at(),
        as_of: document.last_updated(),
        items: items::written(&document),
        ..Report::default()
    };
    match replay(stored) {
        Ok((run_state, history)) if run_state.progress.run.items().next().is_some() => {
            add_history(stored, &mut report, &run_state, &history);
        }
        Ok(_) => add_titles(stored, &document, &mut report),
        Err(error) => report.reason = Some(error.to_string()),
    }
    if report.condition.is_live() {
        report.as_of = Some(Timestamp::now());
    }
    next::advise(stored, &mut report);
    Ok(report)
}

/// In one pass, so that both tell of the same moment.
fn replay(stored: &RunFiles) -> Result<(RunState, Vec<Record>)> {
    let (mut run_state, mut history) = (RunState::default(), Vec::new());
    Journal::read(&stored.folder.journal(), |entry: Entry| {
        run_state.apply(&entry);
        history.extend(entry.into_record());
    })?;
    Ok((run_state, history))
}

fn written_condition(stored: &RunFiles, document: &StateDocument) -> Condition {
    match (stored.finish(document), document.lifecycle()) {
        (Some(Ending::Aborted), _) => Condition::Aborted,
        (Some(_), _) => Condition::Complete,
        _ if stored.is_live() => Condition::Running,
        (_, Some(Lifecycle::InProgress | Lifecycle::ExecutionComplete)) => Condition::Ownerless,
        _ => Condition::Paused,
    }
}

fn add_history(stored: &RunFiles, report: &mut Report, run_state: &RunState, history: &[Record]) {
    let run = &run_state.progress.run;
    match (run.status(), report.condition) {
        (automator_core::Status::Ended(ending, _), _) if *ending != Ending::Complete => {
            report.reason = run.why_it_stands_still();
        }
        (_, Condition::Running) if run.stopping().is_some() => {
            report.condition = Condition::Stopping;
        }
        _ => {}
    }
    report.has_journal = true;
    if !report.condition.is_live() {
        let handover = run_state.progress.handover.clone();
        report.next = next::checkout_commands(&handover);
        (report.unmerged_branch, report.installs) = (handover.unmerged_branch, handover.installs);
        report.uncommitted = handover.uncommitted;
    }
    report.started_at = history.first().map(|record| record.time);
    report.as_of = history.iter().rfind(|record| is_work(record)).map(|record| record.time);
    (report.usage, report.launches_without_cost) = (run.spent(), run_state.launches_without_cost);
    if report.condition != Condition::Aborted {
        (report.forecast, report.waits) = (forecast(stored, run_state), waits(run_state));
    }
    report.delays = history.iter().filter_map(delay).collect();
    report.released = releases(run);
    report.attempts = attempts_in(history);
    report.steps = items::by_step(&report.attempts);
    report.steps.iter_mut().for_each(|step| step.proof = None);
    report.items.retain(|item| !run.is_planned(&item.id.as_str().into()));
    report.items.extend(items::planned(run, history, &report.attempts));
    add_held(stored, report, run);
    add_since(stored, report, run_state);
    if !report.condition.is_live() {
        mark_stopped(stored, report);
    }
}

/// A plan names each held item of its backlog as an extra that is skipped. It needs the user.
fn add_held(stored: &RunFiles, report: &mut Report, run: &Run) {
    let epic_of = stored.project.kinds().spec(&report.kind).retrospective_of;
    for item in report.items.iter_mut().filter(|it| it.extra && it.standing == Standing::Skipped) {
        let id = ItemId::from(item.id.as_str());
        if run.is_planned(&id) && epic_of.is_none_or(|epic_of| epic_of(&id).is_none()) {
            item.for_a_person.extend(item.reason.clone());
        }
    }
}

/// What people have done beside the run: its pull request, new items, and work taken out.
fn add_since(stored: &RunFiles, report: &mut Report, run_state: &RunState) {
    report.branch = run_state.setup.delivery.as_ref().map(|delivery| delivery.branch.clone());
    report.pull_request = run_state.pull_request.as_ref().map(|(url, _)| url.clone());
    report.added.clone_from(&run_state.added);
    report.added.retain(|item| !run_state.controls.range.contains(item));
    let spec = stored.project.kinds().spec(&report.kind);
    let is_over = matches!(report.condition, Condition::Complete | Condition::Aborted);
    report.next.extend(next::command_for_added(run_state, &spec, is_over));
    for item in &mut report.items {
        if let Some(commit) = run_state.progress.record_of(&item.id.as_str().into()).undone_by {
            item.remarks.push(format!("its code was taken out by {}", commit.short()));
            if item.standing == Standing::Done {
                item.standing = Standing::Waiting;
            }
        }
    }
}

/// Without an owner, an item runs only while its agent lives on.
fn mark_stopped(stored: &RunFiles, report: &mut Report) {
    for item in report.items.iter_mut().filter(|item| item.standing == Standing::Running) {
        let attempt = report.attempts.iter().rfind(|attempt| attempt.item == item.id);
        if !attempt.is_some_and(|attempt| log_of(stored, attempt).is_running()) {
            (item.standing, item.since) = (Standing::Begun, None);
        }
    }
}

/// A document names its stories by id alone.
fn add_titles(stored: &RunFiles, document: &StateDocument, report: &mut Report) {
    let Some(adoption) = stored.spec(document).adoption else { return };
    let titles = adoption.titles(stored.project.root());
    for item in &mut report.items {
        item.title = titles.get(&item.id).cloned().unwrap_or_default();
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

fn releases(run: &Run) -> Vec<Release> {
    let release = |(line, from): (&Inferred, Vec<&ItemId>)| Release {
        item: line.item.to_string(),
        from: from.iter().map(ToString::to_string).collect(),
        needs: run
            .item(&line.item)
            .iter()
            .flat_map(|it| &it.item.after)
            .map(ToString::to_string)
            .collect(),
        why: Some(line.why.clone()).filter(|why| !why.is_empty()),
    };
    run.releases().map(release).collect()
}

fn delay(record: &Record) -> Option<Delay> {
    let (Event::AgentHeld { agent, until, reason } | Event::ModelHeld { agent, until, reason, .. }) =
        &record.event
    else {
        return None;
    };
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
