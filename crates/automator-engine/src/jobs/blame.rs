//! Tells an error that only this item has from one that would stop any item.

use automator_core::Item;
use automator_git::GitError;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde_json::Value;

use super::find_tree;
use crate::item_context::ItemContext;
use crate::tree::{Base, Workspace, checkpoint, tree_before};
use crate::workflow::{Footprint, Site, WorkflowError};
use crate::{Error, Result};

/// Whether the error is about one of the item's own files, or its saved work.
pub(super) fn is_in_its_files(context: &ItemContext, error: &Error) -> bool {
    let path = match error {
        Error::Git(GitError::UnreadableSave { .. }) => return true,
        Error::Workflow(WorkflowError::Input(problem)) => problem.path(),
        _ => None,
    };
    // Work that commits nothing has nothing to go on with meanwhile.
    let Some(path) = path.filter(|_| context.engine.repo.is_some()) else { return false };
    let (engine, checkout) = (&context.engine, Workspace::in_checkout(context, Base::default()));
    let footprint_of = |item: &Item| {
        engine.workflow.footprint(&Site::new(&checkout, item, &Value::Null, Timestamp::now()))
    };
    // The error may name the file in a lane.
    let is_at = |place: &Utf8Path| {
        let place = place.strip_prefix(&engine.root).unwrap_or(place);
        path.ancestors().any(|folder| folder.ends_with(place))
    };
    match footprint_of(&context.state.item) {
        Ok(footprint) => footprint.own.iter().any(|place| is_at(place)),
        // It takes that very file to say which are its own, and other items do without it.
        Err(WorkflowError::Input(problem)) if problem.path().is_some_and(is_at) => {
            let works = |item: &Item| !item.extra && footprint_of(item).is_ok();
            engine.workflow.plan().is_ok_and(|plan| plan.items().iter().any(works))
        }
        Err(_) => false,
    }
}

/// Whether an attempt's error is the item's own.
pub(super) fn is_its_own(context: &ItemContext, error: &Error) -> bool {
    match error {
        Error::SetupFailed(_) => base_is_sound(context).is_ok(),
        Error::Git(GitError::Failed { .. }) | Error::File(_) => has_wrecked_its_lane(context),
        _ => is_in_its_files(context, error),
    }
}

/// Whether its lane cannot be saved, although one without its work can.
pub(super) fn has_wrecked_its_lane(context: &ItemContext) -> bool {
    let save = || {
        let workspace = find_tree(context)?;
        checkpoint(&workspace, &workspace.footprint()?)
    };
    let fails_in_lane = || match save() {
        // The ref is in what all worktrees share.
        Err(Error::Git(GitError::Failed { command, .. })) => command != "update-ref",
        saved => matches!(saved, Err(Error::File(_))),
    };
    context.state.lane.is_some() && fails_in_lane() && base_is_sound(context).is_ok()
}

/// Keeps a wrecked lane whole among the run's files, and says where. The next job makes it again
/// from the item's last checkpoint.
pub(super) fn give_up_lane(context: &ItemContext) -> Result<Option<Utf8PathBuf>> {
    let lane = Workspace::on_its_base(context)?.lane();
    Ok(lane.map(|lane| lane.move_away()).transpose()?.flatten())
}

/// Makes a worktree of the base, and writes to the repository from there.
fn base_is_sound(context: &ItemContext) -> Result<()> {
    let workspace = Workspace::on_its_base(context)?;
    let before = tree_before(&workspace, &Footprint::default())?;
    let (repo, name) = (before.repo()?, format!("{}/trial", context.engine.folder.name()));
    let reference = repo.save_as(&repo.head()?.ok_or(Error::NoCommit)?, &name)?;
    Ok(repo.delete_saved(&[reference])?)
}
