//! Takes the files that a commit will lack out of a lane while it is checked.

use std::fs::File;
use std::time::SystemTime;

use automator_fs::FsError;
use automator_toolchain::is_env_file;
use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::file_set::is_under;
use crate::tree::{Inventory, Workspace};
use crate::workflow::Footprint;

/// The files that the item made and that will be in no clone. An ignored env file is not among them, since
/// each clone makes its own. The user's checkout has none: nothing of theirs is ever moved.
pub(crate) fn only_here(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Vec<Utf8PathBuf> {
    let engine = workspace.engine();
    let stays = |path: &Utf8PathBuf| {
        is_under(path, &footprint.own)
            || is_under(path, &engine.files.planning)
            || (is_env_file(path) && is_under(path, &inventory.changes.ignored))
            || (engine.gate.is_allowed)(path)
            || engine.root.join(path).symlink_metadata().is_ok()
    };
    let is_only_here = |path: &&Utf8PathBuf| workspace.is_work(path, footprint) && !stays(path);
    let files = inventory
        .ignored
        .iter()
        .chain(&inventory.private)
        .filter(|_| workspace.base.lane.is_some());
    files.filter(is_only_here).cloned().collect()
}

pub(super) fn hide(workspace: &Workspace<'_>, paths: &[Utf8PathBuf]) -> Result<()> {
    let (repo, folder) = (workspace.repo()?, folder(workspace));
    for path in paths.iter().filter_map(|path| repo.from_top(path)) {
        put_in_place(&repo.top().join(&path), &folder.join(&path))?;
    }
    Ok(())
}

/// Brings back all that is hidden, also after a kill.
pub(crate) fn reveal(workspace: &Workspace<'_>) -> Result<()> {
    let folder = folder(workspace);
    if folder.exists() {
        // A check that outlived its owner must not see them.
        workspace.context.end_commands()?;
        reveal_folder(&folder, workspace.repo()?.top())?;
        automator_fs::remove_folder(&folder)?;
    }
    Ok(())
}

fn reveal_folder(folder: &Utf8Path, place: &Utf8Path) -> Result<()> {
    for from in automator_fs::list(folder)? {
        let to = place.join(from.file_name().unwrap_or_default());
        if from.is_dir() && !from.is_symlink() {
            reveal_folder(&from, &to)?;
        } else {
            put_in_place(&from, &to)?;
            if !to.is_symlink() {
                // A build that was made without it must not look newer.
                File::open(&to).and_then(|file| file.set_modified(SystemTime::now())).ok();
            }
        }
    }
    Ok(())
}

fn put_in_place(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let moved = to
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::rename(from, to));
    Ok(moved.map_err(FsError::on("move", from))?)
}

fn folder(workspace: &Workspace<'_>) -> Utf8PathBuf {
    workspace
        .engine()
        .folder
        .path()
        .join("kept")
        .join(format!("{}-hidden", workspace.context.turn_name()))
}
