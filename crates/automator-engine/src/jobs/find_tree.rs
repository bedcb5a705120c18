//! Finds the tree of an open item, in the state that the journal promises.

mod killed_checks;

use crate::gate::reveal;
use crate::item_context::ItemContext;
use crate::landing::finish_move;
use crate::tree::{
    Base, Lane, Source, Workspace, furnish, hand_over_planning, install, restore_private,
};
use crate::{Error, Result};

/// A lane that is gone is made again from the item's last checkpoint, and a move that a kill cut
/// short is finished.
pub(crate) fn find_tree(context: &ItemContext) -> Result<Workspace<'_>> {
    let mut workspace = Workspace::on_its_base(context)?;
    let Some(lane) = workspace.lane() else {
        if workspace.repo.is_some() {
            reveal(&workspace)?;
        }
        return Ok(workspace);
    };
    match lane.open()? {
        Some(repo) => workspace.repo = Some(repo),
        None => rebuild(&mut workspace, &lane)?,
    }
    reveal(&workspace)?;
    finish_move(&mut workspace)?;
    killed_checks::leave_out_their_output(&mut workspace)?;
    Ok(workspace)
}

fn rebuild(workspace: &mut Workspace<'_>, lane: &Lane<'_>) -> Result<()> {
    let (context, engine) = (workspace.context, workspace.engine());
    let (checkout, base) = (engine.checkout()?, workspace.base.clone());
    let last = context.turn.borrow().checkpoint.clone();
    let saved = last.map(|last| checkout.saved(&last.reference)).transpose()?.flatten();
    let commit = saved.as_ref().and_then(|saved| saved.base()).or(base.git.head.as_ref());
    let commit = commit.ok_or(Error::NoCommit)?.clone();

    let footprint = Workspace::in_checkout(context, Base::default()).footprint()?;
    let ready = furnish(&Source::of(engine)?, lane, &commit, &footprint)?;
    if let Some(saved) = &saved {
        ready.repo.restore(saved, &[])?;
        automator_git::restore_inner_work(&ready.repo, checkout, saved.inner())?;
        restore_private(&ready.repo, &engine.folder, saved)?;
    } else {
        hand_over_planning(&Source::of(engine)?, (&ready.repo, &ready.checkout), &footprint, true)?;
    }
    workspace.repo = Some(ready.repo);
    let restored = workspace.changes()?.work;
    context.installed.borrow_mut().remove(lane.name());
    // A move onto a newer tip is planned again, from the work as it was saved.
    let base = &mut workspace.base;
    if base.git.head.as_ref() != Some(&commit) {
        (base.git.head, base.pending, base.conflicts) = (Some(commit.clone()), None, Vec::new());
    }
    install(workspace, &commit, &restored, true)?;
    workspace.save_base()?;
    lane.finish()?;
    let moved = ready.moved.map(|place| format!("; what stood in its place is now {place}"));
    context.remark(format!(
        "its worktree was gone, and is made again from its last checkpoint{}",
        moved.unwrap_or_default()
    ));
    Ok(())
}
