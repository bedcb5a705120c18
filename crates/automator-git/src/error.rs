use std::io;
use std::time::Duration;

use automator_fs::FsError;
use camino::Utf8PathBuf;

use crate::{CommitId, Operation, Version};

/// Why an operation could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// The `git` program is missing, or could not be started.
    #[error("cannot run git: {0}")]
    Start(#[source] io::Error),
    /// The `git` program lacks something that this operation uses.
    #[error("git {found} is too old; install git {needed} or later")]
    TooOld {
        /// Its release.
        found: Version,
        /// The oldest that would do.
        needed: Version,
    },
    /// Git answered with an error.
    #[error("`git {command}` failed: {output}")]
    Failed {
        /// Git's subcommand.
        command: String,
        /// Git's own words.
        output: String,
    },
    /// Git, or a hook, passed the deadline and was ended.
    #[error("`git {command}` did not end within {} s and was stopped\n{output}", deadline.as_secs())]
    TimedOut {
        /// Git's subcommand.
        command: String,
        /// The time that it had.
        deadline: Duration,
        /// What it had printed.
        output: String,
    },
    /// A command, or the wait for one, was ended after [`Repo::hurry`](crate::Repo::hurry).
    #[error("git and its hooks were stopped")]
    CutShort,
    /// An earlier command of ours has outlasted the deadline.
    #[error("an earlier git command is still running; `{lock}` holds the id of its process group")]
    Busy {
        /// The lock that it holds.
        lock: Utf8PathBuf,
    },
    /// Going on would harm something that is not the run's. Nothing was changed.
    #[error(transparent)]
    Blocked(#[from] Obstacle),
    /// A ref does not hold saved work that this release can read.
    #[error("cannot read the saved work `{reference}`: {cause}")]
    UnreadableSave {
        /// The ref's full name.
        reference: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file operation failed.
    #[error(transparent)]
    File(#[from] FsError),
}

/// Something in the repository that a person has to settle.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// Another branch is checked out. `None` is a detached HEAD.
    #[error("the checkout moved from {} to {}", branch(expected), branch(found))]
    BranchChanged {
        /// The branch on which the work began.
        expected: Option<String>,
        /// The branch now.
        found: Option<String>,
    },
    /// A merge or the like is half done.
    #[error("a {0} is in progress; finish or abort it")]
    InProgress(Operation),
    /// A submodule or a repository inside this one has changes, which a commit here cannot hold.
    #[error(
        "`{0}` is a submodule or nested repository with changes; commit them there, or move it away"
    )]
    NestedRepository(Utf8PathBuf),
    /// A remote has this commit.
    #[error("commit {0} has been pushed")]
    Pushed(CommitId),
    /// The reflog does not show that the run made this commit.
    #[error("commit {0} was not made by this run")]
    ForeignCommit(CommitId),
    /// The branch is no longer where the operation expects it, in relation to this commit.
    #[error("the branch no longer lines up with commit {0}")]
    Diverged(CommitId),
    /// These paths hold changes that exist nowhere else.
    #[error("uncommitted changes would be overwritten: {}; commit or move them", list(.0))]
    WouldOverwrite(Vec<Utf8PathBuf>),
}

fn branch(name: &Option<String>) -> String {
    name.as_ref().map_or_else(|| "a detached HEAD".to_owned(), |name| format!("branch `{name}`"))
}

fn list(paths: &[Utf8PathBuf]) -> String {
    paths
        .iter()
        .map(|path| format!("`{}`", path.as_str().escape_debug()))
        .collect::<Vec<_>>()
        .join(", ")
}
