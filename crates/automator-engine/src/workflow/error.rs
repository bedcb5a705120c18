use automator_core::PlanError;
use automator_fs::FsError;
use automator_text::Diagnostic;

/// Why a workflow cannot answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorkflowError {
    /// One of the user's files is wrong.
    #[error("{0:#}")]
    Input(#[from] Diagnostic),
    /// The items make no plan.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FsError),
    /// The notes that were kept for an item cannot be read.
    #[error("the run's notes on this item cannot be read: {0}")]
    Notes(#[from] serde_json::Error),
}

/// A result with a [`WorkflowError`].
pub type Result<T> = std::result::Result<T, WorkflowError>;
