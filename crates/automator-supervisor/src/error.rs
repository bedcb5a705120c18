use std::io;
use std::time::Duration;

use automator_fs::FsError;
use automator_tmux::TmuxError;
use camino::Utf8PathBuf;

/// Why a session could not be started, watched or stopped. An agent's failure is an
/// [`Outcome`](crate::Outcome) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// A file of the session's folder could not be read or written.
    #[error(transparent)]
    File(#[from] FsError),
    /// tmux failed. Nothing runs, and starting again without tmux is safe.
    #[error(transparent)]
    Tmux(#[from] TmuxError),
    /// The host did not call [`supervise`](crate::supervise). Nothing runs, and starting again,
    /// with or without tmux, is safe.
    #[error("`{host}` did not start a supervisor within {waited:.1?}")]
    NeverAppeared {
        /// The host program.
        host: String,
        /// How long it was waited for.
        waited: Duration,
    },
    /// The caller had no launch after all. Nothing runs.
    #[error("the launch was withdrawn")]
    Withdrawn,
    /// There is nothing to wait for.
    #[error("no session was started in `{0}`")]
    NotStarted(Utf8PathBuf),
    /// A record comes from a later release.
    #[error("`{path}` has format version {version}, which needs a newer story-automator")]
    Newer {
        /// The record.
        path: Utf8PathBuf,
        /// Its version.
        version: u64,
    },
    /// The system refused something other than a file operation.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was tried.
        action: String,
        /// What the system answered.
        cause: io::Error,
    },
}

impl SessionError {
    pub(crate) fn on<E: Into<io::Error>>(action: impl Into<String>) -> impl FnOnce(E) -> Self {
        move |cause| Self::System { action: action.into(), cause: cause.into() }
    }
}
