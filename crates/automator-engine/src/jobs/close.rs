//! The last two steps of every item that commits: the checks, and then the gate and the landing.

use automator_core::{GateRecord, Outcome, Proof};
use automator_git::{CommitId, Fingerprints};

use super::repeats;
use super::set_aside::set_aside;
use crate::file_set::{is_under, remove_whole};
use crate::gate::{self, Refusal};
use crate::landing::{
    RunBranch, bring_back, catch_up, hide_for_the_run, leave_as_landed, offer, prepare_checkout,
    relock, wait_for_turn,
};
use crate::steps::{FIX, is_review};
use crate::trailers::find_commit;
use crate::tree::{Inventory, Workspace, checkpoint};
use crate::words::bounded;
use crate::workflow::{Footprint, Mark, Tree};
use crate::{Error, Result};

/// How often one attempt starts anew because the branch moved while the gate judged it.
const ROUNDS: usize = 10;

/// The commit that an item landed as, if it had anything to commit, and what the gate saw in it.
type Landed = std::result::Result<(Option<CommitId>, GateRecord), Refusal>;

/// Runs the checks ahead of a review, and of the gate, which takes one item at a time.
pub(super) fn verify(workspace: &mut Workspace<'_>) -> Result<Outcome> {
    let names: Vec<String> =
        gate::check_names(workspace).iter().map(|name| format!("`{name}`")).collect();
    let offers = workspace.context.state.current().is_some_and(|current| current.step.offers);
    let precedes_review = workspace.context.state.remaining().any(is_review);
    if names.is_empty() && !offers && !precedes_review {
        return Ok(Outcome::Proven(Proof::new("the project has no checks")));
    }
    relock(workspace)?;
    let (footprint, mut inventory) = (workspace.footprint()?, Inventory::of(workspace)?);
    let mut refusal = check(workspace, &footprint, &inventory)?;
    // Another lane, or the user, may have mended since what the base lacks.
    if matches!(refusal, Some(Refusal::CheckFailsOnBase(_) | Refusal::CheckCannotStart(_)))
        && let Some(tip) = newer_tip(workspace)?
    {
        inventory = catch_up(workspace, &footprint, &tip)?;
        refusal = check(workspace, &footprint, &inventory)?;
    }
    if let Some(refusal) = refusal {
        workspace.mark(Mark::Unproven)?;
        let outcome = naming_landed_work(workspace, refusal).outcome();
        return Ok(repeats::unless_repeated(workspace.context, FIX, outcome));
    }
    repeats::forget(workspace.context);
    if offers {
        offer(workspace, &footprint)?;
    }
    if names.is_empty() {
        return Ok(Outcome::Proven(Proof::new(if offers {
            "there are no checks; others may start on its code"
        } else {
            "the project has no checks"
        })));
    }
    if let Err(error) = gate::try_new_tests(workspace, &footprint, &inventory) {
        workspace.context.remark(format!("its tests could not be tried without it: {error}"));
    }
    Ok(Outcome::Proven(Proof::new(format!("passed {}", names.join(", ")))))
}

/// The cause of a failure may be in work that the item's agents have never seen.
fn naming_landed_work(workspace: &Workspace<'_>, refusal: Refusal) -> Refusal {
    match refusal {
        Refusal::CheckFailed(evidence) if workspace.base.has_moved => {
            Refusal::CheckFailed(format!("On top of the work that has landed: {evidence}"))
        }
        refusal => refusal,
    }
}

fn check(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<Option<Refusal>> {
    match gate::inspect_early(workspace, &inventory.changes)? {
        None => gate::run_checks(workspace, footprint, inventory),
        refusal => Ok(refusal),
    }
}

/// The tip of the run's branch, if the item's lane is behind it.
fn newer_tip(workspace: &Workspace<'_>) -> Result<Option<CommitId>> {
    let context = workspace.context;
    if workspace.base.lane.is_none() {
        return Ok(None);
    }
    let tip = RunBranch::lock(&context.engine, &context.branch, &*context.outbox)?.tip()?;
    Ok(Some(tip).filter(|tip| workspace.base.git.head.as_ref() != Some(tip)))
}

pub(super) fn commit(workspace: &mut Workspace<'_>) -> Result<Outcome> {
    let (context, footprint) = (workspace.context, workspace.footprint()?);
    if workspace.base.aside.is_some() && context.state.item.extra {
        return do_without(workspace, "The gate refused it.");
    }
    workspace.repo()?.wait_for_orphans()?;

    let landed = match workspace.base.lane {
        Some(_) => land_from_lane(workspace, &footprint)?,
        None => land_in_place(workspace, &footprint)?,
    };
    let refusal = match landed {
        Ok((commit, record)) => {
            return Ok(Outcome::Proven(proof(workspace, commit, record)));
        }
        Err(refusal) => refusal,
    };
    match refusal.outcome() {
        Outcome::Unproven { reason } | Outcome::Blocked { reason } if context.state.item.extra => {
            do_without(workspace, &reason)
        }
        outcome => Ok(repeats::unless_repeated(context, FIX, outcome)),
    }
}

/// An extra never holds up the run: what cannot land is saved and taken out.
fn do_without(workspace: &mut Workspace<'_>, reason: &str) -> Result<Outcome> {
    let saved = set_aside(workspace, reason)?.unwrap_or_default();
    let mut proof = Proof::new("it is left uncommitted");
    proof.remarks.push(bounded(&format!("its files are saved as {saved}. {reason}")));
    Ok(Outcome::Proven(proof))
}

fn land_in_place(workspace: &mut Workspace<'_>, footprint: &Footprint) -> Result<Landed> {
    let inventory = prepare_checkout(workspace, footprint)?;
    let left_out = [&inventory.private[..], &inventory.rebuilt].concat();

    // After a kill, the item's commit may be there and could not be taken back, as when the user
    // has committed on top of it.
    if let Some(head) = &inventory.changes.head {
        let (repo, base) = (workspace.repo()?.clone(), workspace.base.git.head.as_ref());
        if let Some(commit) = find_commit(&repo, base, head, &workspace.trailer("Item"))? {
            let commit = repo.finish_commit(&commit, &inventory.changes.work)?;
            if let Ok(record) = gate::examine(workspace, footprint, &inventory)?
                && !repo.changed_paths()?.iter().any(|path| inventory.changes.work.contains(path))
            {
                return Ok(Ok((Some(commit), record)));
            }
        }
    }
    let verdict = gate::judge(workspace, footprint, inventory)?;
    if verdict.is_ok() {
        hide_for_the_run(workspace, &left_out)?;
    }
    Ok(verdict.map(|passed| (passed.commit().cloned(), passed.record)))
}

fn land_from_lane(workspace: &mut Workspace<'_>, footprint: &Footprint) -> Result<Landed> {
    let (context, engine) = (workspace.context, workspace.engine());
    let lock = || RunBranch::lock(engine, &context.branch, &*context.outbox);
    let place = wait_for_turn(workspace, footprint)?;
    for _ in 0..ROUNDS {
        let (tip, base) = (lock()?.tip()?, workspace.base.git.head.clone());
        // A kill may have come after the branch moved.
        let trailer = workspace.trailer("Item");
        if let Some(commit) = find_commit(engine.checkout()?, base.as_ref(), &tip, &trailer)? {
            let inventory = Inventory::of(workspace)?;

            let record = gate::record_again(workspace, footprint, &inventory)?;
            hand_to_user(workspace, footprint, &inventory, &mut lock()?, &tip)?;
            return Ok(Ok((Some(commit), record)));
        }
        // Merging over an open conflict would put markers within markers.
        if let Some(refusal) = gate::open_conflict(workspace)? {
            checkpoint(workspace, footprint)?;
            return Ok(Err(refusal));
        }
        let was_rewritten = has_lost_landed_work(workspace, &tip)?;
        let inventory = catch_up(workspace, footprint, &tip)?;
        if was_rewritten {
            return Ok(Err(Refusal::Rewritten));
        }

        let mut borrowed: Fingerprints = workspace.base.borrowed.clone();
        let has_ignored = !inventory.private.is_empty() || !inventory.changes.ignored.is_empty();
        borrowed.retain(|path, _| {
            is_under(path, &footprint.own) || inventory.changes.work.contains(path)
        });
        let passed = match gate::judge(workspace, footprint, inventory)? {
            Ok(passed) => passed,
            Err(refusal) => return Ok(Err(naming_landed_work(workspace, refusal))),
        };
        let mut branch = lock()?;
        if branch.land(&tip, &passed, borrowed)? {
            leave_as_landed(workspace, &place)?;
            // Marking the item done may have written further ignored files.
            let inventory =
                if has_ignored { Inventory::of(workspace)? } else { Inventory::default() };
            let tip = passed.commit().unwrap_or(&tip);
            hand_to_user(workspace, footprint, &inventory, &mut branch, tip)?;
            return Ok(Ok((passed.commit().cloned(), passed.record)));
        }
    }
    Err(Error::BranchKeepsMoving)
}

/// Whether the branch has dropped commits that the item was built on. What it needs may then be open
/// again, which only the run's next decision can tell.
fn has_lost_landed_work(workspace: &Workspace<'_>, tip: &CommitId) -> Result<bool> {
    let has_needs = !workspace.context.state.item.after.is_empty();
    Ok(match workspace.base.landed().filter(|landed| has_needs && *landed != tip) {
        Some(landed) => !workspace.repo()?.is_ancestor(landed, tip)?,
        None => false,
    })
}

fn hand_to_user(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
    branch: &mut RunBranch<'_>,
    tip: &CommitId,
) -> Result<()> {
    if let Some(cause) = branch.bring_user_to(tip) {
        let name = branch.name();
        workspace
            .context
            .remark(format!("it is on {name}, and your branch cannot follow yet: {cause}"));
    }
    bring_back(workspace, inventory, &[&footprint.own[..], &footprint.paperwork].concat(), true)?;
    // They are saved, and must not let the checks of a later item pass.
    for path in gate::only_here(workspace, footprint, inventory) {
        remove_whole(workspace.root(), &path)?;
    }
    Ok(())
}

fn proof(workspace: &Workspace<'_>, commit: Option<CommitId>, record: GateRecord) -> Proof {
    let mut proof = Proof::new("there was nothing to commit");
    if let Some(commit) = commit {
        let since = workspace.base.git.head.as_ref().map_or("", CommitId::as_str);
        proof = Proof::new(format!("committed as {}", commit.short()));
        proof.commits = Some(format!("{since}..{commit}"));
    }
    proof.gate = Some(Box::new(record));
    proof
}
