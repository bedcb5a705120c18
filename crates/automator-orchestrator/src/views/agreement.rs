//! Where a run's records and the workflow's own files disagree.

use automator_core::{Event, Phase, Record, Run};
use automator_state::{Column, Lifecycle, StateDocument};
use automator_workflows::kind::{Finding, RunView, Severity};
use jiff::Timestamp;

use crate::record::files::RunFiles;
use crate::record::journal::RunState;

pub(crate) fn truth_findings(
    stored: &RunFiles,
    document: &StateDocument,
    run_state: Option<&RunState>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let unsettled = run_state
        .into_iter()
        .flat_map(|run_state| run_state.progress.run.items())
        .find(|state| !state.is_settled());
    if let Some(state) = unsettled.filter(|_| {
        document.lifecycle() == Some(Lifecycle::Complete) && stored.finish(document).is_none()
    }) {
        findings.push(Finding::new(
            "truth",
            Severity::Warning,
            format!("the document says COMPLETE, and {} is not done", state.item.id),
            "`story-automator resume` goes on with it",
        ));
    }
    let (is_finished, mut document) = (stored.finish(document).is_some(), document.clone());
    let run = run_state.map(|run_state| with_undone_reopened(run_state, &mut document));
    run_state.into_iter().for_each(|run_state| count_redos_as_done(run_state, &mut document));
    let work = run_state.and_then(|run_state| Some(&run_state.work.as_ref()?.data));
    let view = RunView::new(stored.project.root(), &document, work.zip(run.as_ref()), is_finished);
    // The checkout's files are behind until the user merges the run's branch.
    let is_behind = run_state.is_some_and(|it| it.progress.handover.unmerged_branch.is_some());
    if let Some(of_the_kind) = stored.spec(&document).findings.filter(|_| !is_behind) {
        findings.extend(of_the_kind(&view));
    }
    findings
}

/// The records of a run that is over still call an item done after `undo` has reopened it.
fn with_undone_reopened(run_state: &RunState, document: &mut StateDocument) -> Run {
    let (progress, mut run) = (&run_state.progress, run_state.progress.run.clone());
    for state in progress.run.items().filter(|state| state.phase == Phase::Done) {
        let item = state.item.id.clone();
        if progress.record_of(&item).undone_by.is_some() {
            document.set_cell(item.as_str(), Column::Status, "pending");
            run.apply(&Record::new(Timestamp::now(), Event::ItemReopened { item }));
        }
    }
    run
}

/// An item that waits to be changed by `redo` is rightly still done in its files.
fn count_redos_as_done(run_state: &RunState, document: &mut StateDocument) {
    let progress = &run_state.progress;
    for state in progress.run.items().filter(|state| state.phase == Phase::Waiting) {
        if progress.record_of(&state.item.id).redo.is_some() {
            document.set_cell(state.item.id.as_str(), Column::Status, "done");
        }
    }
}
