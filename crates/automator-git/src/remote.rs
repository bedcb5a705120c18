//! A branch that is named by the user, here and on a remote.

use crate::{CommitId, GitError, Repo, Result};

impl Repo {
    /// Whether git takes this as the name of a branch, and for nothing else.
    pub fn is_branch_name(&self, name: &str) -> Result<bool> {
        let output = self.git(&["check-ref-format", "--branch"]).args([name]).output()?;
        Ok(output.code == Some(0) && output.text().trim_end() == name && name != "@")
    }

    /// Moves a branch that stands at `from`, or makes it again if it is gone. A branch that a
    /// worktree has checked out is refused, since its files would no longer fit it.
    pub fn advance_branch(&self, name: &str, from: &CommitId, to: &CommitId) -> Result<()> {
        let git = self.git(&["for-each-ref", "--format=%(refname) %(worktreepath)"]);
        let (reference, listing) = (format!("refs/heads/{name} "), git.args(["refs/heads"]).run()?);
        match listing.lines().find_map(|line| line.strip_prefix(&reference)) {
            None => self.move_branch(name, None, to),
            Some("") => self.move_branch(name, Some(from), to),
            Some(path) => Err(GitError::Failed {
                command: "update-ref".to_owned(),
                output: format!("{name} is checked out in {path}"),
            }),
        }
    }

    /// The remote that a push of this branch goes to, if that is plain.
    pub fn remote_for(&self, branch: &str) -> Result<Option<String>> {
        let listing = self.git(&["remote"]).run()?;
        let remotes: Vec<&str> = listing.lines().collect();
        let [push, upstream] = ["pushRemote", "remote"].map(|key| format!("branch.{branch}.{key}"));
        for key in [&push, "remote.pushDefault", &upstream] {
            let named = self.git(&["config", "--get", key]).ask()?;
            if named.as_deref().is_some_and(|name| remotes.contains(&name)) {
                return Ok(named);
            }
        }
        let usual = remotes.iter().find(|name| **name == "origin" || remotes.len() == 1);
        Ok(usual.map(|name| (*name).to_owned()))
    }

    /// Asks the remote whether it has this branch.
    pub fn remote_has(&self, remote: &str, branch: &str) -> Result<bool> {
        let git = self.git(&["ls-remote", "--"]).args([remote, &format!("refs/heads/{branch}")]);
        Ok(!git.run()?.is_empty())
    }

    /// Where the remote's branch stood when it was last fetched.
    pub fn remote_tip(&self, remote: &str, branch: &str) -> Result<Option<CommitId>> {
        self.resolve(&format!("refs/remotes/{remote}/{branch}"))
    }

    /// Brings [`Repo::remote_tip`] up to date, also if the remote has deleted the branch.
    pub fn fetch_branch(&self, remote: &str, branch: &str) -> Result<()> {
        let tracking = format!("refs/remotes/{remote}/{branch}");
        let git = if self.remote_has(remote, branch)? {
            let git = self.git(&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--"]);
            git.args([remote, &format!("+refs/heads/{branch}:{tracking}")])
        } else {
            self.git(&["update-ref", "-d", &tracking])
        };
        git.run().map(drop)
    }

    /// Pushes this branch alone, and never by force.
    pub fn push_branch(&self, remote: &str, branch: &str) -> Result<()> {
        let git = self.git(&["push", "--quiet", "--no-follow-tags", "--"]);
        git.args([remote, &format!("refs/heads/{branch}:refs/heads/{branch}")]).run().map(drop)
    }
}
