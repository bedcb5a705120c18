//! The user's hooks: asking what they would say without making a commit, and ending slow ones.

use automator_fs::{remove_if_present, write_atomic};

use crate::command::TRY_HOOK;
use crate::writer::Writer;
use crate::{Repo, Result};

/// No usual linter has an opinion on such a file.
const TRIAL_FILE: &str = "story-automator-trial.txt";

impl Repo {
    /// From here on, a command that runs hooks is ended with them once it has taken a few seconds,
    /// and gives [`GitError::CutShort`](crate::GitError::CutShort). That holds for every repository
    /// that was opened with the same settings, and for their worktrees.
    pub fn hurry(&self) {
        self.settings.hurry();
    }

    /// What `pre-commit` printed, if it refuses both an empty change and a harmless one. The index
    /// stays as it is. The hook sees uncommitted files, so the tree should have none.
    pub fn try_pre_commit(&self) -> Result<Option<String>> {
        if !self.has_hook("pre-commit") {
            return Ok(None);
        }
        let writer = self.writer()?;
        let index = writer.scratch("trial-index");
        let on_index = |args: &[&str]| -> Result<String> {
            writer.git(args)?.env("GIT_INDEX_FILE", index.as_str()).run()
        };
        remove_if_present(&index)?;
        on_index(&["read-tree", &self.tree_ish(self.head()?.as_ref())?])?;
        if writer.run_hook("pre-commit", &[], Some(index.as_str()))?.is_none() {
            return Ok(None);
        }
        let file = self.top.join(TRIAL_FILE);
        write_atomic(&file, b"This file tries the commit hooks.\n")?;
        let refusal = on_index(&["update-index", "--add", "--", TRIAL_FILE])
            .and_then(|_| writer.run_hook("pre-commit", &[], Some(index.as_str())));
        remove_if_present(&file)?;
        refusal
    }

    /// What `commit-msg` printed, if it refuses this message as `prepare-commit-msg` leaves it.
    pub fn try_message(&self, message: &str) -> Result<Option<String>> {
        if !self.has_hook("commit-msg") {
            return Ok(None);
        }
        let writer = self.writer()?;
        // Some hooks read this file, whichever they are given.
        let file = self.git_dir.join("COMMIT_EDITMSG");
        write_atomic(&file, message.as_bytes())?;
        match writer.run_hook("prepare-commit-msg", &[file.as_str(), "message"], None)? {
            None => writer.run_hook("commit-msg", &[file.as_str()], None),
            refusal => Ok(refusal),
        }
    }

    pub(crate) fn has_hook(&self, name: &str) -> bool {
        rustix::fs::access(self.hooks.join(name).as_str(), rustix::fs::Access::EXEC_OK).is_ok()
    }
}

impl Writer<'_> {
    /// `git hook run` is newer than the oldest git that works. An alias gets the same surroundings.
    pub(crate) fn run_hook(
        &self,
        name: &str,
        args: &[&str],
        index: Option<&str>,
    ) -> Result<Option<String>> {
        if !self.repo.has_hook(name) {
            return Ok(None);
        }
        let (alias, hook) = (format!("alias.{TRY_HOOK}=!:; exec"), self.repo.hooks.join(name));
        let mut git = self.git(&["-c", &alias, TRY_HOOK, hook.as_str()])?.args(args);
        if let Some(index) = index {
            git = git.env("GIT_INDEX_FILE", index);
        }
        let output = git.output()?;
        Ok((output.code != Some(0)).then(|| output.words()))
    }
}
