//! Runs the checks before an item's turn to land, on the tree that it is expected to land as. A
//! pass counts only if that very code then comes to the gate, and a failure never does.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use automator_git::{Changes, CommitId};
use automator_supervisor::State;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::commands::commands;
use crate::Result;
use crate::company::Company;
use crate::file_set::is_under;
use crate::item_context::Ran;
use crate::progress::CheckedAhead;
use crate::sessions::sessions_of;
use crate::tree::{Workspace, draft_of_work, note_may_not_land, tree_beside};
use crate::workflow::{Footprint, Tree};

/// A check that runs ahead is asked this often whether it is still of use.
const TICK: Duration = Duration::from_millis(200);

/// The tree that an item is expected to land as.
pub(crate) struct Expected {
    /// What has landed, with the items before it.
    pub base: CommitId,
    /// Its own work on top of that.
    pub commit: CommitId,
    /// The paths that may differ from `commit` once its turn has come.
    pub paperwork: Vec<Utf8PathBuf>,
}

/// The checks are ended as soon as they are `in_the_way`. Says whether they came to a result.
pub(crate) fn check_ahead(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    Expected { base, commit, paperwork }: Expected,
    in_the_way: &(dyn Fn() -> bool + Sync),
) -> Result<bool> {
    let context = workspace.context;
    let last = context.turn.borrow().checked_ahead.clone();
    if let Some(last) = last
        && has_same_code(workspace, &last, &commit)?
    {
        return Ok(true);
    }
    context.turn.borrow_mut().checked_ahead = None;
    let beside = tree_beside(workspace, footprint, &commit)?;
    note_may_not_land(beside.repo()?)?;
    // At the gate the work is uncommitted, and some checks test only what is.
    beside.repo()?.uncommit(Some(&base), &commit)?;
    let commands = commands(&beside);
    let Some(passed) = unless(in_the_way, &context.folder(), || all_pass(&beside, &commands))?
    else {
        return Ok(false);
    };
    let result = if passed { "pass" } else { "fail, or rewrite its files," };
    context.trace(format!("the checks {result} on top of the items that are to land before it"));
    context.turn.borrow_mut().checked_ahead =
        Some(CheckedAhead { commit, paperwork, commands, passed });
    Ok(true)
}

/// Does `work`, and stops the commands of this attempt for as long as they are `in_the_way`.
fn unless<T>(
    in_the_way: &(dyn Fn() -> bool + Sync),
    attempt: &Utf8Path,
    work: impl FnOnce() -> T,
) -> T {
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let running =
                    sessions_of(attempt).into_iter().find(|it| it.state() == State::Running);
                if let Some(session) = running.filter(|_| in_the_way()) {
                    // One that cannot be stopped only takes its time.
                    session.stop().ok();
                }
            }
        });
        let _working = working;
        work()
    })
}

/// `None` if one of them was cut off.
fn all_pass(tree: &Workspace<'_>, commands: &[String]) -> Result<Option<bool>> {
    let (context, root, repo) = (tree.context, tree.root(), tree.repo()?);
    let work = repo.dirty_fingerprints(|_| false)?;
    for command in commands {
        // No result is collected after a kill, since the queue is then another.
        let key = format!("ahead{}", Timestamp::now().as_microsecond());
        match context.run_command(&key, command, root, &tree.env_for_checks())? {
            Ran::Passed => {}
            Ran::Interrupted(_) => return Ok(None),
            Ran::Failed(_) | Ran::CannotStart(_) => return Ok(Some(false)),
        }
    }
    let _turn = context.wait_for(Company::Any)?;
    let in_process = tree.engine().checks.in_process.iter().all(|(_, check)| check(root).is_ok());
    // What a formatter among the checks has rewritten here would be missing from the item's commit.
    Ok(Some(in_process && work.iter().all(|(path, print)| repo.fingerprint(path) == *print)))
}

/// Whether the checks have passed ahead on exactly the code that the item's tree now has.
pub(super) fn has_passed_ahead(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<bool> {
    let checked = workspace.context.turn.borrow().checked_ahead.clone();
    match checked.filter(|it| it.passed && it.commands == commands(workspace)) {
        Some(checked) => {
            has_same_code(workspace, &checked, &draft_of_work(workspace, footprint, changes)?)
        }
        None => Ok(false),
    }
}

fn has_same_code(
    workspace: &Workspace<'_>,
    checked: &CheckedAhead,
    commit: &CommitId,
) -> Result<bool> {
    let differing = workspace.repo()?.changed_between(&checked.commit, commit)?;
    Ok(differing.iter().all(|path| is_under(path, &checked.paperwork)))
}
