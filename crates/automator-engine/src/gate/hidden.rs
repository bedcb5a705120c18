//! Takes the files that a commit will lack out of its tree while it is checked.

use std::os::unix::fs::MetadataExt;

use automator_fs::FsError;
use automator_toolchain::{is_env_file, was_written_since};
use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::file_set::is_under;
use crate::tree::{Inventory, Workspace, touch};
use crate::workflow::{Footprint, Tree};

/// What the checks run without. An empty folder that a lane's set-up made is older than the item.
pub(super) fn to_hide(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<Vec<Utf8PathBuf>> {
    let mut found = only_here(workspace, footprint, inventory);
    if let Some(root) = &workspace.base.lane {
        let skipped = [&inventory.changes.ignored[..], &inventory.rebuilt].concat();
        let mut empty = workspace.repo()?.empty_folders(&skipped)?;
        empty.retain(|path| {
            was_written_since(&root.join(path), workspace.base.taken_at())
                && is_only_here(workspace, footprint, inventory, path)
        });
        found.extend(empty);
    }
    Ok(found)
}

/// The files that the item made and that will be in no clone.
pub(crate) fn only_here(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Vec<Utf8PathBuf> {
    let noted = &workspace.base.git;
    // It is work like any other once git has been made to take it.
    let by_hand = noted.hand_written.iter().chain(noted.agents_ignored.keys()).filter(|path| {
        is_under(path, &inventory.changes.ignored) && workspace.root().join(path).exists()
    });
    let files = inventory.ignored.iter().chain(&inventory.private).chain(by_hand);
    let mut found: Vec<_> =
        files.filter(|path| is_only_here(workspace, footprint, inventory, path)).cloned().collect();
    found.sort();
    found.dedup();
    found
}

/// An ignored env file stays, since each clone makes its own. In the user's checkout, only source
/// code that is still as an agent made it counts: any other file may be theirs, or in use by a
/// program of theirs.
fn is_only_here(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
    path: &Utf8PathBuf,
) -> bool {
    let engine = workspace.engine();
    let may_be_users = || match workspace.base.lane {
        Some(_) => engine.root.join(path).symlink_metadata().is_ok(),
        None => !is_agents(workspace, path) || inventory.private.contains(path),
    };
    let stays = || {
        is_under(path, &footprint.own)
            || is_under(path, &engine.files.planning)
            || (is_env_file(path) && is_under(path, &inventory.changes.ignored))
            || (engine.gate.is_allowed)(path)
            || may_be_users()
    };
    workspace.is_work(path, footprint) && !stays()
}

/// Whether a file of the checkout is as an agent made it, and can be moved away in one step.
fn is_agents(workspace: &Workspace<'_>, path: &Utf8Path) -> bool {
    let (Some(repo), Some(print)) = (&workspace.repo, workspace.base.git.agents_ignored.get(path))
    else {
        return false;
    };
    let device = |place: &Utf8Path| place.symlink_metadata().ok().map(|it| it.dev());
    repo.fingerprint(path) == *print && device(&repo.root().join(path)) == device(repo.git_dir())
}

pub(super) fn hide(workspace: &Workspace<'_>, paths: &[Utf8PathBuf]) -> Result<()> {
    let (repo, folder) = (workspace.repo()?, folder(workspace)?);
    for path in paths.iter().filter_map(|path| repo.from_top(path)) {
        put_in_place(&repo.top().join(&path), &folder.join(&path))?;
    }
    Ok(())
}

/// Brings back all that is hidden, also after a kill.
pub(crate) fn reveal(workspace: &Workspace<'_>) -> Result<()> {
    let folder = folder(workspace)?;
    if folder.exists() {
        // A check that outlived its owner must not see them.
        workspace.context.end_commands()?;
        reveal_folder(workspace, &folder, workspace.repo()?.top())?;
        automator_fs::remove_folder(&folder)?;
    }
    Ok(())
}

fn reveal_folder(workspace: &Workspace<'_>, folder: &Utf8Path, place: &Utf8Path) -> Result<()> {
    for from in automator_fs::list(folder)? {
        let to = place.join(from.file_name().unwrap_or_default());
        let is_folder = from.is_dir() && !from.is_symlink();
        let is_taken = to.symlink_metadata().is_ok() && !(is_folder && to.is_dir());
        if is_taken && workspace.base.lane.is_none() {
            keep_beside(workspace, &from, &to)?;
        } else if is_folder {
            std::fs::create_dir_all(&to).map_err(FsError::on("create", &to))?;
            reveal_folder(workspace, &from, &to)?;
        } else {
            put_in_place(&from, &to)?;
            if !to.is_symlink() {
                // A build that was made without it must not look newer.
                touch(&to);
            }
        }
    }
    Ok(())
}

/// What was written in the checkout meanwhile may be the user's, so it stays.
fn keep_beside(workspace: &Workspace<'_>, hidden: &Utf8Path, taken: &Utf8Path) -> Result<()> {
    let folder = workspace.repo()?.git_dir().join("story-automator/replaced");
    let number = automator_fs::list(&folder)?.len() + 1;
    let kept = folder.join(format!("{number}-{}", hidden.file_name().unwrap_or_default()));
    put_in_place(hidden, &kept)?;
    workspace.context.remark(format!(
        "{taken} was written while it was hidden from the checks, and stays; the agent's is now {kept}"
    ));
    Ok(())
}

fn put_in_place(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let moved = to
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::rename(from, to));
    Ok(moved.map_err(FsError::on("move", from))?)
}

/// It lies on the tree's own file system, so that a move is one step.
fn folder(workspace: &Workspace<'_>) -> Result<Utf8PathBuf> {
    Ok(match workspace.base.lane {
        Some(_) => {
            let name = format!("{}-hidden", workspace.context.turn_name());
            workspace.engine().folder.kept().join(name)
        }
        None => workspace.repo()?.git_dir().join("story-automator/hidden"),
    })
}
