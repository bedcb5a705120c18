//! A second worktree for each lane, in which other states of the project are tried, so that the
//! item's own tree is never taken apart.

use automator_git::CommitId;

use super::base::Base;
use super::furnish::{Source, furnish};
use super::install::install;
use super::lane::Lane;
use super::workspace::Workspace;
use crate::workflow::Footprint;
use crate::{Entry, Error, Result};

/// The project as it was before the item.
pub(crate) fn tree_before<'a>(
    workspace: &Workspace<'a>,
    footprint: &Footprint,
) -> Result<Workspace<'a>> {
    tree_beside(workspace, footprint, workspace.base.git.head.as_ref().ok_or(Error::NoCommit)?)
}

/// The project at `commit`, clean and with its packages. The worktree stays warm for the next use.
pub(crate) fn tree_beside<'a>(
    workspace: &Workspace<'a>,
    footprint: &Footprint,
    commit: &CommitId,
) -> Result<Workspace<'a>> {
    let (context, engine) = (workspace.context, workspace.engine());
    let name = workspace.lane().map_or("checkout".to_owned(), |lane| lane.name().to_owned());
    let lane = Lane::named(engine.checkout()?, &engine.folder, &format!("{name}-before"));
    context.end_commands()?;
    let ready = furnish(&Source::of(engine)?, &lane, commit, footprint)?;
    lane.finish()?;
    if let Some(commit) = ready.checkout.head.filter(|_| ready.is_new) {
        context.installed.borrow_mut().insert(lane.name().to_owned(), commit.clone());
        context.outbox.tell(Entry::Installed { lane: lane.name().to_owned(), commit });
    }
    let place = Base { lane: Some(ready.repo.root().to_owned()), ..Base::default() };
    let beside = Workspace { context, base: place, repo: Some(ready.repo) };
    install(&beside, commit, &[], true)?;
    Ok(beside)
}
