//! A worktree with the project as it was before an item, so that the item's own is never taken apart.

use super::base::Base;
use super::furnish::furnish;
use super::install::install;
use super::lane::Lane;
use super::workspace::Workspace;
use crate::workflow::Footprint;
use crate::{Entry, Error, Result};

/// The item's base, clean and with its packages. Each lane has one such worktree, which stays warm.
pub(crate) fn tree_before<'a>(
    workspace: &Workspace<'a>,
    footprint: &Footprint,
) -> Result<Workspace<'a>> {
    let (context, engine) = (workspace.context, workspace.engine());
    let base = workspace.base.git.head.as_ref().ok_or(Error::NoCommit)?;
    let name = workspace.lane().map_or("checkout".to_owned(), |lane| lane.name().to_owned());
    let lane = Lane::named(engine.checkout()?, &engine.folder, &format!("{name}-before"));
    context.end_commands()?;
    let ready = furnish(&engine.source()?, &lane, base, footprint)?;
    lane.finish()?;
    if let Some(commit) = ready.checkout.head.filter(|_| ready.is_new) {
        context.installed.borrow_mut().insert(lane.name().to_owned(), commit.clone());
        context.outbox.tell(Entry::Installed { lane: lane.name().to_owned(), commit });
    }
    let place = Base { lane: Some(ready.repo.root().to_owned()), ..Base::default() };
    let before = Workspace { context, base: place, repo: Some(ready.repo) };
    install(&before, base, &[], true)?;
    Ok(before)
}
