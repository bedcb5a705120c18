//! Readies the user's checkout for the gate. Unlike a lane it is not ours to mend, so whatever is
//! odd about it pauses the run.

use automator_git::{Changes, Hidden};
use camino::Utf8PathBuf;

use crate::trailers::collect_messages;
use crate::tree::{Inventory, Workspace, checkpoint};
use crate::workflow::Footprint;
use crate::{CheckoutTrouble, Result};

/// Folds the agent's commits into the work, unless they are pushed or someone else's lie among them.
pub(crate) fn prepare_checkout(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
) -> Result<Inventory> {
    let (_, mut inventory) = checkpoint(workspace, footprint)?;
    require_same_branch(workspace, &inventory.changes)?;
    let (repo, base) = (workspace.repo()?.clone(), workspace.base.git.head.clone());
    if let Some(head) = inventory.changes.head.clone().filter(|head| Some(head) != base.as_ref())
        && repo.can_uncommit(base.as_ref(), &head)?
    {
        collect_messages(&mut workspace.base.messages, &repo, base.as_ref().as_slice(), &head)?;
        workspace.save_base()?;
        repo.uncommit(base.as_ref(), &head)?;
        inventory = Inventory::of(workspace)?;
    }
    let Changes { users_changed, users_committed, .. } = &inventory.changes;
    let mut paths = [&users_changed[..], users_committed].concat();
    paths.retain(|path| !workspace.is_shared_or_cache(path, footprint));
    paths.sort();
    paths.dedup();
    if !paths.is_empty() {
        let item = workspace.context.state.item.id.to_string();
        return Err(CheckoutTrouble::UsersFilesChanged { paths, item }.into());
    }
    Ok(inventory)
}

/// What was left out of a commit stays in the checkout, where it would stop the next item.
pub(crate) fn hide_for_the_run(workspace: &Workspace<'_>, paths: &[Utf8PathBuf]) -> Result<()> {
    if workspace.engine().files.needs_clean_tree && !paths.is_empty() {
        workspace.repo()?.hide(&paths.iter().map(Hidden::file).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn require_same_branch(workspace: &Workspace<'_>, changes: &Changes) -> Result<()> {
    if changes.branch_changed {
        let name =
            |branch: &Option<String>| branch.as_deref().unwrap_or("a detached HEAD").to_owned();
        let (was, is) = (name(&workspace.base.git.branch), name(&changes.branch));
        return Err(CheckoutTrouble::OtherBranch { was, is }.into());
    }
    if let Some(base) = workspace.lost_base(changes.head.as_ref())? {
        return Err(CheckoutTrouble::Rewound(base.clone()).into());
    }
    match workspace.repo()?.operation_in_progress() {
        Some(operation) => Err(CheckoutTrouble::InProgress(operation).into()),
        None => Ok(()),
    }
}
