//! What happens when a run stops: a true state for the morning, and for the next resume.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use automator_core::{Ending, Event, Phase};
use automator_git::CommitId;
use automator_toolchain::installs_for;

use super::Owner;
use super::direct::Direct;
use crate::beside::beside;
use crate::jobs::{explained, find_tree};
use crate::landing::RunBranch;
use crate::tree::{Base, Lane, Workspace, checkpoint};
use crate::words::listed;
use crate::workflow::{Mark, State, Tree};
use crate::{CleanStop, Engine, Entry, Handover, Result, steps};

/// A longer silence at the end of a run would look like a hang.
const QUIET_AT_MOST: Duration = Duration::from_secs(5);

/// Every item is done or skipped. Gives the reason why the run is not complete after all, if there
/// is one, and otherwise removes its lanes and its branch.
pub(super) fn finish_work(run: &mut Direct<'_, impl Owner>) -> Result<Option<String>> {
    let delivered = run.with_branch(|branch| {
        let tip = branch.tip()?;
        let cause = branch.bring_user_to(&tip).map(|cause| format!(" ({cause})"));
        if branch.is_merged(&tip)? {
            return Ok(Ok(branch.is_checked_out(&tip)?));
        }
        let (name, cause) = (branch.name(), cause.unwrap_or_default());
        Ok(Err(format!("all work has landed on {name}, and your branch cannot follow{cause}; `git merge {name}` is left")))
    })?;
    let checkout_is_current = match delivered.unwrap_or(Ok(true)) {
        Ok(is_current) => is_current,
        Err(reason) => return Ok(Some(reason)),
    };
    let progress = run.progress();
    let mut undone: Vec<&str> = progress.run.items_left().map(|it| it.item.id.as_str()).collect();
    let done: Vec<_> = progress.run.items().filter(|state| state.phase == Phase::Done).collect();
    if checkout_is_current {
        let standings = match run.standings(&done) {
            Ok(standings) => standings,
            Err(error) => return Ok(Some(explained(&run.engine, &error))),
        };
        let open = done.iter().zip(standings).filter(|(_, standing)| standing.state == State::Open);
        undone.extend(open.map(|(state, _)| state.item.id.as_str()));
    }
    if !undone.is_empty() {
        return Ok(Some(format!(
            "there is work again for {}; a resume takes it up",
            listed(&undone)
        )));
    }

    let skipped = progress.run.items().filter(|state| state.phase == Phase::Skipped);
    for state in skipped.cloned().collect::<Vec<_>>() {
        run.with_item(&state, |context| {
            Workspace::in_checkout(context, Base::default()).mark(Mark::Skipped)
        })?;
    }
    note_handover(run)?;
    if let Err(error) = remove_lanes(run) {
        run.remark(format!("a worktree stays, and `story-automator clean` removes it: {error}"));
    }
    Ok(None)
}

fn remove_lanes(run: &mut Direct<'_, impl Owner>) -> Result<()> {
    let (engine, (working, has_ended)) = (run.engine.clone(), mpsc::channel::<()>());
    let Some(checkout) = &engine.repo else { return Ok(()) };
    let tell_if_slow = || {
        if has_ended.recv_timeout(QUIET_AT_MOST) == Err(RecvTimeoutError::Timeout) {
            run.announce("the work is finished; removing the lanes and their packages".to_owned());
        }
    };
    let remove = || {
        let _working = working;
        Lane::all(checkout, &engine.folder)?.iter().try_for_each(Lane::remove)
    };
    beside(tell_if_slow, remove).1?;
    run.with_branch(|branch| branch.remove()).map(drop)
}

/// Leaves a run that has ended in a state that the next resume, or the next run, can go on from.
pub(super) fn settle(run: &mut Direct<'_, impl Owner>, ending: Ending) {
    if ending == Ending::Complete {
        return;
    }
    // Often this fails for the very trouble that stopped the run, which has been told already.
    if let Err(error) = note_handover(run) {
        tracing::warn!(%error, "what is left for the user is not recorded");
    }
    note_clean_stop(run);
    for state in run.open_items() {
        let told = run.with_item(&state, |context| {
            let workspace = find_tree(context)?;
            if workspace.base.lane.is_some() && workspace.base.aside.is_none() {
                let (last, _) = checkpoint(&workspace, &workspace.footprint()?)?;
                context.remark(format!(
                    "its work is in {}, and saved as {}",
                    workspace.root(),
                    last.reference
                ));
            }
            Ok(())
        });
        if let Err(error) = told {
            let message = format!("its work stays in its worktree, and cannot be saved: {error}");
            run.note(Event::Noted { item: Some(state.item.id), message });
        }
    }
    if ending == Ending::Aborted && run.progress().handover.unmerged_branch.is_none() {
        run.with_branch(|branch| branch.remove()).ok();
    }
}

fn note_handover(run: &mut Direct<'_, impl Owner>) -> Result<()> {
    let engine = run.engine.clone();
    let handover = run.with_branch(|branch| {
        let tip = branch.tip()?;
        branch.bring_user_to(&tip);
        let mut uncommitted = engine.checkout()?.changed_paths()?;
        uncommitted.retain(|path| !(engine.is_record)(path));
        Ok(Handover {
            unmerged_branch: (!branch.is_merged(&tip)?).then(|| branch.name()),
            installs: installs_for_checkout(&engine, branch, &tip)?,
            uncommitted,
        })
    })?;
    if let Some(handover) = handover.filter(|handover| *handover != run.progress().handover) {
        run.note(Entry::Handover(handover));
    }
    Ok(())
}

/// Packages were installed in lanes only, so the checkout may lack what the landed code needs.
fn installs_for_checkout(
    engine: &Engine,
    branch: &RunBranch<'_>,
    tip: &CommitId,
) -> Result<Vec<String>> {
    let (checkout, changed) = (engine.checkout()?, branch.changed_up_to(tip));
    if let Some(setup) = &engine.lanes.setup {
        return Ok(Vec::from_iter((!changed.is_empty()).then(|| setup.clone())));
    }
    let changed: Vec<_> = changed.iter().filter_map(|path| checkout.from_top(path)).collect();
    let mut commands = Vec::new();
    for install in installs_for(checkout.top(), &changed) {
        let folder = checkout.top().join(&install.folder);
        commands.push(match folder.strip_prefix(&engine.root).unwrap_or(&folder).as_str() {
            "" => install.command,
            folder => format!("(cd {} && {})", shell_words::quote(folder), install.command),
        });
    }
    Ok(commands)
}

pub(super) fn note_clean_stop(run: &mut Direct<'_, impl Owner>) {
    match clean_stop(run) {
        Ok(stop) => run.note(Entry::Stopped(stop)),
        Err(error) => tracing::warn!(%error, "the tree at the stop is not recorded"),
    }
}

fn clean_stop(run: &mut Direct<'_, impl Owner>) -> Result<CleanStop> {
    let (engine, mut stop) = (run.engine.clone(), CleanStop::default());
    for state in run.open_items() {
        let (id, position) = (&state.item.id, |root| -> Result<String> {
            let standing = engine.workflow.standings(root, &[&state.item])?.pop();
            Ok(standing.map(|standing| standing.position).unwrap_or_default())
        });
        let root = run.with_item(&state, |context| {
            let workspace = find_tree(context)?;
            // Nothing says `done` in the morning that has not been checked and committed.
            if state.phase == Phase::Ready
                && state.current().is_some_and(|it| !steps::is_workflows(&it.step))
            {
                workspace.mark(Mark::Unproven)?;
            }
            if state.lane.is_none() {
                stop.touched = workspace.changed()?;
            }
            Ok(workspace.root().to_owned())
        })?;
        stop.positions.insert(id.clone(), position(&root)?);
        // The checkout may be on a branch that has none of the work's files.
        if state.lane.is_some()
            && let Ok(position) = position(&engine.root)
        {
            stop.checkout_positions.insert(id.clone(), position);
        }
    }
    if let Some(repo) = &engine.repo {
        (stop.head, stop.branch) = (repo.head()?, repo.branch()?);
        stop.dirty = repo.dirty_fingerprints(&*engine.is_record)?;
    }
    Ok(stop)
}
