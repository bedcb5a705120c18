//! Why something was refused or has failed.

use automator_fs::FsError;
use automator_git::GitError;
use automator_runs::JournalError;
use automator_text::Diagnostic;
use automator_workflows::flows::{FlowError, Refusal};

/// Why something could not be done. Each holds the file, the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Refused before any work: bad input, a broken snapshot, or a run that has an owner.
    #[error("{0:#}")]
    Refused(#[from] Diagnostic),
    /// Something went wrong on the way.
    #[error("{0:#}")]
    Failed(Diagnostic),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The file, the cause and the next step.
    pub fn diagnostic(&self) -> &Diagnostic {
        let (Self::Refused(diagnostic) | Self::Failed(diagnostic)) = self;
        diagnostic
    }

    /// The same trouble, once work has begun: something may have been spent, so it is no refusal.
    #[must_use]
    pub fn after_start(self) -> Self {
        Self::Failed(self.into_diagnostic())
    }

    pub(crate) fn into_diagnostic(self) -> Diagnostic {
        let (Self::Refused(diagnostic) | Self::Failed(diagnostic)) = self;
        diagnostic
    }

    pub(crate) fn refused(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Refused(Diagnostic::new(cause).with_hint(hint))
    }

    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self::Failed(Diagnostic::new(cause.to_string()))
    }
}

impl From<FsError> for Error {
    fn from(error: FsError) -> Self {
        use std::io::ErrorKind::{
            PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        let diagnostic = Diagnostic::new(error.to_string());
        Self::Failed(match error.cause.kind() {
            StorageFull | QuotaExceeded => {
                diagnostic.with_hint("free some space, then `story-automator resume`")
            }
            PermissionDenied | ReadOnlyFilesystem => {
                diagnostic.with_hint("mend the folder's permissions and try again")
            }
            _ => diagnostic,
        })
    }
}

impl From<JournalError> for Error {
    fn from(error: JournalError) -> Self {
        match error {
            JournalError::File(error) => error.into(),
            JournalError::Newer { .. } => {
                Self::refused(error.to_string(), "upgrade story-automator")
            }
            _ => Self::refused(
                error.to_string(),
                "move the journal away; `resume` then goes on from the state document",
            ),
        }
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        match error {
            GitError::TooOld { found, needed } => Self::refused(
                format!("git {found} is too old"),
                format!("install git {needed} or later"),
            ),
            other => Self::failed(other),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(format!("one of the run's own records cannot be used: {error}"))
    }
}

impl From<automator_workflows::Error> for Error {
    fn from(error: automator_workflows::Error) -> Self {
        use automator_workflows::Error as Workflow;
        match error {
            Workflow::Input(diagnostic) => Self::Refused(diagnostic),
            Workflow::Plan(error) => {
                Self::refused(error.to_string(), "change the declared dependencies")
            }
            Workflow::File(error) => error.into(),
            other => Self::failed(other),
        }
    }
}

impl From<automator_engine::Error> for Error {
    fn from(error: automator_engine::Error) -> Self {
        use automator_engine::Error as Engine;
        match error {
            Engine::Workflow(error) => error.into(),
            Engine::Git(error) => error.into(),
            Engine::File(error) => error.into(),
            Engine::Launch(diagnostic) => Self::Refused(diagnostic),
            other => Self::failed(other),
        }
    }
}

impl From<FlowError> for Error {
    fn from(error: FlowError) -> Self {
        error.0.into()
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Other(error) => error.into(),
            missing => Self::refused(
                missing.to_string(),
                "give it, or start the flow on a terminal to be asked",
            ),
        }
    }
}
