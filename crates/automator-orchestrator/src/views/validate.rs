//! Checks a run's records against each other, tmux and the workflow's files. It writes nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use automator_state::{Lifecycle, StateDocument};
use automator_text::Diagnostic;
use automator_workflows::kind::{Finding, Severity};
use jiff::Timestamp;
use serde::Serialize;

use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::record::files::RunFiles;
use crate::record::find::find_run;
use crate::record::run_policy::load_run_policy;
use crate::views::agreement::truth_findings;

/// A run in progress has stalled when its document is older than this. It is above the default
/// deadline of a step, and above a usage limit's five hours.
const STALLED_AFTER: Duration = Duration::from_secs(6 * 3600);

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

pub(crate) fn validate_run(
    project: &ProjectDir,
    document: Option<&camino::Utf8Path>,
) -> Result<Validation> {
    let findings = match (find_run(project, document), document) {
        (Ok(run), _) => run_findings(&run)?,
        (Err(error), Some(path)) if project.root().join(path).is_file() => {
            vec![Finding::of("structure", Severity::Critical, error.diagnostic())]
        }
        (Err(error), _) => return Err(error),
    };
    Ok(Validation {
        severity: findings.iter().map(|finding| finding.severity).max().unwrap_or_default(),
        findings,
    })
}

fn run_findings(stored: &RunFiles) -> Result<Vec<Finding>> {
    let (document, run_state) = (stored.document()?, stored.run_state());
    let mut findings = document_findings(stored, &document);
    findings.extend(
        run_state
            .as_ref()
            .err()
            .map(|error| Finding::of("structure", Severity::Critical, error.diagnostic())),
    );
    let run_state = run_state.ok().flatten();
    match load_run_policy(stored, &document, run_state.as_ref()) {
        Ok(run_policy) => findings.extend(
            run_policy
                .notices
                .into_iter()
                .map(|notice| Finding::of("policy", Severity::Info, &Diagnostic::new(notice))),
        ),
        Err(error) => findings.push(Finding::of("policy", Severity::Critical, error.diagnostic())),
    }
    findings.extend(session_findings(stored, &document));
    findings.extend(truth_findings(stored, &document, run_state.as_ref()));
    Ok(findings)
}

fn document_findings(stored: &RunFiles, document: &StateDocument) -> Vec<Finding> {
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
        Finding::of(check, severity, &finding.diagnostic.in_file(stored.state_file()))
    };
    let gone = (!stored.path.exists()).then(|| {
        Finding::new(
            "structure",
            Severity::Warning,
            format!("{} is gone", stored.state_file()),
            "`story-automator resume` rebuilds it from the journal",
        )
    });
    let patience =
        if stored.is_live() { Duration::from_secs(365 * 24 * 3600) } else { STALLED_AFTER };
    gone.into_iter()
        .chain(document.findings(Timestamp::now(), patience).into_iter().map(convert))
        .collect()
}

fn session_findings(stored: &RunFiles, document: &StateDocument) -> Vec<Finding> {
    let warn = |message, hint| Finding::new("sessions", Severity::Warning, message, hint);
    let (is_live, mut findings) = (stored.is_live(), Vec::new());
    if document.lifecycle() == Some(Lifecycle::InProgress) && !is_live {
        findings.push(warn(
            "the run is stale: it says IN_PROGRESS, and no process owns it".to_owned(),
            "`story-automator resume` takes it up",
        ));
    }
    let sessions = match stored.project.host().tmux().map(|server| server.list()) {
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
    let prefix = format!("sa-{}-{}-", stored.project.store().slug(), stored.folder.tag());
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
