//! The last two steps of every item that commits: the checks, and then the gate and the landing.

use automator_core::{Outcome, Proof};
use automator_git::{CommitId, Fingerprints};

use super::set_aside::set_aside;
use crate::file_set::is_under;
use crate::gate::{self, Refusal};
use crate::landing::{RunBranch, bring_back, catch_up, find_commit, prepare_checkout};
use crate::progress::Entry;
use crate::tree::{Inventory, Workspace, checkpoint};
use crate::words::{bounded, listed};
use crate::workflow::{Footprint, Mark};
use crate::{Error, Result};

/// How often one attempt starts anew because the branch moved while the gate judged it.
const ROUNDS: usize = 10;

/// The commit that an item landed as, if it had anything to commit.
type Landed = std::result::Result<Option<CommitId>, Refusal>;

/// Runs the checks ahead of the gate, which takes one item at a time.
pub(super) fn verify(workspace: &mut Workspace<'_>) -> Result<Outcome> {
    let footprint = workspace.footprint()?;
    let changes = Inventory::of(workspace)?.changes;
    if let Some(refusal) = gate::run_checks(workspace, &footprint, changes)? {
        workspace.mark(Mark::Unproven)?;
        return Ok(refusal.outcome());
    }
    let checks = &workspace.engine().checks;
    let names = checks.commands.iter().chain(checks.in_process.iter().map(|(name, _)| name));
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    Ok(Outcome::Proven(Proof::new(format!("passed {}", names.join(", ")))))
}

pub(super) fn commit(workspace: &mut Workspace<'_>) -> Result<Outcome> {
    let (context, footprint) = (workspace.context, workspace.footprint()?);
    if workspace.base.aside.is_some() && context.state.item.extra {
        return do_without(workspace, "The gate refused it.");
    }
    workspace.repo()?.wait_for_orphans()?;
    let mut remarks = Vec::new();
    let landed = match workspace.base.lane {
        Some(_) => land_from_lane(workspace, &footprint, &mut remarks)?,
        None => land_in_place(workspace, &footprint, &mut remarks)?,
    };
    let refusal = match landed {
        Ok(commit) => return Ok(Outcome::Proven(proof(workspace, commit, remarks))),
        Err(refusal) => refusal,
    };
    Ok(match (&refusal, refusal.outcome()) {
        (_, Outcome::Unproven { reason } | Outcome::Blocked { reason })
            if context.state.item.extra =>
        {
            do_without(workspace, &reason)?
        }
        // A hook that still refuses after a fix will refuse every item, so the run pauses.
        (Refusal::Hook(_), Outcome::Unproven { reason }) if context.turn.borrow().hook_refused => {
            Outcome::Halted { reason: format!("{}: {reason}", context.state.item.id) }
        }
        (Refusal::Hook(_), outcome) => {
            context.outbox.tell(Entry::HookRefused(context.state.item.id.clone()));
            outcome
        }
        (_, outcome) => outcome,
    })
}

/// An extra never holds up the run: what cannot land is saved and taken out.
fn do_without(workspace: &mut Workspace<'_>, reason: &str) -> Result<Outcome> {
    let saved = set_aside(workspace, reason)?.unwrap_or_default();
    let mut proof = Proof::new("it is left uncommitted");
    proof.remarks.push(bounded(&format!("its files are saved as {saved}. {reason}")));
    Ok(Outcome::Proven(proof))
}

fn land_in_place(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    remarks: &mut Vec<String>,
) -> Result<Landed> {
    let inventory = prepare_checkout(workspace, footprint)?;
    *remarks = left_out(workspace, footprint, &inventory);
    // After a kill, the item's commit may be there and could not be taken back, as when the user
    // has committed on top of it.
    if let Some(head) = &inventory.changes.head {
        let (repo, base) = (workspace.repo()?.clone(), workspace.base.git.head.as_ref());
        if let Some(commit) = find_commit(&repo, base, head, &workspace.trailer("Item"))? {
            let commit = repo.finish_commit(&commit, &inventory.changes.work)?;
            if gate::run_checks(workspace, footprint, inventory.changes.clone())?.is_none()
                && !repo.changed_paths()?.iter().any(|path| inventory.changes.work.contains(path))
            {
                return Ok(Ok(Some(commit)));
            }
        }
    }
    Ok(gate::judge(workspace, footprint, inventory)?.map(|passed| passed.commit().cloned()))
}

fn land_from_lane(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    remarks: &mut Vec<String>,
) -> Result<Landed> {
    let (context, engine) = (workspace.context, workspace.engine());
    let lock = || RunBranch::lock(engine, &context.branch, &*context.outbox);
    let mut has_moved = false;
    for _ in 0..ROUNDS {
        let (tip, base) = (lock()?.tip()?, workspace.base.git.head.clone());
        // A kill may have come after the branch moved.
        let trailer = workspace.trailer("Item");
        if let Some(commit) = find_commit(engine.checkout()?, base.as_ref(), &tip, &trailer)? {
            let inventory = Inventory::of(workspace)?;
            *remarks = left_out(workspace, footprint, &inventory);
            hand_to_user(workspace, footprint, &inventory, &mut lock()?, &tip)?;
            return Ok(Ok(Some(commit)));
        }
        // Merging over an open conflict would put markers within markers.
        if let Some(refusal) = gate::open_conflict(workspace)? {
            checkpoint(workspace, footprint)?;
            return Ok(Err(refusal));
        }
        has_moved |= base.as_ref() != Some(&tip);
        let inventory = catch_up(workspace, footprint, &tip)?;
        *remarks = left_out(workspace, footprint, &inventory);
        let mut borrowed: Fingerprints = workspace.base.borrowed.clone();
        let has_ignored = !inventory.ignored.is_empty() || !inventory.changes.ignored.is_empty();
        borrowed.retain(|path, _| {
            is_under(path, &footprint.own) || inventory.changes.work.contains(path)
        });
        let passed = match gate::judge(workspace, footprint, inventory)? {
            Ok(passed) => passed,
            Err(Refusal::CheckFailed(evidence)) if has_moved => {
                let evidence = format!("On top of the work that has landed: {evidence}");
                return Ok(Err(Refusal::CheckFailed(evidence)));
            }
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut branch = lock()?;
        if branch.land(&tip, &passed, borrowed)? {
            // Marking the item done may have written further ignored files.
            let inventory =
                if has_ignored { Inventory::of(workspace)? } else { Inventory::default() };
            let tip = passed.commit().unwrap_or(&tip);
            hand_to_user(workspace, footprint, &inventory, &mut branch, tip)?;
            return Ok(Ok(passed.commit().cloned()));
        }
    }
    Err(Error::BranchKeepsMoving)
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
    bring_back(workspace, inventory, &[&footprint.own[..], &footprint.paperwork].concat(), true)
}

/// What the item has written that its commit will not hold, for the report.
fn left_out(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Vec<String> {
    let turn = workspace.context.turn.borrow();
    let saved = turn.checkpoint.as_ref().map_or("", |last| last.reference.as_str());
    let is_code = |path: &&camino::Utf8PathBuf| {
        workspace.is_work(path, footprint) && !is_under(path, &footprint.own)
    };
    let ignored: Vec<_> = inventory.ignored.iter().filter(is_code).cloned().collect();
    let mut unseen = inventory.repositories.clone();
    unseen.retain(|path| !inventory.changes.work.contains(path));
    let lists = [
        (&ignored, format!("git ignores these, so they are only in the checkpoint {saved}")),
        (
            &unseen,
            format!(
                "git is told not to look into these, so their changes are only in the checkpoint {saved}"
            ),
        ),
        (
            &inventory.private,
            format!(
                "secrets and large files are not committed, and are kept in {}",
                Inventory::private_folder(workspace)
            ),
        ),
        (
            &inventory.changes.uncovered,
            "a `.gitignore` no longer hides these, which are left uncommitted".to_owned(),
        ),
    ];
    let lists = lists.into_iter().filter(|(paths, _)| !paths.is_empty());
    lists.map(|(paths, what)| bounded(&format!("{what}: {}", listed(paths)))).collect()
}

fn proof(workspace: &Workspace<'_>, commit: Option<CommitId>, remarks: Vec<String>) -> Proof {
    let mut proof = Proof::new("there was nothing to commit");
    if let Some(commit) = commit {
        let since = workspace.base.git.head.as_ref().map_or("", CommitId::as_str);
        proof = Proof::new(format!("committed as {}", commit.short()));
        proof.commits = Some(format!("{since}..{commit}"));
    }
    proof.remarks = remarks;
    proof
}
