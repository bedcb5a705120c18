//! Gives an item its tree, its base and its steps.

use automator_core::{Actor, Event, ItemId, Step};
use automator_git::Repo;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::restore::restore;
use crate::beside::beside;
use crate::gate::{check_names, remember_found_checks, remember_stash};
use crate::item_context::ItemContext;
use crate::landing::{RunBranch, floor_on};
use crate::tree::{
    Base, Furnished, Lane, Source, Workspace, checkpoint, furnish, hand_over_planning, install,
    keep_good_copies, note_paperwork,
};
use crate::workflow::{Opening, Tree};
use crate::{CheckoutTrouble, Entry, Error, Result, steps};

pub(super) fn open(context: &ItemContext) -> Result<Event> {
    let (engine, item) = (&*context.engine, &context.state.item);
    let earlier = Option::<Base>::deserialize(&context.state.baseline)?;
    let mut workspace = match context.state.lane {
        Some(number) => {
            let lane = Lane::numbered(engine.checkout()?, &engine.folder, number);
            match open_lane(context, &lane)? {
                Ok(workspace) => workspace,
                Err(on) => return Ok(Event::OverlapFailed { item: item.id.clone(), on }),
            }
        }
        None => open_checkout(context, earlier.as_ref())?,
    };
    let (afresh, pause_after) = match super::redo::opening(&mut workspace, earlier.as_ref())? {
        Opening::Work { steps, notes, pause_after } => {
            if workspace.base.notes.is_null() {
                workspace.base.notes = notes;
            }
            (steps, pause_after)
        }
        Opening::Skipped(reason) => {
            return Ok(Event::ItemSkipped { item: item.id.clone(), reason });
        }
        Opening::Done(_) if context.lost_its_commit => return Err(Error::DoneWithoutCommit),
        Opening::Done(remark) => {
            remark.into_iter().for_each(|remark| context.remark(remark));
            return opened(&workspace, Vec::new());
        }
    };
    let footprint = workspace.footprint()?;
    keep_good_copies(engine, workspace.root(), &footprint.marks)?;
    if workspace.repo.is_some() {
        note_paperwork(&workspace, &footprint);
    }
    let mut steps = if context.state.retry.is_some() || context.inherited.is_some() {
        let earlier = earlier.unwrap_or_default();
        let restored = restore(&mut workspace, &earlier, afresh);
        if restored.is_err() && workspace.base.lane.is_none() {
            // The run pauses, and what people then do must not be taken for the item's work.
            workspace.base = Base { turn: 0, ..earlier };
            workspace.tell_base()?;
        }
        let steps = restored?;
        if workspace.repo.is_some() {
            checkpoint(&workspace, &workspace.footprint()?)?;
        }
        steps
    } else {
        require_clean_tree(&workspace)?;
        afresh
    };
    if engine.repo.is_some() {
        let has_checks = !check_names(&workspace).is_empty();
        steps = steps::with_closing(engine, item, has_checks, steps, pause_after);
        if context.record.is_accepted {
            // The person stands in for the agents. Only a conflict still needs one.
            workspace.base.is_vouched_for = true;
            let has_conflict = !workspace.base.conflicts.is_empty();
            steps.retain(|step| {
                step.actor != Actor::Agent || (has_conflict && step.name == steps::FIX)
            });
            steps.dedup();
        }
        remember_found_checks(&workspace);
        remember_stash(&workspace)?;
    }
    if let (Some(retry), Some(first)) =
        (&context.state.retry, steps.iter_mut().find(|step| step.actor == Actor::Agent))
    {
        first.feedback.get_or_insert_with(|| retry.reason.clone());
    }
    opened(&workspace, steps)
}

fn opened(workspace: &Workspace<'_>, steps: Vec<Step>) -> Result<Event> {
    let item = workspace.context.state.item.id.clone();
    Ok(Event::ItemOpened { item, steps, baseline: serde_json::to_value(&workspace.base)? })
}

/// Until an item has opened, its lane holds nothing that is not saved elsewhere. So after a kill
/// or a failure, all of this is simply done again. It fails with the item below whose offer does not
/// fit on what has landed.
fn open_lane<'a>(
    context: &'a ItemContext,
    lane: &Lane<'_>,
) -> Result<std::result::Result<Workspace<'a>, ItemId>> {
    let engine = &*context.engine;
    context.end_commands()?;
    automator_fs::remove_folder(&context.folder())?;
    let footprint = Workspace::in_checkout(context, Base::default()).footprint()?;

    let (source, mut made) = (Source::of(engine)?, None);
    if engine.rules.lanes > 1 && lane.open()?.is_none() {
        // Copying the packages takes long, and other lanes may land meanwhile.
        let tip = RunBranch::lock(engine, &context.branch, &*context.outbox)?.tip()?;
        made = Some(furnish(&source, lane, &tip, &footprint)?);
        lane.finish()?;
    }
    // Not in the middle of a landing, when the branch has moved and the checkout has not.
    let mut branch = RunBranch::lock(engine, &context.branch, &*context.outbox)?;
    let floor = match floor_on(context, &branch.tip()?, None)? {
        Ok(floor) => floor,
        Err(below) => return Ok(Err(below)),
    };
    let start = floor.commit.clone();
    let Furnished { repo, checkout, is_new, moved } = furnish(&source, lane, &start, &footprint)?;
    let is_on_branch = branch.is_followed_by(checkout.branch.as_deref());
    let planning = hand_over_planning(&source, (&repo, &checkout), &footprint, is_on_branch)?;
    drop(branch);
    lane.finish()?;
    let (is_new, moved) = made.map_or((is_new, moved), |made| (true, made.moved));
    if let Some(place) = moved {
        context.remark(format!("git had forgotten its worktree, which is now {place}"));
    }

    let mut installed = context.installed.borrow_mut();
    if let Some(head) = checkout.head.filter(|_| is_new || !installed.contains_key(lane.name())) {
        // Its packages are copies of the checkout's.
        installed.insert(lane.name().to_owned(), head.clone());
        context.outbox.tell(Entry::Installed { lane: lane.name().to_owned(), commit: head });
    }
    drop(installed);
    let base = Base {
        lane: Some(repo.root().to_owned()),
        turn: context.turn_number(),
        given: planning.given,
        uncommitted_shared: planning.uncommitted_shared,
        borrowed: planning.borrowed,
        floor: floor.if_raised(),
        ..Base::default()
    };
    let mut workspace = Workspace { context, base, repo: Some(repo.clone()) };
    // Most openings install nothing, so the lane is listed while that is found out.
    let listing = || Ok::<_, Error>((Timestamp::now(), repo.lane_baseline()?));
    let (has_installed, early) = beside(|| install(&workspace, &start, &[], true), listing);
    let (since, baseline) = if has_installed? { listing()? } else { early? };
    (workspace.base.since, workspace.base.git) = (Some(since), baseline);
    set_scaffolding_apart(&mut workspace.base, &repo)?;
    Ok(Ok(workspace))
}

/// What the lane was given, and what its set-up wrote, is no work.
fn set_scaffolding_apart(base: &mut Base, repo: &Repo) -> Result<()> {
    for (path, print) in &mut base.git.scaffolding {
        if base.given.get(path).is_some() {
            *print = None;
        } else if let Some(borrowed) = base.borrowed.get(path) {
            *print = Some(borrowed.clone());
        }
    }
    Ok(repo.commit_scaffolding(&base.git)?)
}

fn open_checkout<'a>(context: &'a ItemContext, earlier: Option<&Base>) -> Result<Workspace<'a>> {
    let turn = context.turn_number();
    // A kill came while saved work was brought back. A new baseline would count that work as the
    // user's.
    if let Some(base) = earlier.filter(|base| base.turn == turn && base.lane.is_none()) {
        return Ok(Workspace::in_checkout(context, base.clone()));
    }
    let mut base =
        Base { turn, since: Some(Timestamp::now()), notes: Value::Null, ..Base::default() };
    if let Some(repo) = &context.engine.repo {
        base.git = repo.baseline(&*context.engine.is_record)?;
        if let Some(earlier) = earlier {
            base.git.inherit_agents_ignored(&earlier.git, repo);
        }
    }
    if context.adopts {
        base.git.users.clear();
    }
    Ok(Workspace::in_checkout(context, base))
}

/// The agent would only stop at once, and that costs a launch.
fn require_clean_tree(workspace: &Workspace<'_>) -> Result<()> {
    let users = &workspace.base.git.users;
    let is_extra = workspace.context.state.item.extra;
    if users.is_empty() || is_extra || !workspace.engine().files.needs_clean_tree {
        return Ok(());
    }
    Err(CheckoutTrouble::NotClean(users.keys().cloned().collect()).into())
}
