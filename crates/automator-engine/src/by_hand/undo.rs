//! Takes a landed item's code out by a new commit. To a live run, that is a commit of the user's.

use std::sync::Arc;

use automator_core::{ItemId, ItemState};
use automator_git::{CommitId, CommitOutcome, GitError};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Visit, holds, take_baseline};
use crate::file_set::{is_under, put};
use crate::gate::run_checks;
use crate::item_record::Landing;
use crate::trailers::{find_commit, landed_turn};
use crate::tree::{Base, Inventory, Lane, Workspace, install};
use crate::words::{bounded, is_turn_of};
use crate::workflow::{Footprint, Mark, State, Tree};
use crate::{Engine, Error, Progress, Result};

/// An undo that is on its branch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Undone {
    /// The commit that takes the code out.
    pub commit: CommitId,
    /// The branch that has it; `None` for a detached HEAD.
    pub branch: Option<String>,
}

/// A commit that came after the item's.
#[derive(Debug)]
#[non_exhaustive]
pub struct LaterWork {
    /// Its item, if the run has that one.
    pub item: Option<ItemId>,
    /// Its subject.
    pub subject: String,
}

/// Why an item's code stays. Nothing has been changed.
#[derive(Debug)]
pub enum UndoRefusal {
    /// The item has landed nothing, or the branch has none of its code.
    NothingToTakeOut,
    /// Its commits are mixed with others, or move a submodule.
    NotSeparable(CommitId),
    /// This later work has changed the same lines of these files.
    Conflict(Vec<Utf8PathBuf>, Vec<LaterWork>),
    /// The checks fail without it, with this evidence, after this later work.
    ChecksFail(String, Vec<LaterWork>),
    /// A hook refused the commit, with these words.
    Hook(String),
    /// The branch or the checkout cannot take the commit.
    Blocked(GitError),
}

type Attempt<T> = Result<std::result::Result<T, UndoRefusal>>;

/// Makes the commit in a worktree, where the checks and the hooks judge it, and only then moves the
/// branch. After a kill, the same call finds that commit or makes it again.
pub fn undo_item(engine: &Arc<Engine>, progress: &Progress, state: &ItemState) -> Attempt<Undone> {
    let (checkout, visit) = (engine.checkout()?, Visit::begin(engine, progress, state)?);
    let Some(last) = visit.context.record.landings.last() else {
        return Ok(Err(UndoRefusal::NothingToTakeOut));
    };
    checkout.wait_for_orphans()?;
    let (current, head) = (checkout.branch()?, checkout.head()?.ok_or(Error::NoCommit)?);
    let named = match progress.named_branch().filter(|_| !holds(engine, &head, &last.commit)) {
        Some(name) => {
            checkout.branch_tips([name])?.into_iter().flatten().next().map(|tip| (name, tip))
        }
        None => None,
    };
    let named = named.filter(|(_, tip)| holds(engine, tip, &last.commit));
    let (branch, tip) =
        named.map_or((current.clone(), head), |(name, tip)| (Some(name.to_owned()), tip));

    let lane = Lane::for_a_person(checkout, &engine.folder, "undo");
    let undo = Undo {
        visit: &visit,
        progress,
        tip: &tip,
        trailer: format!("Automator-Undo: {}", last.commit),
    };
    let found = find_commit(checkout, Some(&last.commit), &tip, &undo.trailer)?;
    let made = found.clone().map_or_else(|| undo.make_commit(&lane), |commit| Ok(Ok(commit)));
    lane.remove()?;
    // A check that fails is tried on the base too, in a worktree beside this one.
    let before = Lane::named(checkout, &engine.folder, "undo-before");
    if before.top.exists() {
        before.remove()?;
    }
    let commit = match made? {
        Ok(commit) => commit,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let moved = match &branch {
        _ if found.is_some() => Ok(()),
        Some(name) if branch != current => checkout.advance_branch(name, &tip, &commit),
        _ => checkout.fast_forward(branch.as_deref(), &commit, &[]),
    };
    if let Err(error) = moved {
        return Ok(Err(UndoRefusal::Blocked(error)));
    }
    // No commit carries the marks that git ignores.
    let in_checkout = Workspace::in_checkout(&visit.context, Base::default());
    let marks = in_checkout.footprint()?.marks;
    if branch == current || marks.iter().any(|path| checkout.is_ignored(path).unwrap_or(false)) {
        reopen(&in_checkout)?;
    }
    Ok(Ok(Undone { commit, branch }))
}

fn reopen(workspace: &Workspace<'_>) -> Result<()> {
    let item = &workspace.context.state.item;
    let standings = workspace.engine().workflow.standings(workspace.root(), &[item])?;
    if standings.iter().any(|standing| standing.state == State::Closed) {
        workspace.mark(Mark::Undone)?;
    }
    Ok(())
}

struct Undo<'a> {
    visit: &'a Visit,
    progress: &'a Progress,
    tip: &'a CommitId,
    trailer: String,
}

impl Undo<'_> {
    fn landings(&self) -> &[Landing] {
        &self.visit.context.record.landings
    }

    fn make_commit(&self, lane: &Lane<'_>) -> Attempt<CommitId> {
        let checkout = self.visit.context.engine.checkout()?;
        for Landing { base, commit } in self.landings() {
            if checkout.messages(base.as_ref().as_slice(), commit)?.len() > 1
                || !checkout.submodules_moved(base.as_ref(), commit)?.is_empty()
            {
                return Ok(Err(UndoRefusal::NotSeparable(commit.clone())));
            }
        }
        let mut workspace = self.visit.make(lane, self.tip)?;
        // A shared file that no commit holds may be needed to read the item's marks.
        for path in workspace.engine().files.shared_paths() {
            let (ours, theirs) = (workspace.root().join(&path), checkout.root().join(&path));
            if !ours.exists() {
                put(&ours, automator_fs::read_if_present(&theirs)?.as_deref())?;
            }
        }
        take_baseline(&mut workspace)?;
        let footprint = workspace.footprint()?;
        if let Some(refusal) = self.take_code_out(&workspace, &footprint)? {
            return Ok(Err(refusal));
        }
        reopen(&workspace)?;
        let inventory = Inventory::of(&workspace)?;
        install(&workspace, self.tip, &inventory.changes.work, false)?;
        if let Some(refusal) = run_checks(&mut workspace, &footprint, &inventory)? {
            let evidence = bounded(&refusal.to_string());
            return Ok(Err(UndoRefusal::ChecksFail(evidence, self.later_work(&[])?)));
        }
        let (repo, message) = (workspace.repo()?, self.message());
        Ok(match repo.commit(&inventory.changes.work, &message, true)? {
            CommitOutcome::Committed(commit) => Ok(commit),
            CommitOutcome::Refused { output } => Err(UndoRefusal::Hook(bounded(&output))),
            _ => Err(UndoRefusal::NothingToTakeOut),
        })
    }

    /// Paperwork stays, since it may be all that says what the item is to be.
    fn take_code_out(
        &self,
        workspace: &Workspace<'_>,
        footprint: &Footprint,
    ) -> Result<Option<UndoRefusal>> {
        let paperwork = &workspace.context.record.paperwork;
        let stays =
            |path: &Utf8Path| is_under(path, paperwork) || !workspace.is_work(path, footprint);
        let changes: Vec<_> =
            self.landings().iter().rev().map(|it| (it.base.as_ref(), &it.commit)).collect();
        let conflicts = workspace.repo()?.take_out(&changes, &stays)?;
        if !conflicts.is_empty() {
            let later = self.later_work(&conflicts)?;
            return Ok(Some(UndoRefusal::Conflict(conflicts, later)));
        }
        // An item that was accepted without any code is only reopened.
        let is_here = |it: &Landing| holds(workspace.engine(), self.tip, &it.commit);
        let has_any = !workspace.changed()?.is_empty() || self.landings().iter().any(is_here);
        Ok((!has_any).then_some(UndoRefusal::NothingToTakeOut))
    }

    /// The later commits that change these paths. Without any paths, those of later items.
    fn later_work(&self, paths: &[Utf8PathBuf]) -> Result<Vec<LaterWork>> {
        let (context, mut later) = (&self.visit.context, Vec::new());
        let Some(first) = self.landings().first() else { return Ok(later) };
        for message in
            context.engine.checkout()?.messages_touching(&first.commit, self.tip, paths)?
        {
            let turn = landed_turn(&message).map(|(_, turn)| turn);
            let is_of = |item: &ItemId| turn.is_some_and(|turn| is_turn_of(turn, item));
            if !is_of(&context.state.item.id) && (turn.is_some() || !paths.is_empty()) {
                let item = self.progress.run.plan().items().iter().find(|item| is_of(&item.id));
                if item.is_none_or(|item| !item.extra) {
                    let subject = message.lines().next().unwrap_or_default().to_owned();
                    later.push(LaterWork { item: item.map(|item| item.id.clone()), subject });
                }
            }
        }
        Ok(later)
    }

    fn message(&self) -> String {
        let (context, trailer) = (&self.visit.context, &self.trailer);
        let (id, title) =
            (&context.state.item.id, automator_text::one_line(&context.state.item.title));
        let title = automator_text::shortened(&title, 90);
        let reverts: String = self
            .landings()
            .iter()
            .map(|it| format!("This reverts commit {}.\n", it.commit))
            .collect();
        let message = format!("revert: take out {id}\n\n{title}\n\n{reverts}\n{trailer}\n");
        context.engine.gate.secrets.redact(&message).into_owned()
    }
}
