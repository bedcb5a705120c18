//! Moving a checkout forward without touching what is uncommitted in it.

use camino::Utf8PathBuf;

use crate::command::Output;
use crate::names::Names;
use crate::writer::Writer;
use crate::{CommitId, Obstacle, Repo, Result};

impl Repo {
    /// Moves the checkout, which must be on `branch`, forward to `commit`. If that would touch an
    /// uncommitted file, nothing is done, unless it is among `settled`: those stay as they are.
    pub fn fast_forward(
        &self,
        branch: Option<&str>,
        commit: &CommitId,
        settled: &[Utf8PathBuf],
    ) -> Result<()> {
        let writer = self.writer()?;
        if let Some(operation) = self.operation_in_progress() {
            return Err(Obstacle::InProgress(operation).into());
        }
        let found = self.branch()?;
        if found.as_deref() != branch {
            let expected = branch.map(str::to_owned);
            return Err(Obstacle::BranchChanged { expected, found }.into());
        }
        if merge_forward(&writer, branch, commit)?.code != Some(0) {
            clear_the_way(&writer, commit, &self.names_of(settled))?;
            merge_forward(&writer, branch, commit)?.success()?;
        }
        Ok(())
    }
}

/// With `ours` as the configured strategy, even `--ff-only` makes a merge, and one without the work.
fn merge_forward(writer: &Writer<'_>, branch: Option<&str>, commit: &CommitId) -> Result<Output> {
    // Not `-c`, since a branch's name may hold a `=`.
    let options =
        format!("--config-env=branch.{}.mergeOptions=NO_OPTIONS", branch.unwrap_or("HEAD"));
    let git = writer.git(&["-c", "pull.twohead=recursive", &options, "merge", "--ff-only"])?;
    git.env("NO_OPTIONS", "")
        .args(["--quiet", "--no-overwrite-ignore", "--no-autostash", "--no-squash"])
        .args(["--no-verify-signatures", commit.as_str()])
        .output()
}

/// Names what stops a fast-forward. Git leaves a file alone once the index has it as in `commit`,
/// so that is done for settled files, and for those that a killed fast-forward has written.
fn clear_the_way(writer: &Writer<'_>, commit: &CommitId, settled: &Names) -> Result<()> {
    let (repo, status) = (writer.repo, writer.repo.status()?);
    if let Some(head) = &status.head
        && !repo.is_ancestor(head, commit)?
    {
        return Err(Obstacle::Diverged(commit.clone()).into());
    }
    let ours = repo.tree_ish(status.head.as_ref())?;
    let incoming = repo.differing(&ours, commit.as_str())?;
    let now = writer.snapshot(&ours, &incoming)?;
    let (changed, pending) = (repo.differing(&ours, &now)?, repo.differing(commit.as_str(), &now)?);
    let only_in_index = status.among(&incoming).filter(|(_, entry)| entry.staged && entry.unstaged);
    let mut blocked = &changed & &pending;
    blocked.extend(only_in_index.map(|(name, _)| name.clone()));
    writer.refuse_overwriting(&(&blocked - settled))?;
    if !changed.is_empty() {
        writer.git_on(&["reset", "--quiet", commit.as_str()], &changed)?.run()?;
        writer.git(&["update-index", "-q", "--refresh"])?.output()?;
    }
    Ok(())
}
