//! Puts right what a careless agent, which has ended, did to git itself.

use std::fs;
use std::thread;
use std::time::SystemTime;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};

use crate::names::records;
use crate::writer::SETTLE;
use crate::{Baseline, REFLOG_ACTION, Repo, Result};

impl Repo {
    /// Removes this checkout's lock files that were made after `since` and that no git is at work
    /// on, and names them. Unless the checkout `is_private`, the system must show that no git
    /// runs in it: one that waits for a person's editor holds its lock for minutes.
    pub fn remove_stale_locks(
        &self,
        branch: Option<&str>,
        since: SystemTime,
        is_private: bool,
    ) -> Result<Vec<Utf8PathBuf>> {
        let mut locks = Vec::from(["index.lock", "HEAD.lock"].map(|name| self.git_dir.join(name)));
        locks.extend(branch.map(|name| self.common_dir.join(format!("refs/heads/{name}.lock"))));
        let written = |lock: &Utf8Path| lock.metadata().and_then(|file| file.modified()).ok();
        locks.retain(|lock| written(lock) >= Some(since));
        if locks.is_empty() {
            return Ok(locks);
        }
        let seen = SystemTime::now();
        thread::sleep(SETTLE);
        if !is_private && may_run_git_in(&self.top) {
            return Ok(Vec::new());
        }
        locks.retain(|lock| written(lock).is_some_and(|time| time <= seen));
        locks.iter().try_for_each(|lock| automator_fs::remove_if_present(lock).map(drop))?;
        Ok(locks)
    }

    /// If an agent has left the baseline's branch, goes back to it as if the agent had stayed and
    /// committed there. No file changes. Says `false`, and does nothing, if a person may have
    /// switched, or if the branch would lose a commit or gain one that is not the agent's.
    pub fn return_to_branch(&self, baseline: &Baseline) -> Result<bool> {
        let (Some(name), Some(head)) = (&baseline.branch, self.head()?) else { return Ok(false) };
        let [Some(tip)] = self.branch_tips([name])? else { return Ok(false) };
        let reflog =
            self.git(&["log", "--walk-reflogs", "-z", "--format=%gs", "HEAD", "--"]).run()?;
        // With an action in its environment, git logs a switch as that action alone.
        let is_switch = |entry: &&str| *entry == REFLOG_ACTION.1 || entry.starts_with("checkout: ");
        if records(&reflog).find(is_switch) != Some(REFLOG_ACTION.1)
            || self.operation_in_progress().is_some()
            || !self.is_ancestor(&tip, &head)?
            || !self.can_uncommit(Some(&tip), &head)?
        {
            return Ok(false);
        }
        let (writer, reference) = (self.writer()?, format!("refs/heads/{name}"));
        writer.git(&["update-ref", &reference, head.as_str(), tip.as_str()])?.run()?;
        writer.git(&["symbolic-ref", "HEAD", &reference])?.run()?;
        Ok(true)
    }

    /// Whether the repository at `path`, within this one, has a remote.
    pub fn is_clone(&self, path: &Utf8Path) -> Result<bool> {
        let inner = Self::open_made(&self.root.join(path), &self.settings)?;
        Ok(!inner.git(&["remote"]).line()?.is_empty())
    }

    /// Whether `.gitmodules` names this path.
    pub fn is_submodule(&self, path: &Utf8Path) -> Result<bool> {
        let git = self.git(&["config", "--file", ".gitmodules", "-z", "--get-regexp", r"\.path$"]);
        let (listing, name) = (git.ask()?.unwrap_or_default(), self.name_of(path));
        Ok(records(&listing).any(|entry| entry.split_once('\n').map(|it| it.1) == name.as_deref()))
    }

    /// Makes the nested repository at `path` a plain folder, and says where its `.git` is kept.
    pub fn flatten(&self, path: &Utf8Path, keep_in: &Utf8Path) -> Result<Utf8PathBuf> {
        // An agent's `git add` has made a link of it, behind which git would not see the files.
        self.writer()?.force_remove(Vec::from_iter(self.name_of(path)), None)?;
        let (folder, name) =
            (self.root.join(path).join(".git"), path.file_name().unwrap_or_default());
        let mut place = keep_in.join(format!("{name}.git"));
        while place.exists() {
            place = format!("{place}-again").into();
        }
        automator_fs::create_private_dir(keep_in)?;
        fs::rename(&folder, &place).map_err(FsError::on("move", &folder))?;
        Ok(place)
    }
}

/// Git works from the top of its checkout. A system without `/proc` cannot tell.
fn may_run_git_in(top: &Utf8Path) -> bool {
    let Ok(processes) = fs::read_dir("/proc") else { return true };
    processes.flatten().map(|process| process.path()).any(|process| {
        fs::read_to_string(process.join("comm")).is_ok_and(|name| name == "git\n")
            && process.join("cwd").read_link().is_ok_and(|folder| folder.starts_with(top))
    })
}
