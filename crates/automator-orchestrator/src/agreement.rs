//! Where a run's records and the workflow's own files disagree.

use automator_core::Phase;
use automator_state::{Column, Lifecycle, Mark, StateDocument};
use automator_truth::bmad::{self, Status, Story};

use crate::ledger::Ledger;
use crate::work::Work;
use crate::{Finding, Severity, StoredRun};

impl StoredRun {
    pub(crate) fn truth_findings(
        &self,
        document: &StateDocument,
        ledger: Option<&Ledger>,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        let unsettled = ledger
            .into_iter()
            .flat_map(|ledger| ledger.run.items())
            .find(|state| !state.is_settled());
        if let Some(state) = unsettled.filter(|_| {
            document.lifecycle() == Some(Lifecycle::Complete) && self.finish(document).is_none()
        }) {
            findings.push(Finding::new(
                "truth",
                Severity::Warning,
                format!("the document says COMPLETE, and {} is not done", state.item.id),
                "`story-automator resume` goes on with it",
            ));
        }
        match ledger.and_then(|ledger| ledger.work.as_ref()) {
            Some(Work::Tasks(list)) => findings.extend(self.task_findings(list, ledger)),
            _ if Self::kind(document) != "stories"
                || document.scalar(crate::document::SPEC_FOLDER).is_some() => {}
            _ => match bmad::Project::load(self.project.root()) {
                Ok(project) => findings.extend(self.story_findings(&project, document)),
                Err(problem) => findings.push(Finding::of("truth", Severity::Critical, &problem)),
            },
        }
        findings
    }

    fn task_findings(
        &self,
        list: &automator_workflows::tasks::TaskList,
        ledger: Option<&Ledger>,
    ) -> Vec<Finding> {
        let disagrees = |(id, folder): (&automator_truth::tasks::TaskId, &camino::Utf8Path)| {
            let is_done = ledger?.run.item(&id.as_str().into())?.phase == Phase::Done;
            let message = match (
                is_done,
                self.project.root().join(folder).join(automator_truth::tasks::DONE_FILE).exists(),
            ) {
                (true, false) => format!("{id} is done in this run, and {folder} has no .DONE"),
                (false, true) => format!("{folder} has a .DONE, and this run has not proven {id}"),
                _ => return None,
            };
            Some(Finding::new(
                "truth",
                Severity::Warning,
                message,
                "`story-automator task status` shows its files",
            ))
        };
        list.folders().filter_map(disagrees).collect()
    }

    fn story_findings(&self, project: &bmad::Project, document: &StateDocument) -> Vec<Finding> {
        let (is_finished, mut findings) = (self.finish(document).is_some(), Vec::new());
        for row in document.progress() {
            let is_done = row.mark(Column::Status) == Mark::Done;
            match project.resolve(row.story()) {
                Ok(stories) => findings.extend(stories.into_iter().filter_map(|story| {
                    disagreement(story, is_done, row.cell(Column::Status), is_finished)
                })),
                Err(_) => {
                    let severity = if is_finished { Severity::Warning } else { Severity::Critical };
                    findings.push(Finding::new(
                        "truth",
                        severity,
                        format!("{} is in the run and not in {}", row.story(), project.board_file),
                        "put it back, or use `story-automator edit --range`",
                    ));
                }
            }
        }
        findings
    }
}

fn disagreement(story: &Story, is_done: bool, cell: &str, is_finished: bool) -> Option<Finding> {
    let (item, board) = (&story.item, &story.written);
    let file = story.file_status.as_deref().filter(|word| Status::from_word(word).is_runnable());
    let again = format!(
        "`story-automator {}` takes it from the board's status",
        if is_finished { format!("run {item}") } else { "resume".to_owned() }
    );
    let (message, hint) = match (is_done, story.status == Status::Done) {
        (true, false) => {
            (format!("{item} is done in the state document and `{board}` on the board"), again)
        }
        (false, true) if !is_finished => {
            (format!("{item} is `{cell}` in the state document and done on the board"), again)
        }
        (true, true) => (
            format!("{item} is done on the board and `{}` in its story file", file?),
            "the board wins; correct the story file".to_owned(),
        ),
        (false, false) if story.file_status.as_deref() == Some("done") => {
            (format!("{item} is done in its story file and `{board}` on the board"), again)
        }
        _ => return None,
    };
    Some(Finding::new("truth", Severity::Warning, message, &hint))
}
