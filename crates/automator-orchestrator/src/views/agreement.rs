//! Where a run's records and the workflow's own files disagree.

use automator_state::{Lifecycle, StateDocument};
use automator_workflows::kind::{Finding, RunView, Severity};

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
    let journal = run_state
        .and_then(|run_state| Some((&run_state.work.as_ref()?.data, &run_state.progress.run)));
    let view =
        RunView::new(stored.project.root(), document, journal, stored.finish(document).is_some());
    // The checkout's files are behind until the user merges the run's branch.
    let is_behind = run_state.is_some_and(|it| it.progress.handover.unmerged_branch.is_some());
    if let Some(of_the_kind) = stored.spec(document).findings.filter(|_| !is_behind) {
        findings.extend(of_the_kind(&view));
    }
    findings
}
