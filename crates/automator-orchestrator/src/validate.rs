//! Checks a run's records against each other, tmux and the workflow's files. It writes nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use automator_state::{Lifecycle, StateDocument};
use automator_text::Diagnostic;
use jiff::Timestamp;
use serde::Serialize;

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
    pub(crate) fn of(check: &'static str, severity: Severity, problem: &Diagnostic) -> Self {
        Self {
            check,
            severity,
            message: problem.to_string(),
            line: problem.position().map(|position| position.line),
            hint: problem.hint().map(str::to_owned),
        }
    }

    pub(crate) fn new(
        check: &'static str,
        severity: Severity,
        message: String,
        hint: &str,
    ) -> Self {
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
}
