//! Brings the errors of a flow's definition and of its run to the form that the engine knows.

use automator_core::PlanError;
use automator_fs::FsError;
use automator_runs::flow::FlowRunError;
use automator_text::Diagnostic;
use automator_truth::flows::DefinitionError;

use crate::Error;

/// Why something cannot be done with a flow.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct FlowError(#[from] pub Error);

pub(super) type Result<T> = std::result::Result<T, FlowError>;

impl From<FlowError> for Error {
    fn from(error: FlowError) -> Self {
        error.0
    }
}

impl From<Diagnostic> for FlowError {
    fn from(problem: Diagnostic) -> Self {
        Self(problem.into())
    }
}

impl From<FsError> for FlowError {
    fn from(error: FsError) -> Self {
        Self(error.into())
    }
}

impl From<PlanError> for FlowError {
    fn from(error: PlanError) -> Self {
        Self(error.into())
    }
}

impl From<serde_json::Error> for FlowError {
    fn from(error: serde_json::Error) -> Self {
        Self(error.into())
    }
}

impl From<DefinitionError> for FlowError {
    fn from(error: DefinitionError) -> Self {
        match error {
            DefinitionError::Invalid(problem) | DefinitionError::Exists(problem) => problem.into(),
            DefinitionError::Fs(error) => error.into(),
            other => Diagnostic::new(other.to_string()).into(),
        }
    }
}

impl From<FlowRunError> for FlowError {
    fn from(error: FlowRunError) -> Self {
        match error {
            FlowRunError::Invalid(problem) => problem.into(),
            FlowRunError::Fs(error) => error.into(),
            live @ FlowRunError::Live(_) => Diagnostic::new(live.to_string())
                .with_hint("wait for it, or start another run with `--new-run`")
                .into(),
            other => Diagnostic::new(other.to_string()).into(),
        }
    }
}
