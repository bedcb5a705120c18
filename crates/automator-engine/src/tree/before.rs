//! A second worktree for each lane, in which other states of the project are tried, so that the
//! item's own tree is never taken apart.

use automator_git::{CommitId, Repo};
use automator_toolchain::Role;
use camino::Utf8PathBuf;

use super::base::Base;
use super::furnish::{Source, furnish};
use super::install::install;
use super::lane::Lane;
use super::stale_output::remove_output_since;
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
    let lane = lane_beside(workspace)?;
    context.end_commands()?;
    if let Some(repo) = lane.open()? {
        remove_unlanded_output(&repo)?;
    }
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

fn lane_beside<'a>(workspace: &Workspace<'a>) -> Result<Lane<'a>> {
    let engine = workspace.engine();
    let name = workspace.lane().map_or("checkout".to_owned(), |lane| lane.name().to_owned());
    Ok(Lane::named(engine.checkout()?, &engine.folder, &format!("{name}-before")))
}

/// Has the next use of this worktree remove whatever is built in it from now on.
pub(crate) fn note_may_not_land(beside: &Repo) -> Result<()> {
    Ok(automator_fs::write_private(&unlanded_mark(beside), b"")?)
}

/// What was last built beside this item's lane is of landed code after all, and may stay.
pub(crate) fn note_has_landed(workspace: &Workspace<'_>) -> Result<()> {
    if let Some(beside) = lane_beside(workspace)?.open()? {
        automator_fs::remove_if_present(&unlanded_mark(&beside))?;
    }
    Ok(())
}

fn remove_unlanded_output(beside: &Repo) -> Result<()> {
    let mark = unlanded_mark(beside);
    if let Ok(since) = mark.metadata().and_then(|file| file.modified()) {
        let roles = [Role::BuildOutput, Role::Other];
        remove_output_since(beside, &beside.uncommitted()?.ignored, &roles, since)?;
        automator_fs::remove_if_present(&mark)?;
    }
    Ok(())
}

/// An empty file whose time counts. It is in git's folder, so that it goes with the worktree.
fn unlanded_mark(beside: &Repo) -> Utf8PathBuf {
    beside.git_dir().join("story-automator-unlanded")
}
