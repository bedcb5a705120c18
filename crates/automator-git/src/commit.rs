//! Commits of exactly the given paths, and finding them again.

use camino::{Utf8Path, Utf8PathBuf};

use crate::command::Git;
use crate::names::{Names, covers, records};
use crate::status::Status;
use crate::writer::Writer;
use crate::{Changes, CommitId, GitError, Obstacle, Repo, Result};

/// The hooks that a commit runs.
const COMMIT_HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

/// What came of [`Repo::commit`]. A timeout and git's own failures are errors instead.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommitOutcome {
    /// HEAD has moved to this commit.
    Committed(CommitId),
    /// None of the paths differs from HEAD.
    NothingToCommit,
    /// A hook said no. The changes are still there, staged.
    Refused {
        /// What the hook printed.
        output: String,
    },
}

/// The size of a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCounts {
    /// Files changed, binary ones included.
    pub files: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

/// What a commit is about to take.
struct Staged {
    names: Names,
    /// Other paths are staged too, and must stay out.
    beside_others: bool,
}

impl Repo {
    /// Commits the changes at or under `paths`, with the project's hooks and this exact message.
    ///
    /// Other staged changes stay staged and out. Ignored and unchanged paths are passed over.
    /// After a kill, look for it among [`Repo::messages`] first.
    pub fn commit(
        &self,
        paths: &[Utf8PathBuf],
        message: &str,
        allow_empty: bool,
    ) -> Result<CommitOutcome> {
        let writer = self.writer()?;
        writer.commit_paths(&self.status()?, paths, message, allow_empty)
    }

    /// Like [`Repo::commit`], for the work among changes that have only just been listed.
    pub fn commit_work(
        &self,
        changes: &Changes,
        message: &str,
        allow_empty: bool,
    ) -> Result<CommitOutcome> {
        self.writer()?.commit_paths(&changes.status, &changes.work, message, allow_empty)
    }

    /// Puts these paths in the index back to what HEAD has. The files stay as they are.
    pub fn unstage(&self, paths: &[Utf8PathBuf]) -> Result<()> {
        if !paths.is_empty() {
            self.writer()?.git_on(&["reset", "--quiet"], self.names_of(paths))?.run()?;
        }
        Ok(())
    }

    /// Stages the work, and runs `pre-commit` on it for the sake of what that rewrites. No commit is
    /// made, so the hook's verdict does not matter.
    pub fn let_pre_commit_tidy(&self, changes: &Changes) -> Result<()> {
        let writer = self.writer()?;
        writer.stage(&changes.status, &self.names_of(&changes.work))?;
        writer.run_hook("pre-commit", &[], None).map(drop)
    }

    /// Finishes a commit that was found after a kill: takes in what its hooks
    /// rewrote among `paths`, if it is still HEAD and not pushed. Gives the commit's final id.
    pub fn finish_commit(&self, commit: &CommitId, paths: &[Utf8PathBuf]) -> Result<CommitId> {
        let writer = self.writer()?;
        let status = self.status()?;
        let is_head = status.head.as_ref() == Some(commit);
        let amended = if is_head { writer.amend(&status, &self.names_of(paths))? } else { None };
        Ok(amended.unwrap_or_else(|| commit.clone()))
    }

    /// Waits for a changing command that a killed caller left running.
    pub fn wait_for_orphans(&self) -> Result<()> {
        self.writer().map(drop)
    }

    /// The messages of the commits that `head` has and none of `known` has, the oldest first.
    pub fn messages(
        &self,
        known: &[&CommitId],
        head: &CommitId,
    ) -> Result<Vec<(CommitId, String)>> {
        if known.contains(&head) {
            return Ok(Vec::new());
        }
        let git = self.git(&["log", "-z", "--reverse", "--format=%H%n%B", "--encoding=UTF-8"]);
        let git = git.args([head.as_str(), "--not"]).args(known.iter().map(|id| id.as_str()));
        let log = git.args(["--"]).run()?;
        let commits = records(&log).filter_map(|record| record.split_once('\n'));
        Ok(commits.map(|(id, text)| (CommitId(id.to_owned()), text.trim().to_owned())).collect())
    }

    /// The size of the change from one commit to another, without `is_bookkeeping` paths.
    pub fn line_counts(
        &self,
        from: Option<&CommitId>,
        to: &CommitId,
        is_bookkeeping: impl Fn(&Utf8Path) -> bool,
    ) -> Result<LineCounts> {
        let git = self.git(&["diff-tree", "-r", "-z", "--numstat", "--no-renames"]);
        let mut counts = LineCounts::default();
        for record in records(&git.args([&self.tree_ish(from)?, to.as_str(), "--"]).run()?) {
            if let [added, removed, name] = record.splitn(3, '\t').collect::<Vec<_>>()[..]
                && !is_bookkeeping(&self.path_of(name))
            {
                counts.files += 1;
                counts.added += added.parse().unwrap_or(0);
                counts.removed += removed.parse().unwrap_or(0);
            }
        }
        Ok(counts)
    }
}

impl Writer<'_> {
    fn commit_paths(
        &self,
        before: &Status,
        paths: &[Utf8PathBuf],
        message: &str,
        allow_empty: bool,
    ) -> Result<CommitOutcome> {
        if let Some(operation) = self.repo.operation_in_progress() {
            return Err(Obstacle::InProgress(operation).into());
        }
        let staged = self.stage(before, &self.repo.names_of(paths))?;
        if staged.names.is_empty() && !allow_empty {
            return Ok(CommitOutcome::NothingToCommit);
        }
        let message = format!("{}\n", message.strip_suffix('\n').unwrap_or(message));
        let file = self.write("message", message.replace('\0', "\u{fffd}").as_bytes())?;
        let on_disk = || Vec::from_iter(staged.names.iter().map(|it| self.repo.fingerprint_of(it)));
        let has_hooks = COMMIT_HOOKS.iter().any(|name| self.repo.has_hook(name));
        let as_staged = (!has_hooks).then(on_disk);
        match self.commit(&["commit", "--file", file.as_str()], &staged)?.output() {
            // With empty commits allowed, only a hook makes git exit with 1; its own failures give 128.
            Ok(output) if output.code == Some(1) && !names_unstartable_hook(&output.stderr) => {
                return Ok(CommitOutcome::Refused { output: output.words() });
            }
            Ok(output) => drop(output.success()?),
            // Only `post-commit` was ended, which has no say.
            Err(GitError::TimedOut { .. } | GitError::CutShort)
                if self.repo.head()? != before.head => {}
            Err(error) => return Err(error),
        }
        // A hook that only the configuration names shows in what it has rewritten.
        let after = if as_staged.is_some_and(|as_staged| on_disk() == as_staged) {
            Status { head: self.repo.head()?, ..Status::default() }
        } else {
            self.repo.status()?
        };
        match after.head.clone().filter(|head| Some(head) != before.head.as_ref()) {
            Some(head) => {
                Ok(CommitOutcome::Committed(self.amend(&after, &staged.names)?.unwrap_or(head)))
            }
            None => Err(GitError::Failed {
                command: "commit".to_owned(),
                output: "git reported success, but HEAD did not move".to_owned(),
            }),
        }
    }

    fn stage(&self, status: &Status, wanted: &Names) -> Result<Staged> {
        if let Some((name, _)) = status.among(wanted).find(|(_, entry)| entry.dirty_inside) {
            return Err(Obstacle::NestedRepository(self.repo.path_of(name)).into());
        }
        let unstaged: Vec<_> = status.among(wanted).filter(|(_, entry)| entry.unstaged).collect();
        if !unstaged.is_empty() {
            let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
            let (present, gone): (Vec<_>, Vec<_>) = unstaged
                .iter()
                .partition(|(name, entry)| self.repo.holds_file(name) || entry.repository);
            let name = |(name, _): &(&String, _)| name.to_string();
            self.force_remove(gone.iter().map(name).collect(), None)?;
            if !present.is_empty() {
                self.git_fed(&update, present.iter().map(name))?.run()?;
            }
        }
        let beside_others =
            status.dirty.iter().any(|(name, entry)| entry.staged && !covers(wanted, name));
        // A change that was staged and then undone in the file has just vanished.
        let names = if unstaged
            .iter()
            .any(|(_, entry)| entry.staged || !entry.untracked && beside_others)
        {
            let status = self.repo.status()?;
            status
                .among(wanted)
                .filter(|(_, entry)| entry.staged)
                .map(|(name, _)| name.clone())
                .collect()
        } else {
            status.among(wanted).map(|(name, _)| name.clone()).collect()
        };
        Ok(Staged { names, beside_others })
    }

    /// A commit for our own use, which runs no hook and is not signed.
    pub(crate) fn commit_unchecked(
        &self,
        status: &Status,
        names: &Names,
        text: &str,
    ) -> Result<()> {
        let args = ["-c", "core.hooksPath=/dev/null", "commit", "--no-gpg-sign", "--message", text];
        self.commit(&args, &self.stage(status, names)?)?.run().map(drop)
    }

    /// `--only` gives hooks a temporary index, which some mishandle, so it is used only at need.
    fn commit(&self, args: &[&str], staged: &Staged) -> Result<Git> {
        let git = match staged {
            Staged { beside_others: false, .. } => self.git(args)?,
            Staged { names, .. } => self.git_on(args, names)?.args(["--only"]),
        };
        Ok(git.args(["--quiet", "--cleanup=verbatim", "--allow-empty", "--allow-empty-message"]))
    }

    /// Folds into HEAD what hooks rewrote. They do not run again, or a stamp would never settle.
    fn amend(&self, status: &Status, names: &Names) -> Result<Option<CommitId>> {
        let unpushed =
            || self.repo.git(&["rev-list", "-1", "HEAD", "--not", "--remotes", "--"]).run();
        if status.among(names).next().is_none() || unpushed()?.is_empty() {
            return Ok(None);
        }
        let staged = self.stage(status, names)?;
        if staged.names.is_empty() {
            return Ok(None);
        }
        let args = ["-c", "core.hooksPath=/dev/null", "commit", "--amend", "--no-edit"];
        self.commit(&args, &staged)?.run()?;
        self.repo.head()
    }
}

/// A hook whose interpreter is missing has judged nothing, so no change to the work would help.
fn names_unstartable_hook(stderr: &str) -> bool {
    let first = stderr.lines().next().unwrap_or_default();
    let speakers = ["fatal: cannot exec ", "error: cannot run ", "/usr/bin/env: ", "env: "];
    speakers.iter().any(|speaker| first.starts_with(speaker))
        && first.ends_with("No such file or directory")
}
