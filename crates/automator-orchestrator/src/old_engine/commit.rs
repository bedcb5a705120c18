//! Turns an item's proven work into a commit, exactly once.

use automator_core::{Outcome, Proof};
use automator_git::{Changes, CommitId, CommitOutcome};
use automator_text::one_line;
use automator_workflows::Message;
use automator_workflows::kind::listed;
use camino::Utf8PathBuf;

use super::{Errand, Workspace, bounded};
use crate::error::{Error, Result};

pub(super) const HOOK_REFUSED: &str = "A git hook refused the commit";

/// What came of committing.
pub(super) enum Committed {
    At(CommitId),
    Nothing,
    /// Why it was refused, for a fix.
    Refused(String),
    /// An earlier proof no longer holds.
    Doubted(String),
}

impl Errand<'_> {
    pub(super) fn commit(&self) -> Result<Outcome> {
        let workspace = Workspace::of(self.context, self.state)?;
        if self.state.item.extra && self.has_changed_code(&workspace)? {
            match self.run_checks(&workspace)? {
                Outcome::Proven(_) => {}
                Outcome::Unproven { reason } => return self.do_without(&reason),
                other => return Ok(other),
            }
        }
        Ok(match self.finish_and_commit(&workspace)? {
            Committed::Refused(reason) if self.state.item.extra => self.do_without(&reason)?,
            Committed::Refused(reason) => Outcome::Unproven { reason },
            Committed::Doubted(reason) => Outcome::Blocked { reason },
            Committed::At(commit) => Outcome::Proven(landed(&workspace, Some(&commit))),
            Committed::Nothing => Outcome::Proven(landed(&workspace, None)),
        })
    }

    /// A retrospective writes documents, which need no checks. Anything else that it changed does.
    fn has_changed_code(&self, workspace: &Workspace<'_>) -> Result<bool> {
        let is_paperwork = |path: &Utf8PathBuf| {
            self.context.loaded.needs.iter().any(|folder| path.starts_with(folder))
        };
        Ok(!self.context.checks().is_empty() && !workspace.changes()?.work.iter().all(is_paperwork))
    }

    /// An extra never holds up the run: what cannot be committed is saved and taken out.
    fn do_without(&self, reason: &str) -> Result<Outcome> {
        let saved = self.set_aside(reason)?.unwrap_or_default();
        let mut proof = Proof::new("it is left uncommitted");
        proof.remarks.push(format!("its files are saved as {saved}. {reason}"));
        Ok(Outcome::Proven(proof))
    }

    /// Marks the item done and commits it in its own tree. Without a commit the mark is taken back.
    pub(super) fn finish_and_commit(&self, workspace: &Workspace<'_>) -> Result<Committed> {
        let message = self.context.workflow().finish(&workspace.site())?;
        let committed = self.commit_once(workspace, &message);
        if matches!(committed, Err(_) | Ok(Committed::Refused(_) | Committed::Doubted(_))) {
            self.context.workflow().retract(&workspace.site())?;
        }
        committed
    }

    fn commit_once(&self, workspace: &Workspace<'_>, message: &Message) -> Result<Committed> {
        let (repo, baseline) = (workspace.repo()?, &workspace.footing.git);
        let trailer = self.trailer("Item");
        repo.wait_for_orphans()?;
        let changes = workspace.changes()?;
        if !changes.uncovered.is_empty() {
            self.remark(format!(
                "a `.gitignore` no longer hides these, which are left uncommitted: {}",
                listed(&changes.uncovered)
            ));
        }
        self.refuse_others_changes(workspace, &changes)?;
        if changes.head != baseline.head
            && let Some(commit) = repo.find_commit(baseline.head.as_ref(), &trailer)?
        {
            return Ok(Committed::At(repo.finish_commit(&commit, &changes.work)?));
        }
        let doubt = self.context.workflow().doubt(&workspace.site(), &changes.work)?;
        if let Some(reason) = doubt.filter(|_| !workspace.footing.is_vouched_for) {
            return Ok(Committed::Doubted(bounded(&reason)));
        }
        let marked = repo.with_conflict_markers(&self.merged_paths(workspace, &changes));
        if !marked.is_empty() {
            return Ok(Committed::Refused(format!(
                "Merge conflict markers remain in: {}",
                listed(&marked)
            )));
        }
        // An agent that committed everything itself still leaves a commit that names the item.
        let allow_empty = changes.head != baseline.head && !self.state.item.extra;
        let text = commit_text(message, &trailer);
        Ok(match repo.commit_work(&changes, &text, allow_empty)? {
            CommitOutcome::Committed(commit) => Committed::At(commit),
            CommitOutcome::Refused { output } => {
                Committed::Refused(bounded(&format!("{HOOK_REFUSED}:\n{output}")))
            }
            _ => changes
                .head
                .filter(|head| Some(head) != baseline.head.as_ref())
                .map_or(Committed::Nothing, Committed::At),
        })
    }

    /// Only work that we merged can hold our markers; elsewhere they may be a test's data.
    fn merged_paths(&self, workspace: &Workspace<'_>, changes: &Changes) -> Vec<Utf8PathBuf> {
        let was_merged = workspace.footing.unmerged.is_some() || self.state.comeback.is_some();
        if was_merged { changes.work.clone() } else { Vec::new() }
    }

    fn refuse_others_changes(&self, workspace: &Workspace<'_>, changes: &Changes) -> Result<()> {
        if changes.branch_changed {
            let name = |branch: &Option<String>| {
                branch.clone().unwrap_or_else(|| "a detached HEAD".to_owned())
            };
            let (was, is) = (name(&workspace.footing.git.branch), name(&changes.branch));
            return Err(Error::refused(
                format!("it began on {was}, and the tree is now on {is}"),
                format!(
                    "switch back to {was}, merge any commits that were made on {is}, then resume"
                ),
            ));
        }
        if let Some(began) = workspace.lost_baseline(changes.head.as_ref())? {
            return Err(Error::refused(
                format!(
                    "the branch no longer holds {began}, on which it began, so earlier work may be gone"
                ),
                format!(
                    "`git merge {}` brings that back; `resume` goes on from the branch as it is",
                    began.short()
                ),
            ));
        }
        if let Some(operation) = workspace.repo()?.operation_in_progress() {
            return Err(Error::refused(
                format!("git is in the middle of a {operation}"),
                "finish or abort it, then resume",
            ));
        }
        let shared = self.context.workflow().shared_files();
        let mut touched: Vec<_> = changes
            .users_changed
            .iter()
            .chain(&changes.users_committed)
            .filter(|path| !shared.contains(path))
            .collect();
        touched.sort();
        touched.dedup();
        if touched.is_empty() {
            return Ok(());
        }
        let item = &self.state.item.id;
        Err(Error::refused(
            format!(
                "files that held your own changes were changed or committed: {}",
                listed(&touched)
            ),
            format!(
                "look at them; `resume` keeps them as yours, and `resume --adopt-changes {item}` commits them with {item}"
            ),
        ))
    }

    /// The line by which a commit of ours is found again.
    pub(super) fn trailer(&self, kind: &str) -> String {
        format!("Automator-{kind}: {} {}", self.context.folder.name(), self.turn_name())
    }
}

pub(super) fn commit_text(message: &Message, trailer: &str) -> String {
    let parts = [&one_line(&message.subject), message.body.trim(), trailer];
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}\n"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The proof of an item whose commits end at `commit`.
pub(super) fn landed(workspace: &Workspace<'_>, commit: Option<&CommitId>) -> Proof {
    let Some(commit) = commit else { return Proof::new("there was nothing to commit") };
    let mut proof = Proof::new(format!("committed as {}", commit.short()));
    let since = workspace.footing.git.head.as_ref().map_or("", CommitId::as_str);
    proof.commits = Some(format!("{since}..{commit}"));
    proof
}
