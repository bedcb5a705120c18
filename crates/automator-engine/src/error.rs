use automator_fs::FsError;
use automator_git::{CommitId, GitError, Operation};
use automator_supervisor::SessionError;
use automator_text::Diagnostic;
use camino::Utf8PathBuf;

use crate::words::listed;
use crate::workflow::WorkflowError;

/// Why the engine cannot go on with something. In a run it pauses, unless it is one item's own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kind of work cannot answer.
    #[error(transparent)]
    Workflow(#[from] WorkflowError),
    /// Git failed.
    #[error(transparent)]
    Git(#[from] GitError),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FsError),
    /// A process cannot be started or collected.
    #[error(transparent)]
    Session(#[from] SessionError),
    /// The checkout in which an item works needs a person.
    #[error(transparent)]
    Checkout(#[from] CheckoutTrouble),
    /// An agent's launch cannot be put together.
    #[error("{0:#}")]
    Launch(Diagnostic),
    /// The journal or an attempt's file holds something that makes no sense.
    #[error("one of the run's own records cannot be used: {0}")]
    Record(#[from] serde_json::Error),
    /// The command that readies a lane failed, with this evidence.
    #[error(
        "`lanes.setup` failed in its worktree. {0}\nMend the cause and resume; another command needs `resume --reload-policy`"
    )]
    SetupFailed(String),
    /// The user committed each time that an item was about to land.
    #[error(
        "your branch kept moving while the merged work was checked; resume once it stands still"
    )]
    BranchKeepsMoving,
    /// The user has dropped an item's commit, and its marks did not go with it.
    #[error(
        "its commit is gone from your branch, and files that git ignores still call it done; bring the commit back or mark it as not done, then resume, which takes those files at their word"
    )]
    DoneWithoutCommit,
    /// A lane needs a repository with a commit.
    #[error("there is no commit for a lane to start from; commit something, then resume")]
    NoCommit,
    /// The attempt was stopped before its launch.
    #[error("it was stopped")]
    Stopped,
    /// Nothing is launched or changed that the journal could not tell of.
    #[error("the run's records cannot be written")]
    RecordsUnwritable,
    /// The system has no thread to spare.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// A job panicked, or met a state that cannot be.
    #[error("the step met a bug in the program: {0}")]
    Bug(&'static str),
}

impl Error {
    /// Whether it only comes of a request to stop.
    pub(crate) fn is_a_stop(&self) -> bool {
        matches!(self, Self::Stopped | Self::Git(GitError::CutShort))
    }
}

/// What keeps an item from going on in the user's checkout. A lane has none of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum CheckoutTrouble {
    #[error(
        "it began on {was}, and the tree is now on {is}; switch back to {was}, merge any commits that were made on {is}, then resume"
    )]
    OtherBranch { was: String, is: String },
    #[error(
        "the branch no longer holds {0}, on which it began, so earlier work may be gone; `git merge {short}` brings that back, and `resume` goes on from the branch as it is",
        short = .0.short()
    )]
    Rewound(CommitId),
    #[error("git is in the middle of a {0}; finish or abort it, then resume")]
    InProgress(Operation),
    #[error(
        "files that held your own changes were changed or committed: {}; look at them. `resume` keeps them as yours, and `resume --adopt-changes {item}` commits them with {item}",
        listed(paths)
    )]
    UsersFilesChanged { paths: Vec<Utf8PathBuf>, item: String },
    #[error("this work needs a clean tree, and these have changes: {}; commit or stash them, then resume", listed(.0))]
    NotClean(Vec<Utf8PathBuf>),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
