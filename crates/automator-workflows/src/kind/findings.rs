//! What `validate` and `doctor` say, in the shape that kinds report it too.

use automator_core::Run;
use automator_state::StateDocument;
use automator_text::Diagnostic;
use camino::Utf8Path;
use serde::Serialize;
use serde_json::Value;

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

impl Finding {
    /// A finding with a problem's place, cause and hint.
    pub fn of(check: &'static str, severity: Severity, problem: &Diagnostic) -> Self {
        Self {
            check,
            severity,
            message: problem.to_string(),
            line: problem.position().map(|position| position.line),
            hint: problem.hint().map(str::to_owned),
        }
    }

    /// A finding without a place.
    pub fn new(check: &'static str, severity: Severity, message: String, hint: &str) -> Self {
        Self::of(check, severity, &Diagnostic::new(message).with_hint(hint))
    }
}

/// How a check came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Grade {
    /// All is well.
    #[default]
    Pass,
    /// A run can start, and may go worse than expected.
    Warn,
    /// A run cannot work.
    Fail,
}

/// One line of a `Checkup`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnosis {
    /// What was looked at, such as `git`, `login` or `verify`.
    pub check: &'static str,
    /// How it came out.
    pub result: Grade,
    /// What was found. Lines after the first are evidence.
    pub message: String,
    /// What to do about it. Only a pass has none.
    pub fix: Option<String>,
}

impl Diagnosis {
    /// All is well.
    pub fn pass(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, result: Grade::Pass, message: message.into(), fix: None }
    }

    /// A run can start.
    pub fn warn(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        let (message, fix) = (message.to_string(), Some(fix.to_string()));
        Self { check, result: Grade::Warn, message, fix }
    }

    /// A run cannot work.
    pub fn fail(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        Self { result: Grade::Fail, ..Self::warn(check, message, fix) }
    }

    /// A problem, with its hint as the fix.
    pub fn of(check: &'static str, result: Grade, problem: &Diagnostic) -> Self {
        let fix = problem.hint().unwrap_or("correct it, and try again");
        Self { result, ..Self::warn(check, problem, fix) }
    }
}

/// A run's records, for its kind to compare with the work's own files.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RunView<'a> {
    /// The project's root.
    pub root: &'a Utf8Path,
    /// The state document.
    pub document: &'a StateDocument,
    /// The stored work and the state of its items, if the run has a journal.
    pub journal: Option<(&'a Value, &'a Run)>,
    /// The run is complete or aborted.
    pub is_finished: bool,
}

impl<'a> RunView<'a> {
    /// Groups a run's records.
    pub fn new(
        root: &'a Utf8Path,
        document: &'a StateDocument,
        journal: Option<(&'a Value, &'a Run)>,
        is_finished: bool,
    ) -> Self {
        Self { root, document, journal, is_finished }
    }
}
