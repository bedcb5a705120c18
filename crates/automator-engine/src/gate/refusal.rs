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
    /// Files that a proven step changed are in the stash. Each has its checkpoint.
    Stashed(Vec<(Utf8PathBuf, CommitId)>),
    /// Files that only the stash has, each with its commit there.
    UnprovenInStash(Vec<(Utf8PathBuf, CommitId)>),
    /// These files hold the user's stashed changes.
    UsersStash(Vec<Utf8PathBuf>),
    /// The files, and what the commits on the other side say.
    Conflict(Vec<Utf8PathBuf>, Vec<String>),
    /// Lock files that conflicted, and that their tool could not make again.
    StaleLocks(Vec<Utf8PathBuf>),
    /// Each names a lock file, and the versions that it has lost.
    LostVersions(Vec<String>),
    /// The branch lost commits that the work was built on.
    Rewritten,
    /// Markers from a merge that the agent made.
    Markers(Vec<Utf8PathBuf>),
    /// Each says where, and what kind.
    Secrets(Vec<String>),
    SecretsInSubmodule(Vec<String>),
    LinksOut(Vec<Utf8PathBuf>),
    /// Nothing in such a file would show whether an agent had settled the conflict.
    UnmarkedConflict(Vec<Utf8PathBuf>),
    /// Submodules or nested repositories with changes that no commit here can hold.
    InnerChanges(Vec<Utf8PathBuf>),
    Misnamed(Vec<Utf8PathBuf>),
    /// Each of these three holds what the hook printed. Only the first is about the work.
    Hook(String),
    Subject(String),
    HookRefusesAll(String),
    /// A check failed while these files, which no commit would hold, were out of the tree.
    CheckFailedWithout(Vec<Utf8PathBuf>, String),
    /// Each of these holds its evidence.
    CheckFailed(String),
    CheckFailsOnBase(String),
    /// It cannot start on the base either.
    CheckCannotStart(String),
    CheckInterrupted(String),
}

impl Refusal {
    /// `Unproven` buys a fix, `Blocked` sets the item aside at once, and `Halted` pauses the run.
    pub fn outcome(&self) -> Outcome {
        let reason = bounded(&self.to_string());
        match self {
            Self::NoWork
            | Self::WorkIsGone(_)
            | Self::StepUndone(_)
            | Self::Subject(_)
            | Self::UnmarkedConflict(_) => Outcome::Blocked { reason },
            Self::CheckCannotStart(_) | Self::CheckFailsOnBase(_) | Self::HookRefusesAll(_) => {
                Outcome::Halted { reason }
            }
            Self::CheckInterrupted(_) => Outcome::Interrupted { reason },
            Self::Rewritten => Outcome::Waiting { reason },
            Self::Conflict(..)
            | Self::StaleLocks(_)
            | Self::LostVersions(_)
            | Self::Stashed(_)
            | Self::UnprovenInStash(_)
            | Self::UsersStash(_)
            | Self::Markers(_)
            | Self::Secrets(_)
            | Self::SecretsInSubmodule(_)
            | Self::LinksOut(_)
            | Self::CheckFailedWithout(..)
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
            Self::Stashed(files) => write!(
                f,
                "Proven work was stashed and never brought back. These commands restore it:{}",
                restoring(files)
            ),
            Self::UnprovenInStash(files) => write!(
                f,
                "Work was stashed and never brought back. Unless it was given up on purpose, restore it:{}",
                restoring(files)
            ),
            Self::Conflict(paths, landed) => {
                write!(
                    f,
                    "This conflicts with work that has landed. Both sides stand between markers in: {}",
                    listed(paths)
                )?;
                landed.iter().try_for_each(|message| {
                    write!(f, "\n\nThis has landed there, and must keep working:\n{message}")
                })
            }
            Self::StaleLocks(paths) => write!(
                f,
                "These lock files conflicted with work that has landed, and now lack this work's packages. Make them again with their tool, and not by hand: {}",
                listed(paths)
            ),
            Self::LostVersions(lost) => write!(
                f,
                "{}\nIf this work needs those versions, pin them again with the package tool. Otherwise change nothing.",
                lost.join("\n")
            ),
            Self::Rewritten => write!(f, "commits that it was built on have left your branch"),
            Self::UsersStash(paths) => write!(
                f,
                "`git stash pop` has brought in changes that are the user's, and no part of this work. They are back in the stash; take them out of: {}",
                listed(paths)
            ),
            Self::Markers(paths) => {
                write!(f, "These files hold conflict markers; settle them: {}", listed(paths))
            }
            Self::Secrets(found) => write!(
                f,
                "A secret must not be committed; read it from the environment, or use a value that is plainly made up: {}",
                listed(found)
            ),
            Self::SecretsInSubmodule(found) => write!(
                f,
                "Commits in a submodule hold a secret. Take it out, and amend or squash those commits so that none of them has it: {}",
                listed(found)
            ),
            Self::LinksOut(paths) => write!(
                f,
                "These links lead out of the project, so no other clone could follow them: {}",
                listed(paths)
            ),
            Self::CheckFailedWithout(paths, evidence) => write!(
                f,
                "The checks ran without these files, since no commit takes what is ignored, secret, too large or an empty folder: {}. If the code needs one, make git take it, or have the checks generate it.\n{evidence}",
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
            Self::Subject(output) => write!(
                f,
                "a git hook refuses its commit's message, which no agent writes:\n{output}\nChange its title or the hook, and retry it."
            ),
            Self::HookRefusesAll(output) => write!(
                f,
                "A git hook refuses the commit, and would without this work too:\n{output}\nMend the hook, commit it if git tracks it, and resume; or mend the policy's subject, and `resume --reload-policy`."
            ),
            Self::CheckFailsOnBase(evidence) => write!(
                f,
                "{evidence}\nIt fails in the same way without this work. Mend it in your checkout, commit what git tracks of that, and resume; or resume with another `--verify`."
            ),
            Self::CheckCannotStart(evidence) => {
                write!(
                    f,
                    "{evidence}\nMend it in your checkout, commit what git tracks of that, and resume; or resume with another `--verify`."
                )
            }
            Self::CheckFailed(evidence) | Self::CheckInterrupted(evidence) => f.write_str(evidence),
        }
    }
}

/// A line for each file, with the command that takes it from its commit.
fn restoring(files: &[(Utf8PathBuf, CommitId)]) -> String {
    let line = |(path, commit): &(Utf8PathBuf, CommitId)| {
        format!(
            "\ngit restore --source={} -- {}",
            commit.short(),
            shell_words::quote(path.as_str())
        )
    };
    files.iter().map(line).collect()
}
