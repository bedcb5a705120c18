//! Why work may not land, and what follows from that.

use std::fmt;

use automator_core::{Outcome, Step};
use automator_git::CommitId;
use camino::Utf8PathBuf;

use crate::words::{bounded, listed};

pub(crate) enum Refusal {
    /// The item has changed nothing but paperwork.
    NoWork,
    /// A later step removed all of its work, which this checkpoint still has.
    WorkIsGone(CommitId),
    /// The files no longer bear out this step's proof.
    StepUndone(Step),
    Conflict(Vec<Utf8PathBuf>),
    /// Nothing in such a file would show whether an agent had settled the conflict.
    UnmarkedConflict(Vec<Utf8PathBuf>),
    /// Submodules or nested repositories with changes that no commit here can hold.
    InnerChanges(Vec<Utf8PathBuf>),
    Misnamed(Vec<Utf8PathBuf>),
    Hook(String),
    /// Each of these three holds its evidence.
    CheckFailed(String),
    CheckCannotStart(String),
    CheckInterrupted(String),
}

impl Refusal {
    /// `Unproven` buys a fix, and `Blocked` sets the item aside at once.
    pub fn outcome(&self) -> Outcome {
        let reason = bounded(&self.to_string());
        match self {
            Self::NoWork
            | Self::WorkIsGone(_)
            | Self::StepUndone(_)
            | Self::UnmarkedConflict(_) => Outcome::Blocked { reason },
            Self::CheckCannotStart(_) => Outcome::Halted { reason },
            Self::CheckInterrupted(_) => Outcome::Interrupted { reason },
            Self::Conflict(_)
            | Self::InnerChanges(_)
            | Self::Misnamed(_)
            | Self::Hook(_)
            | Self::CheckFailed(_) => Outcome::Unproven { reason },
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWork => write!(f, "it has changed nothing beyond its paperwork"),
            Self::WorkIsGone(commit) => write!(
                f,
                "its work is gone: nothing is changed any more beyond its paperwork. The checkpoint {0} still has it, and `git checkout {0} -- FILE` brings a file back",
                commit.short()
            ),
            Self::StepUndone(step) => match &step.feedback {
                Some(reason) => f.write_str(reason),
                None => write!(f, "its files show that the step `{}` is no longer done", step.name),
            },
            Self::Conflict(paths) => write!(
                f,
                "This conflicts with work that has landed. Both sides stand between markers in: {}",
                listed(paths)
            ),
            Self::UnmarkedConflict(paths) => write!(
                f,
                "it conflicts with work that has landed, in files that are binary, deleted or renamed: {}",
                listed(paths)
            ),
            Self::InnerChanges(paths) => write!(
                f,
                "No commit here can hold the changes in these submodules or nested repositories: {}. Commit them inside a submodule; remove the `.git` of a nested repository.",
                listed(paths)
            ),
            Self::Misnamed(paths) => {
                write!(f, "The names of these files are not UTF-8; rename them: {}", listed(paths))
            }
            Self::Hook(output) => write!(f, "A git hook refused the commit:\n{output}"),
            Self::CheckCannotStart(evidence) => {
                write!(f, "{evidence}\nMend it and resume, or resume with another `--verify`.")
            }
            Self::CheckFailed(evidence) | Self::CheckInterrupted(evidence) => f.write_str(evidence),
        }
    }
}
