//! Checks a run's records against each other, tmux and the workflow's files. It writes nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use automator_core::Phase;
use automator_state::{Column, Lifecycle, Mark, StateDocument};
use automator_text::Diagnostic;
use automator_truth::bmad::{self, Status, Story};
use jiff::Timestamp;
use serde::Serialize;

use crate::ledger::Ledger;
use crate::work::Work;
use crate::{Result, StoredRun};

/// A run in progress has stalled when its document is older than this. It is above the default
/// deadline of a step, and above a usage limit's five hours.
const STALLED_AFTER: Duration = Duration::from_secs(6 * 3600);

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Nothing was found.
    #[default]
    Ok,
    /// Worth knowing.
    Info,
    /// Something is inconsistent, and can be mended.
    Warning,
    /// The run cannot go on as it is.
    Critical,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// `structure`, `policy`, `sessions`, `progress` or `truth`.
    pub check: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The place and the cause.
    pub message: String,
    /// The line in the file concerned.
    pub line: Option<usize>,
    /// What to do next.
    pub hint: Option<String>,
}

/// As JSON, it is what `validate --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Validation {
    /// That of the worst finding.
    pub severity: Severity,
    /// In the order of the checks.
    pub findings: Vec<Finding>,
}

impl Finding {
    fn of(check: &'static str, severity: Severity, problem: &Diagnostic) -> Self {
        Self {
            check,
            severity,
            message: problem.to_string(),
            line: problem.position().map(|position| position.line),
            hint: problem.hint().map(str::to_owned),
        }
    }

    fn new(check: &'static str, severity: Severity, message: String, hint: &str) -> Self {
        Self::of(check, severity, &Diagnostic::new(message).with_hint(hint))
    }
}

impl crate::Project {
    /// Validates a run as [`Project::run`](crate::Project::run) finds it. A document that exists
    /// and cannot be read at all is a critical finding.
    pub fn validate(&self, document: Option<&camino::Utf8Path>) -> Result<Validation> {
        let findings = match (self.run(document), document) {
            (Ok(run), _) => run.findings()?,
            (Err(error), Some(path)) if self.root().join(path).is_file() => {
                vec![Finding::of("structure", Severity::Critical, error.diagnostic())]
            }
            (Err(error), _) => return Err(error),
        };
        Ok(Validation {
            severity: findings.iter().map(|finding| finding.severity).max().unwrap_or_default(),
            findings,
        })
    }
}

impl StoredRun {
    fn findings(&self) -> Result<Vec<Finding>> {
        let (document, ledger) = (self.document()?, self.ledger());
        let mut findings = self.document_findings(&document);
        findings.extend(
            ledger
                .as_ref()
                .err()
                .map(|error| Finding::of("structure", Severity::Critical, error.diagnostic())),
        );
        let ledger = ledger.ok().flatten();
        match self.pinned(&document, ledger.as_ref()) {
            Ok(pinned) => findings.extend(
                pinned
                    .notices
                    .into_iter()
                    .map(|notice| Finding::of("policy", Severity::Info, &Diagnostic::new(notice))),
            ),
            Err(error) => {
                findings.push(Finding::of("policy", Severity::Critical, error.diagnostic()))
            }
        }
        findings.extend(self.session_findings(&document));
        findings.extend(self.truth_findings(&document, ledger.as_ref()));
        Ok(findings)
    }

    fn document_findings(&self, document: &StateDocument) -> Vec<Finding> {
        let convert = |finding: automator_state::Finding| {
            let severity = match finding.severity {
                automator_state::Severity::Info => Severity::Info,
                automator_state::Severity::Warning => Severity::Warning,
                _ => Severity::Critical,
            };
            let check = if finding.check == automator_state::Check::Structure {
                "structure"
            } else {
                "progress"
            };
            Finding::of(check, severity, &finding.diagnostic.in_file(self.state_file()))
        };
        let gone = (!self.path.exists()).then(|| {
            Finding::new(
                "structure",
                Severity::Warning,
                format!("{} is gone", self.state_file()),
                "`story-automator resume` rebuilds it from the journal",
            )
        });
        let patience =
            if self.is_live() { Duration::from_secs(365 * 24 * 3600) } else { STALLED_AFTER };
        gone.into_iter()
            .chain(document.findings(Timestamp::now(), patience).into_iter().map(convert))
            .collect()
    }

    fn session_findings(&self, document: &StateDocument) -> Vec<Finding> {
        let warn = |message, hint| Finding::new("sessions", Severity::Warning, message, hint);
        let (is_live, mut findings) = (self.is_live(), Vec::new());
        if document.lifecycle() == Some(Lifecycle::InProgress) && !is_live {
            findings.push(warn(
                "the run is stale: it says IN_PROGRESS, and no process owns it".to_owned(),
                "`story-automator resume` takes it up",
            ));
        }
        let sessions = match self.project.host().tmux().map(|server| server.list()) {
            None => return findings,
            Some(Ok(sessions)) => sessions,
            Some(Err(error)) => {
                return [
                    findings,
                    vec![warn(format!("the sessions are unknown: {error}"), "try again")],
                ]
                .concat();
            }
        };
        let prefix = format!("sa-{}-{}-", self.project.store().slug(), self.folder.tag());
        let alive: BTreeSet<String> = sessions
            .into_iter()
            .map(|session| session.name)
            .filter(|name| name.starts_with(&prefix))
            .collect();
        let listed: BTreeSet<String> = document.active_sessions().into_iter().collect();
        // A live run starts and ends sessions between any two looks.
        if !is_live {
            findings.extend(listed.difference(&alive).map(|name| {
                warn(
                    format!("{name} is orphaned: it is listed as active, and is not in tmux"),
                    "`story-automator resume` collects its result",
                )
            }));
            findings.extend(alive.difference(&listed).map(|name| {
                warn(
                    format!("{name} is untracked: it is in tmux, and is not listed"),
                    "`story-automator resume` adopts it, and `abort` ends it",
                )
            }));
        }
        findings
    }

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
