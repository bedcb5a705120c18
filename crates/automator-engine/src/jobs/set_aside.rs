//! Saves an item's work under a ref, and only then takes it out of its tree.

use automator_core::Phase;
use automator_git::{Changes, GitError};
use automator_toolchain::Role;

use crate::file_set::{FileSet, is_under, remove_whole};
use crate::gate::{judge_history, open_conflict};
use crate::landing::{RunBranch, bring_back, hide_for_the_run, mend_rewind};
use crate::progress::Entry;
use crate::trailers::find_commit;
use crate::tree::{
    Aside, Inventory, Workspace, checkpoint, flatten_new_repositories, remove_output_since,
    system_time,
};
use crate::words::listed;
use crate::workflow::{Footprint, Mark, Tree};
use crate::{Error, Result};

/// Returns the ref that holds the work, if the work commits.
pub(super) fn set_aside(workspace: &mut Workspace<'_>, reason: &str) -> Result<Option<String>> {
    if workspace.repo.is_none() {
        workspace.mark(Mark::SetAside(reason))?;
        return Ok(None);
    }
    let (footprint, attempts) = (workspace.footprint()?, workspace.context.state.attempts);
    let mut aside = match workspace.base.aside.clone().filter(|aside| aside.attempts == attempts) {
        Some(aside) => aside,
        None => save(workspace, &footprint)?,
    };
    if workspace.base.lane.is_some() {
        leave_lane(workspace, &footprint, &mut aside, reason)?;
    } else {
        leave_checkout(workspace, &footprint, &mut aside, reason)?;
    }
    Ok(Some(aside.saved_ref))
}

fn save(workspace: &mut Workspace<'_>, footprint: &Footprint) -> Result<Aside> {
    let (context, in_lane) = (workspace.context, workspace.base.lane.is_some());
    let (mut last, mut inventory) = checkpoint(workspace, footprint)?;
    // Git can take plain files out of the user's checkout, and no repository.
    if !in_lane && flatten_new_repositories(workspace, &inventory, |_| true)? {
        (last, inventory) = checkpoint(workspace, footprint)?;
    }
    let Changes { work, head, mut users_changed, .. } = inventory.changes;
    if in_lane && mend_rewind(workspace, head.as_ref())? {
        (last, _) = checkpoint(workspace, footprint)?;
    }
    if !in_lane
        && let Some(obstacle) =
            workspace.repo()?.obstacle_to_roll_back(&workspace.base.git, &work)?
    {
        return Err(GitError::from(obstacle).into());
    }
    users_changed.retain(|path| !workspace.is_shared_or_cache(path, footprint));
    if !users_changed.is_empty() {
        let paths = listed(&users_changed);
        context.remark(format!(
            "files that held your own changes were changed, and stay as they now are: {paths}"
        ));
    }
    // In the checkout, an edit that the user made while the agent worked cannot be told from its own.
    let taken: Vec<_> = work.iter().filter(|path| !is_under(path, &footprint.history)).collect();
    if !in_lane && !taken.is_empty() {
        context.remark(format!("saved and taken out of the tree: {}", listed(&taken)));
    }
    if !inventory.private.is_empty() {
        let (paths, folder) = (listed(&inventory.private), Inventory::private_folder(workspace));
        context.remark(format!("secrets and large files are kept in {folder}: {paths}"));
    }

    // Half-merged files would only get more markers on the way back.
    let is_half_merged = open_conflict(workspace)?.is_some() && !has_work_since_merge(workspace)?;
    let saved_ref =
        workspace.base.unmerged.clone().filter(|_| is_half_merged).unwrap_or(last.reference);
    // The user's checkout never got a lane's changes to the shared files, so there are none to keep.
    let mut history = footprint.history.clone();
    history.retain(|path| !(in_lane && workspace.is_shared_or_cache(path, footprint)));
    let history = FileSet::read(workspace.root(), &history)?;
    let aside = Aside { attempts: context.state.attempts, saved_ref, history, ..Aside::default() };
    workspace.base.aside = Some(aside.clone());
    workspace.save_base()?;
    Ok(aside)
}

/// Whether a step has been proven with further work since the conflict came in. The work as it was
/// before the merge lacks that, which would be worse than markers: the gate sends those to a fix.
fn has_work_since_merge(workspace: &Workspace<'_>) -> Result<bool> {
    let (repo, base) = (workspace.repo()?, &workspace.base);
    let before = base.unmerged.as_ref().map(|name| repo.resolve(name)).transpose()?.flatten();
    let Some(before) = before else { return Ok(false) };
    let mut proven = workspace.context.turn.borrow().seen.proven.clone();
    proven.retain(|path, _| base.conflicts.iter().all(|conflict| conflict.path != *path));
    let mut checkpoints: Vec<_> = proven.into_values().map(|(_, checkpoint)| checkpoint).collect();
    checkpoints.dedup();
    for checkpoint in checkpoints {
        if !repo.is_ancestor(&checkpoint, &before)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn leave_checkout(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    aside: &mut Aside,
    reason: &str,
) -> Result<()> {
    let (context, repo) = (workspace.context, workspace.repo()?.clone());
    let last = context.turn.borrow().checkpoint.clone();
    let name = last.map_or_else(|| aside.saved_ref.clone(), |last| last.reference);
    let saved = repo.saved(&name)?;
    if !aside.is_out {
        let saved = saved.as_ref().ok_or(Error::Bug("a checkpoint's ref is gone"))?;
        let stayed = repo.roll_back(&workspace.base.git, saved)?;
        if !stayed.is_empty() {
            context.remark(format!(
                "these changed while the work was saved, and stay: {}",
                listed(&stayed)
            ));
        }
        // Once the work is out, a second rollback would take the history's commit with it.
        aside.is_out = true;
        workspace.base.aside = Some(aside.clone());
        workspace.save_base()?;
    }
    let Inventory { private, rebuilt, changes, .. } = Inventory::of(workspace)?;
    // Ignored files stay, and come to light if the rule that hid them has left with the work.
    let baseline = &workspace.base.git;
    let mut were_ignored = saved.map(|saved| saved.ignored(&repo)).unwrap_or_default();
    were_ignored.extend(baseline.hand_written.union(&baseline.maybe_hand_written).cloned());
    let mut uncovered = changes.work;
    uncovered.retain(|path| is_under(path, &were_ignored) && !is_under(path, &footprint.history));
    hide_for_the_run(workspace, &[private, rebuilt, uncovered].concat())?;
    aside.history.write(workspace.root())?;
    workspace.mark(Mark::SetAside(reason))?;
    if let Err(refusal) = judge_history(workspace, footprint)? {
        context.remark(format!("its history stays uncommitted. {refusal}"));
    }
    Ok(())
}

/// The next item clears the lane. This takes out what git ignores, and lands the item's history.
fn leave_lane(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    aside: &mut Aside,
    reason: &str,
) -> Result<()> {
    let (context, repo) = (workspace.context, workspace.repo()?.clone());
    let inventory = Inventory::of(workspace)?;
    for path in inventory.ignored.iter().chain(&inventory.private) {
        if !is_under(path, &footprint.own) && !is_under(path, &footprint.history) {
            remove_whole(repo.root(), path)?;
        }
    }
    if let Some(since) = workspace.base.since.map(system_time) {
        remove_output_since(&repo, &inventory.changes.ignored, &[Role::BuildOutput], since)?;
    }
    // Its agent may have installed packages that only the saved work names.
    if let (Some(lane), Some(last)) = (workspace.lane(), context.turn.borrow().checkpoint.clone()) {
        context.outbox.tell(Entry::Installed { lane: lane.name().to_owned(), commit: last.commit });
    }
    // An item that only waits has no history to tell yet.
    let is_parking = matches!(context.state.phase, Phase::Parking { .. });
    if !aside.history.is_empty()
        && (is_parking || !land_history(workspace, footprint, aside, reason)?)
    {
        aside.history_is_only_saved = true;
        workspace.base.aside = Some(aside.clone());
        workspace.tell_base()?;
    }
    Ok(())
}

/// Says whether the history is now in the project.
fn land_history(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    aside: &Aside,
    reason: &str,
) -> Result<bool> {
    let (context, repo) = (workspace.context, workspace.repo()?.clone());
    let lane = workspace.lane().ok_or(Error::Bug("the item has no lane"))?;
    let mut branch = RunBranch::lock(workspace.engine(), &context.branch, &*context.outbox)?;
    let (mut tip, trailer) = (branch.tip()?, workspace.trailer("Aside"));
    if find_commit(&repo, workspace.base.git.head.as_ref(), &tip, &trailer)?.is_none() {
        repo.clear_to(&tip, &lane.branch)?;
        let mut cleared =
            Workspace { context, base: workspace.base.clone(), repo: Some(repo.clone()) };
        cleared.base.git = repo.lane_baseline()?;
        aside.history.write(cleared.root())?;
        cleared.mark(Mark::SetAside(reason))?;
        bring_back(&cleared, &Inventory::of(&cleared)?, &footprint.history, false)?;
        let passed = match judge_history(&cleared, footprint)? {
            Ok(passed) => passed,
            Err(refusal) => {
                context.remark(format!("its history is only in its saved work. {refusal}"));
                return Ok(false);
            }
        };
        let mut borrowed = workspace.base.borrowed.clone();
        borrowed.retain(|path, _| is_under(path, &footprint.history));
        if !branch.land(&tip, &passed, borrowed)? {
            return Ok(false);
        }
        tip = passed.commit().cloned().unwrap_or(tip);
    }
    // If the user's branch cannot follow, the end of the run says so.
    branch.bring_user_to(&tip);
    Ok(true)
}
