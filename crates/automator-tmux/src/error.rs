use std::io;
use std::time::Duration;

/// Why tmux did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TmuxError {
    /// The program is missing or cannot be executed.
    #[error("cannot run `{program}`: {cause}")]
    CannotRun {
        /// The program as it was given.
        program: String,
        /// What the system answered.
        cause: io::Error,
    },
    /// No answer came in time. The command may still take effect, and sessions may be alive.
    #[error("tmux did not answer within {0:?}")]
    NoAnswer(Duration),
    /// A session of that name exists already. It was left alone.
    #[error("the tmux session `{0}` exists already")]
    Duplicate(String),
    /// Any other failure, in tmux's words.
    #[error("tmux failed: {0}")]
    Refused(String),
}

impl TmuxError {
    /// The server went away during the call, as it does when its last session ends.
    pub(crate) fn is_server_exit(&self) -> bool {
        matches!(self, Self::Refused(words) if words.contains("server exited") || words.contains("lost server"))
    }

    /// tmux answered, and the answer is that the server or the session does not exist.
    pub(crate) fn is_absence(&self) -> bool {
        const ABSENT: [&str; 7] = [
            "no server running",
            "can't find session",
            "can't find pane",
            "can't find window",
            "no such session",
            "no current target",
            "no sessions",
        ];
        let Self::Refused(words) = self else { return false };
        ABSENT.iter().any(|start| words.starts_with(start))
            || (words.starts_with("error connecting") && words.contains("(No such file"))
    }
}
