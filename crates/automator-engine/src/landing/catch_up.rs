//! Puts a lane's work on top of what has landed, as uncommitted changes.

use automator_git::CommitId;
use camino::Utf8PathBuf;

use super::overlap::floor_on;
use super::settle::{Sides, relock, settle};
use crate::file_set::{FileSet, is_under, put};
use crate::trailers::collect_messages;
use crate::tree::{
    Floor, Inventory, PendingMove, Workspace, checkpoint, joined, newest_change, system_time,
};
use crate::workflow::{Cache, Footprint, Tree};
use crate::{Error, Result};

/// Afterwards the lane's base and HEAD are `tip`, the agent's commits are folded into the work, and
/// the shared files are joined. What did not merge is in the base's conflicts.
///
/// An item that stands on others keeps their work below its own, or else stays where it is.
pub(crate) fn catch_up(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    tip: &CommitId,
) -> Result<Inventory> {
    match floor_on(workspace.context, tip, workspace.base.floor.as_ref())? {
        Ok(floor) => move_onto(workspace, footprint, floor),
        Err(_) => Inventory::of(workspace),
    }
}

pub(super) fn move_onto(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    floor: Floor,
) -> Result<Inventory> {
    let tip = &floor.commit.clone();
    relock(workspace)?;
    let (mut last, mut inventory) = checkpoint(workspace, footprint)?;
    if mend_rewind(workspace, inventory.changes.head.as_ref())? {
        (last, inventory) = checkpoint(workspace, footprint)?;
    }
    let (repo, changes) = (workspace.repo()?.clone(), &inventory.changes);
    let old = workspace.base.git.head.clone().ok_or(Error::NoCommit)?;
    let landed = repo.changed_between(&old, tip)?;
    let is_outdated = |cache: &&Cache| is_outdated(workspace, cache, &landed, &inventory);
    let outdated: Vec<&Cache> = footprint.caches.iter().filter(is_outdated).collect();
    let is_there = old == *tip
        && changes.head.as_ref() == Some(tip)
        && !changes.branch_changed
        && repo.operation_in_progress().is_none();
    if is_there && workspace.base.given.is_empty() && outdated.is_empty() {
        return Ok(inventory);
    }

    let (mut write, mut remove) = (FileSet::default(), Vec::new());
    let mut set = |path: &Utf8PathBuf, bytes: Option<Vec<u8>>| match bytes {
        Some(bytes) => write.insert(path.clone(), bytes),
        None => remove.push(path.clone()),
    };
    let given = join_shared(workspace, (&old, tip), &landed, &mut set)?;
    let mut apart = workspace.engine().files.shared_paths();
    for cache in footprint.caches.iter().filter(|cache| changes.work.contains(&cache.path)) {
        apart.push(cache.path.clone());
    }
    for cache in outdated {
        set(&cache.path, repo.file_at(tip, &cache.path)?);
    }
    let saved = repo.saved(&last.reference)?.ok_or(Error::Bug("a checkpoint's ref is gone"))?;
    let plan = repo.plan_move((&workspace.base.git, changes), &saved, tip, &apart)?;

    if old != *tip {
        let why = format!("its work moves onto {}, since its base is behind that", tip.short());
        workspace.context.trace(why);
    }
    let base = &mut workspace.base;
    if let Some(head) = &changes.head {
        collect_messages(&mut base.messages, &repo, &[&old, tip], head)?;
    }
    // A shared file that has just lost the user's edits is work like any other from here on.
    let is_still_given =
        |path: &Utf8PathBuf| base.given.get(path).is_none() || given.get(path).is_some();
    base.git.scaffolding.retain(|path, _| is_still_given(path) && !changes.work.contains(path));
    (base.git.head, base.given) = (Some(tip.clone()), given);
    base.has_moved |= old != *tip;
    base.floor = floor.if_raised();
    base.pending = Some(PendingMove { plan, write, remove });
    workspace.save_base()?;
    finish_move(workspace)?;
    relock(workspace)?;
    Inventory::of(workspace)
}

/// Makes the move that the journal has promised, if there is one.
pub(crate) fn finish_move(workspace: &mut Workspace<'_>) -> Result<()> {
    let (Some(pending), Some(lane)) = (workspace.base.pending.take(), workspace.lane()) else {
        return Ok(());
    };
    // A check that outlived its owner would go on in a tree that changes under it.
    workspace.context.end_commands()?;
    let (repo, engine) = (workspace.repo()?.clone(), workspace.engine());
    let mut conflicts = repo.make_move(&pending.plan, &lane.branch)?;
    pending.write.write(repo.root())?;
    pending.remove.iter().try_for_each(|path| put(&repo.root().join(path), None))?;
    let last = workspace.context.turn.borrow().checkpoint.clone();
    let saved = last.as_ref().map(|last| repo.saved(&last.reference)).transpose()?.flatten();
    let worked_in: Vec<_> =
        saved.iter().flat_map(|saved| saved.inner()).map(|work| work.path.clone()).collect();
    automator_git::sync_submodules(&repo, engine.checkout()?, &worked_in)?;
    if let Some((saved, base)) = saved.as_ref().and_then(|saved| Some((saved, saved.base()?))) {
        let sides = Sides { base, landed: &pending.plan.tip, work: &saved.commit };
        conflicts = settle(workspace, conflicts, &sides)?;
    }
    if let Some(last) = last.filter(|_| !conflicts.is_empty()) {
        let name = format!("{}-unmerged", last.reference);
        workspace.base.unmerged = Some(repo.save_as(&last.commit, &name)?);
    }
    workspace.base.conflicts = conflicts;
    // Making the move again later would undo what a fix or the checks have written since.
    workspace.save_base()
}

/// An agent that reset its lane to an earlier commit has not undone the work that had landed: its
/// own work then counts from where the two histories part. Says whether that was so.
pub(crate) fn mend_rewind(workspace: &mut Workspace<'_>, head: Option<&CommitId>) -> Result<bool> {
    let (Some(base), Some(head)) = (workspace.lost_base(head)?, head) else { return Ok(false) };
    let Some(fork) = workspace.repo()?.merge_base(base, head)? else { return Ok(false) };
    workspace.base.git.head = Some(fork);
    workspace.context.remark("its agent rewound the lane; what had landed stays".to_owned());
    Ok(true)
}

/// Sets each shared file to its copy of record with the lane's changes. Gives the copies of record
/// of those that no commit holds.
fn join_shared(
    workspace: &Workspace<'_>,
    (old, tip): (&CommitId, &CommitId),
    landed: &[Utf8PathBuf],
    set: &mut impl FnMut(&Utf8PathBuf, Option<Vec<u8>>),
) -> Result<FileSet> {
    let (repo, base, mut given) = (workspace.repo()?, &workspace.base, FileSet::default());
    for file in &workspace.engine().files.shared {
        let path = &file.path;
        let got = match base.given.get(path) {
            Some(bytes) => Some(bytes.to_vec()),
            None if landed.contains(path) => repo.file_at(old, path)?,
            None => continue,
        };
        let of_record = if base.uncommitted_shared.contains(path) {
            let bytes = automator_fs::read_if_present(&workspace.engine().root.join(path))?;
            given.insert(path.clone(), bytes.clone().unwrap_or_default());
            bytes
        } else {
            repo.file_at(tip, path)?
        };
        let in_lane = automator_fs::read_if_present(&workspace.root().join(path))?;
        set(path, joined(file, got, in_lane, of_record));
    }
    Ok(given)
}

/// Whether the lane made a cache from sources that have changed since.
fn is_outdated(
    workspace: &Workspace<'_>,
    cache: &Cache,
    landed: &[Utf8PathBuf],
    inventory: &Inventory,
) -> bool {
    let was_made =
        inventory.changes.work.iter().chain(&inventory.ignored).any(|it| *it == cache.path);
    let was_edited = || {
        let checkout = workspace.engine().repo.as_ref();
        let edited = checkout.and_then(|checkout| newest_change(checkout, &cache.sources));
        edited > workspace.base.since.map(system_time)
    };
    was_made && (landed.iter().any(|path| is_under(path, &cache.sources)) || was_edited())
}
