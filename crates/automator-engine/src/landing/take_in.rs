//! Brings a lane up to date between two steps, so that its own next agent meets any conflict, with
//! the whole of its work before it.

use super::RunBranch;
use super::catch_up::move_onto;
use super::overlap::floor_on;
use crate::Result;
use crate::gate::{Refusal, open_conflict};
use crate::steps::FIX;
use crate::tree::{Workspace, install};
use crate::words::listed;

/// Takes in what has landed, and the newest offers of the items below.
pub(crate) fn take_in(workspace: &mut Workspace<'_>) -> Result<()> {
    let (context, engine) = (workspace.context, workspace.engine());
    // A move turns the agent's commits into uncommitted changes, among which some agents refuse to
    // begin. Merging over an open conflict would put markers within markers.
    if workspace.base.lane.is_none()
        || engine.files.needs_clean_tree
        || open_conflict(workspace)?.is_some()
    {
        return Ok(());
    }
    let landed = RunBranch::lock(engine, &context.branch, &*context.outbox)?.last_tip();
    let Some(tip) = landed else { return Ok(()) };
    // An offer that does not fit is followed by one that does, or by the landing.
    let Ok(floor) = floor_on(context, &tip, workspace.base.floor.as_ref())? else { return Ok(()) };
    let is_there = workspace.base.git.head.as_ref() == Some(&floor.commit);
    let landed: Vec<_> = context.landed_meanwhile.iter().map(|(item, _)| item.clone()).collect();
    if workspace.base.taken_in != landed {
        workspace.base.taken_in = landed;
        if is_there {
            workspace.tell_base()?;
        }
    }
    if !is_there {
        let commit = floor.commit.clone();
        move_onto(workspace, &workspace.footprint()?, floor)?;
        if open_conflict(workspace)?.is_none() {
            install(workspace, &commit, &[], false)?;
        }
    }
    Ok(())
}

/// The part of a prompt that says what the item's tree rests on, and what did not merge.
pub(crate) fn what_came_in(workspace: &Workspace<'_>) -> Result<String> {
    let mut facts = String::new();
    let below: Vec<_> = workspace.context.state.stands_on.iter().map(|id| id.as_str()).collect();
    if workspace.base.floor.is_some() && !below.is_empty() {
        facts += &format!(
            "\n\n## Work that is still being reviewed\nYour tree has the code of {}, although its \
             records may not say so yet. Build on it, and leave its review to the agent that has it.",
            listed(&below)
        );
    }
    // A fix is told of it as what it is to mend.
    if workspace.context.step_name() != FIX
        && !workspace.base.conflicts.is_empty()
        && let Some(conflict @ Refusal::Conflict(..)) = open_conflict(workspace)?
    {
        facts += &format!("\n\n## Settle this conflict first\n{conflict}");
    }
    Ok(facts)
}
