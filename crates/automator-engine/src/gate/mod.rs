//! The one way to a commit that may land, for every kind of work and in every tree.

mod ahead;
mod checks;
mod clean;
mod commands;
pub(crate) mod cut_work;
mod earlier_work;
mod edits;
mod hidden;
mod hook_trial;
mod hooks;
mod lock_versions;
mod message;
mod new_tests;
mod notice;
pub(crate) mod old_tests;
mod on_base;
mod records;
mod refusal;
mod stash;
mod substance;

use automator_core::GateRecord;
use automator_git::{Changes, CommitId, CommitOutcome};

pub(crate) use self::ahead::{Expected, check_ahead};
pub(crate) use self::checks::run_checks;
pub(crate) use self::commands::{names as check_names, remember_found_checks};
pub(crate) use self::earlier_work::{remember_dropped, remember_proven};
use self::edits::{Edit, edits};
pub(crate) use self::hidden::{only_here, reveal};
pub use self::hook_trial::refused_subject;
pub(crate) use self::lock_versions::remember_versions;
use self::message::commit_text;
pub(crate) use self::new_tests::try_new_tests;
pub(crate) use self::notice::facts;
pub use self::notice::what_judges;
pub use self::records::adds_secret;
pub(crate) use self::refusal::Refusal;
pub(crate) use self::stash::{remember_stash, unproven_in_stash};
pub(crate) use self::substance::remember_notes;
use crate::Result;
use crate::file_set::is_under;
use crate::tree::{Inventory, Workspace};
use crate::workflow::{Footprint, Mark, Message};

/// A commit that the gate has passed. Landing needs one, and only this module can make one.
pub(crate) struct Passed {
    commit: Option<CommitId>,
    pub record: GateRecord,
}

impl Passed {
    /// `None` if there was nothing to commit.
    pub fn commit(&self) -> Option<&CommitId> {
        self.commit.as_ref()
    }
}

pub(crate) type Verdict = std::result::Result<Passed, Refusal>;

/// Judges the item's work, and commits it in its own tree. After a refusal there is no commit, and
/// nothing says that the item is done.
pub(crate) fn judge(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: Inventory,
) -> Result<Verdict> {
    let verdict = try_to_pass(workspace, footprint, inventory);
    if !matches!(verdict, Ok(Ok(_))) {
        workspace.mark(Mark::Unproven)?;
    }
    verdict
}

fn try_to_pass(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    mut inventory: Inventory,
) -> Result<Verdict> {
    let mut record = match examine(workspace, footprint, &inventory)? {
        Ok(record) => record,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let code = checks::code_digest(workspace, footprint, &inventory.changes);
    workspace.mark(Mark::Done)?;
    inventory = Inventory::of(workspace)?;
    let (repo, changes) = (workspace.repo()?.clone(), &inventory.changes);
    let commit = match hooks::commit(workspace, footprint, changes)? {
        Ok(commit) => commit,
        Err(refusal) => return Ok(Err(refusal)),
    };
    // What the checks or the hooks have rewritten is judged again.
    let changed =
        if repo.commit_hooks().is_empty() { None } else { Some(Inventory::of(workspace)?) };
    let inventory = changed.as_ref().unwrap_or(&inventory);
    if checks::code_digest(workspace, footprint, &inventory.changes) != code {
        workspace.context.queue.note_a_rewrite();
        match examine(workspace, footprint, inventory) {
            Ok(Ok(again)) => record = again,
            refused => {
                commit
                    .iter()
                    .try_for_each(|commit| repo.uncommit(changes.head.as_ref(), commit))?;
                return Ok(refused?.map(|record| Passed { commit: None, record }));
            }
        }
    }
    Ok(Ok(Passed { commit, record }))
}

/// All of the gate's questions but the hooks.
pub(crate) fn examine(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<std::result::Result<GateRecord, Refusal>> {
    let edits = edits(workspace, &inventory.changes)?;
    let refusal = match inspect(workspace, footprint, &inventory.changes, &edits)? {
        None => run_checks(workspace, footprint, inventory)?,
        refusal => refusal,
    };
    Ok(match refusal {
        Some(refusal) => Err(refusal),
        None => Ok(record_of(workspace, footprint, inventory, &edits)?),
    })
}

/// What the gate saw in an item that a kill parted from its verdict.
pub(crate) fn record_again(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<GateRecord> {
    record_of(workspace, footprint, inventory, &edits(workspace, &inventory.changes)?)
}

fn record_of(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
    edits: &[Edit],
) -> Result<GateRecord> {
    let mut record = notice::record(workspace, footprint, inventory, edits)?;
    record
        .noticed
        .extend(workspace.context.turn.borrow().seen.flaky.iter().map(|it| checks::flaky(it)));
    Ok(record)
}

/// What would keep the work from landing however it is reviewed. A fix for it comes before the review.
pub(crate) fn inspect_early(
    workspace: &Workspace<'_>,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    inspect_files(workspace, changes, &edits(workspace, changes)?)
}

fn inspect_files(
    workspace: &Workspace<'_>,
    changes: &Changes,
    edits: &[Edit],
) -> Result<Option<Refusal>> {
    if let Some(refusal) = open_conflict(workspace)? {
        return Ok(Some(refusal));
    }
    if !workspace.base.stale_locks.is_empty() {
        return Ok(Some(Refusal::StaleLocks(workspace.base.stale_locks.keys().cloned().collect())));
    }
    if let Some(refusal) = lock_versions::lost_versions(workspace)? {
        return Ok(Some(refusal));
    }
    let (users, own) = (
        stash::users_stash(workspace, changes)?,
        earlier_work::forgotten_stash(workspace, changes)?,
    );
    if let Some(refusal) = users.or(own) {
        return Ok(Some(refusal));
    }
    if let Some(refusal) = unproven_in_stash(workspace, changes)? {
        return Ok(Some(refusal));
    }
    match clean::unclean(workspace, edits)? {
        None => clean::secrets_in_submodules(workspace, changes),
        refusal => Ok(refusal),
    }
}

/// What can be told without running anything.
fn inspect(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
    edits: &[Edit],
) -> Result<Option<Refusal>> {
    if let Some(refusal) = inspect_files(workspace, changes, edits)? {
        return Ok(Some(refusal));
    }
    if !workspace.base.is_vouched_for {
        if let Some(refusal) = missing_work(workspace, footprint, changes) {
            return Ok(Some(refusal));
        }
        if let Some(step) = workspace.undone_step(changes)? {
            return Ok(Some(Refusal::StepUndone(step)));
        }
    }
    let repositories = changes.unfinished_repositories(workspace.repo()?);
    if !repositories.is_empty() {
        return Ok(Some(Refusal::InnerChanges(repositories)));
    }
    Ok((!changes.misnamed.is_empty()).then(|| Refusal::Misnamed(changes.misnamed.clone())))
}

/// A conflict from the last merge that is still there.
pub(crate) fn open_conflict(workspace: &Workspace<'_>) -> Result<Option<Refusal>> {
    let with = |marked: bool| -> Vec<_> {
        let conflicts = workspace.base.conflicts.iter().filter(|it| it.marked == marked);
        conflicts.map(|conflict| conflict.path.clone()).collect()
    };
    if !with(false).is_empty() {
        return Ok(Some(Refusal::UnmarkedConflict(with(false))));
    }

    let marked = workspace.repo()?.with_conflict_markers(&with(true));
    if marked.is_empty() {
        return Ok(None);
    }
    let landed = earlier_work::landed_against(workspace, &marked)?;
    Ok(Some(Refusal::Conflict(marked, landed)))
}

/// Refuses an item with nothing but paperwork, if it needs work or once had some.
pub(crate) fn missing_work(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Option<Refusal> {
    let is_extra = workspace.context.state.item.extra;
    if is_extra || substance::has_substance(workspace, footprint, changes) {
        return None;
    }
    let turn = workspace.context.turn.borrow();
    let with_work = if changes.work.iter().any(|path| workspace.is_work(path, footprint)) {
        // The last checkpoint has only the notes or ignore files that are left.
        let gone = turn.seen.proven.iter().find(|(path, _)| !changes.work.contains(path));
        gone.map(|(_, (_, checkpoint))| checkpoint.clone())
    } else {
        turn.checkpoint.as_ref().and_then(|last| last.with_work.clone())
    };
    match with_work {
        Some(commit) => Some(Refusal::WorkIsGone(commit)),
        None => (footprint.needs_work || !turn.seen.notes.is_empty()).then_some(Refusal::NoWork),
    }
}

/// Commits the history of an item that was set aside. It holds no code, so it only loses its
/// secrets, and the hooks judge it.
pub(crate) fn judge_history(workspace: &Workspace<'_>, footprint: &Footprint) -> Result<Verdict> {
    let mut changes = workspace.changes()?;
    changes.work.retain(|path| is_under(path, &footprint.history));
    records::redact_files(workspace, &changes.work)?;
    let subject = format!("chore: record that {} was set aside", workspace.context.state.item.id);
    let message = Message { subject, body: String::new() };
    let text = commit_text(&message, &[], &workspace.trailer("Aside"));
    Ok(match workspace.repo()?.commit_work(&changes, &text, false)? {
        CommitOutcome::Committed(commit) => {
            Ok(Passed { commit: Some(commit), record: GateRecord::default() })
        }
        CommitOutcome::Refused { output } => Err(Refusal::Hook(output)),
        _ => Ok(Passed { commit: None, record: GateRecord::default() }),
    })
}
