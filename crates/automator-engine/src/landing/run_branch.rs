//! The branch that lanes start from and land on. It is checked out nowhere, so nothing that the
//! user does can keep work from landing. Their own branch follows it when it can.

use std::sync::{MutexGuard, PoisonError};

use automator_core::Event;
use automator_git::{CommitId, Fingerprints, GitError, Obstacle, Repo};
use camino::Utf8PathBuf;

use super::BRANCHES;
use crate::file_set::put;
use crate::gate::Passed;
use crate::item_context::{Outbox, SharedBranch};
use crate::progress::{Entry, UsersBranch};
use crate::trailers::{is_by_a_run, landed_turn};
use crate::tree::joined;
use crate::words::{is_turn_of, listed};
use crate::{Engine, Error, Result};

/// The right to move the run's branch and the user's.
pub(crate) struct RunBranch<'a> {
    engine: &'a Engine,
    checkout: &'a Repo,
    outbox: &'a dyn Outbox,
    users: MutexGuard<'a, Option<UsersBranch>>,
}

impl<'a> RunBranch<'a> {
    pub fn lock(
        engine: &'a Engine,
        shared: &'a SharedBranch,
        outbox: &'a dyn Outbox,
    ) -> Result<Self> {
        let users = shared.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Self { engine, checkout: engine.checkout()?, outbox, users })
    }

    pub fn name(&self) -> String {
        format!("{BRANCHES}/{}", self.engine.folder.tag())
    }

    /// Whether the checkout is on the branch that follows this one, and in no merge or rebase.
    /// Where the user has named that branch, their checkout may be on any.
    pub fn is_followed_by(&self, branch: Option<&str>) -> bool {
        self.users.as_ref().is_some_and(|users| users.is_apart || users.name.as_deref() == branch)
            && self.checkout.operation_in_progress().is_none()
    }

    /// Makes the branch that is checked out the one that follows, and starts from it.
    pub fn begin(&mut self) -> Result<()> {
        let (name, head) = (self.checkout.branch()?, self.checkout.head()?.ok_or(Error::NoCommit)?);
        self.checkout.delete_branch(&self.name())?;
        let (start, seen) = (head.clone(), head);
        self.remember(UsersBranch {
            name,
            start,
            seen,
            landed: None,
            superseded: Fingerprints::new(),
            is_apart: false,
        });
        Ok(())
    }

    /// The commit to build on: what has landed, with the user's commits taken in.
    pub fn tip(&mut self) -> Result<CommitId> {
        if self.users.is_none() {
            self.begin()?;
        }
        let mut users = self.users.clone().ok_or(Error::NoCommit)?;
        let (ours, theirs) = self.tips(&users)?;
        let ours = ours.map(|ours| self.without_intruders(ours, &theirs, &users)).transpose()?;
        let tip = match &ours {
            Some(ours) if theirs == users.seen || theirs == *ours => Some(ours.clone()),
            Some(ours) => self.take_in(ours, &theirs, &users.seen)?,
            None => Some(theirs.clone()),
        };
        let Some(tip) = tip else { return ours.ok_or(Error::NoCommit) };
        if ours.as_ref() != Some(&tip) {
            self.checkout.move_branch(&self.name(), ours.as_ref(), &tip)?;
        }
        (users.seen, users.landed) = (theirs, Some(tip.clone()));
        self.remember(users);
        Ok(tip)
    }

    /// The last [tip](RunBranch::tip) or landing, which takes no look at git.
    pub fn last_tip(&self) -> Option<CommitId> {
        self.users.as_ref()?.landed.clone()
    }

    /// An agent can switch to this branch and commit. Only the gate may move it, or else the user.
    fn without_intruders(
        &self,
        ours: CommitId,
        theirs: &CommitId,
        users: &UsersBranch,
    ) -> Result<CommitId> {
        let (repo, name) = (self.checkout, self.name());
        let Some(landed) = users.landed.as_ref().filter(|landed| **landed != ours) else {
            return Ok(ours);
        };
        // After a kill, the journal may be one move behind.
        let is_ours =
            |message: &str| is_by_a_run(message) || message == format!("Merge branch '{name}'");
        let has_only_ours = repo.is_ancestor(landed, &ours)?
            && repo.messages(&[landed, theirs], &ours)?.iter().all(|(_, text)| is_ours(text));
        if has_only_ours || repo.branch()?.as_ref() == Some(&name) {
            return Ok(ours);
        }
        let kept = repo.save_as(
            &ours,
            &format!("{}/not-by-the-gate-{}", self.engine.folder.name(), ours.short()),
        )?;
        repo.move_branch(&name, Some(&ours), landed)?;
        let message =
            format!("{name} was moved past the gate, and is put back; {kept} has what it held");
        self.outbox.tell(Event::Noted { item: None, message }.into());
        Ok(landed.clone())
    }

    /// Whatever happened to the branch while no agent ran was the user's doing.
    pub fn accept_as_it_is(&mut self) {
        if let Some(users) = self.users.clone() {
            self.remember(UsersBranch { landed: None, ..users });
        }
    }

    /// Ours, if it exists, and the user's. One that they deleted or left counts as unmoved.
    fn tips(&self, users: &UsersBranch) -> Result<(Option<CommitId>, CommitId)> {
        let Some(name) = &users.name else {
            let [ours] = self.checkout.branch_tips([&self.name()])?;
            return Ok(match self.checkout.head()? {
                Some(head)
                    if self.checkout.branch()?.is_none()
                        && self.checkout.is_ancestor(&users.seen, &head)? =>
                {
                    (ours, head)
                }
                _ => (ours, users.seen.clone()),
            });
        };
        let [ours, theirs] = self.checkout.branch_tips([&self.name(), name])?;
        Ok((ours, theirs.unwrap_or_else(|| users.seen.clone())))
    }

    /// `None` if the user's commits conflict with landed work. That merge is theirs to make.
    fn take_in(
        &self,
        ours: &CommitId,
        theirs: &CommitId,
        seen: &CommitId,
    ) -> Result<Option<CommitId>> {
        let repo = self.checkout;
        if !repo.is_ancestor(seen, theirs)? {
            return self.follow_rewrite(ours, theirs, seen).map(Some);
        }
        Ok(match repo.merge_base(ours, theirs)? {
            Some(base) if base == *ours => Some(theirs.clone()),
            Some(base) if base == *theirs => Some(ours.clone()),
            Some(base) => {
                let message = format!("Merge branch '{}'", self.name());
                repo.merge_commit(&base, [theirs, ours], &message)?
            }
            None => None,
        })
    }

    /// The user has removed or rewritten commits, and those are never put back. Only what they had
    /// not got yet is copied onto their branch. An item whose commit is then nowhere is reopened.
    fn follow_rewrite(
        &self,
        ours: &CommitId,
        theirs: &CommitId,
        seen: &CommitId,
    ) -> Result<CommitId> {
        let (repo, run, mut tip) = (self.checkout, self.engine.folder.name(), theirs.clone());
        let kept = repo.save_as(ours, &format!("{run}/before-rewrite-{}", ours.short()))?;
        for (commit, message) in repo.messages(&[seen, theirs], ours)? {
            if is_by_a_run(&message) {
                let Some(copy) = repo.copy_commit(&commit, &message, &tip)? else { break };
                tip = copy;
            }
        }
        let (before, after) = (repo.messages(&[&tip], ours)?, repo.messages(&[ours], &tip)?);
        let remaining: Vec<_> = after.iter().filter_map(|(_, text)| landed_turn(text)).collect();
        let plan = self.engine.workflow.plan()?;
        for (commit, text) in &before {
            let Some(landed) =
                landed_turn(text).filter(|it| it.0 == run && !remaining.contains(it))
            else {
                continue;
            };
            let Some(item) = plan.items().iter().find(|item| is_turn_of(landed.1, &item.id)) else {
                continue;
            };
            if !self.is_any_left(commit, &tip)? {
                let message =
                    format!("its commit is no longer on your branch; {kept} still has it");
                self.outbox.tell(Event::Noted { item: Some(item.id.clone()), message }.into());
                self.outbox.tell(Entry::CommitLost(item.id.clone()));
                self.outbox.tell(Event::ItemReopened { item: item.id.clone() }.into());
            }
        }
        Ok(tip)
    }

    /// Whether `tip` has any of a commit's change beyond the shared files, as after an amend or a squash.
    fn is_any_left(&self, commit: &CommitId, tip: &CommitId) -> Result<bool> {
        let Some(parent) = self.checkout.resolve(&format!("{commit}^"))? else { return Ok(false) };
        let (shared, differing) =
            (self.engine.files.shared_paths(), self.checkout.changed_between(commit, tip)?);
        let changed = self.checkout.changed_between(&parent, commit)?;
        Ok(changed.iter().any(|path| !shared.contains(path) && !differing.contains(path)))
    }

    /// Moves the branch from `base` to the commit. It says `false` if the branch has moved on.
    /// `borrowed` are the user's uncommitted files that the commit builds on.
    pub fn land(
        &mut self,
        base: &CommitId,
        passed: &Passed,
        borrowed: Fingerprints,
    ) -> Result<bool> {
        if self.tip()? != *base {
            return Ok(false);
        }
        let Some(commit) = passed.commit() else { return Ok(true) };
        if let Some(users) = self.users.as_mut().filter(|_| !borrowed.is_empty()) {
            users.superseded.extend(borrowed);
            self.outbox.save(Entry::UsersBranch(users.clone()))?;
        }
        self.checkout.move_branch(&self.name(), Some(base), commit)?;
        if let Some(users) = self.users.clone() {
            self.remember(UsersBranch { landed: Some(commit.clone()), ..users });
        }
        Ok(true)
    }

    /// Brings the user's branch and checkout to `tip`. If that cannot be done, nothing is changed,
    /// and this gives the cause.
    pub fn bring_user_to(&mut self, tip: &CommitId) -> Option<Error> {
        let mut users = self.users.clone().filter(|users| users.seen != *tip)?;
        let name = users.name.as_deref();
        if let Some(name) = name.filter(|_| users.is_apart)
            && self.checkout.branch().is_ok_and(|current| current.as_deref() != Some(name))
        {
            let cause = self.checkout.advance_branch(name, &users.seen, tip).err();
            if cause.is_none() {
                self.remember(UsersBranch { seen: tip.clone(), ..users });
            }
            return cause.map(Error::from);
        }
        let moved = match self.checkout.fast_forward(name, tip, &[]) {
            Err(GitError::Blocked(Obstacle::WouldOverwrite(paths))) => self
                .settle(&users, tip, &paths)
                .and_then(|()| Ok(self.checkout.fast_forward(name, tip, &paths)?)),
            other => other.map_err(Error::from),
        };
        if moved.is_err() {
            return moved.err();
        }
        let left = match automator_git::follow_submodules(self.checkout, &users.seen, tip) {
            Ok(left) => (!left.is_empty()).then(|| listed(&left)),
            Err(error) => Some(error.to_string()),
        };
        if let Some(left) = left {
            let message = format!("your checkout needs `git submodule update`: {left}");
            self.outbox.tell(Event::Noted { item: None, message }.into());
        }
        (users.seen, users.superseded) = (tip.clone(), Fingerprints::new());
        self.remember(users);
        None
    }

    /// Writes the landed changes into uncommitted files, if none of them loses anything by that.
    fn settle(&self, users: &UsersBranch, tip: &CommitId, paths: &[Utf8PathBuf]) -> Result<()> {
        let repo = self.checkout;
        let shared =
            |path: &Utf8PathBuf| self.engine.files.shared.iter().find(|it| it.path == *path);
        let is_superseded = |path| users.superseded.get(path) == Some(&repo.fingerprint(path));
        let theirs: Vec<_> = paths
            .iter()
            .filter(|path| shared(path).is_none() && !is_superseded(path))
            .cloned()
            .collect();
        if !theirs.is_empty() {
            return Err(GitError::from(Obstacle::WouldOverwrite(theirs)).into());
        }
        for path in paths {
            let (place, mut bytes) = (repo.root().join(path), repo.file_at(tip, path)?);
            if let Some(file) = shared(path) {
                let on_disk = automator_fs::read_if_present(&place)?;
                bytes = joined(file, repo.file_at(&users.seen, path)?, bytes, on_disk);
            }
            put(&place, bytes.as_deref())?;
        }
        Ok(())
    }

    /// Whether the user has all that has landed, on the run's branch of theirs or on another.
    pub fn is_merged(&self, tip: &CommitId) -> Result<bool> {
        if self.users.as_ref().is_none_or(|users| users.seen == *tip) {
            return Ok(true);
        }
        self.is_checked_out(tip)
    }

    /// Whether the checkout's commit holds `tip`.
    pub fn is_checked_out(&self, tip: &CommitId) -> Result<bool> {
        Ok(match self.checkout.head()? {
            Some(head) => head == *tip || self.checkout.is_ancestor(tip, &head)?,
            None => false,
        })
    }

    /// The paths that have changed on the branch since the run began.
    pub fn changed_up_to(&self, tip: &CommitId) -> Vec<Utf8PathBuf> {
        let start = self.users.as_ref().map(|users| &users.start);
        // The user may have rewritten that commit away, and git may have dropped it.
        start.and_then(|start| self.checkout.changed_between(start, tip).ok()).unwrap_or_default()
    }

    /// Call it only once the branch [is merged](RunBranch::is_merged).
    pub fn remove(&self) -> Result<()> {
        Ok(self.checkout.delete_branch(&self.name())?)
    }

    fn remember(&mut self, users: UsersBranch) {
        if self.users.as_ref() != Some(&users) {
            self.outbox.tell(Entry::UsersBranch(users.clone()));
            *self.users = Some(users);
        }
    }
}
