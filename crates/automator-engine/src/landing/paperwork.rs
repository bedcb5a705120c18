//! Brings to the user's checkout what no commit carries: an item's ignored paperwork, and its
//! changes to shared files that git does not track.

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::file_set::{is_under, put};
use crate::tree::{Inventory, Workspace, joined, system_time};
use crate::workflow::Tree;

/// Brings back the ignored files under `places`, and with `shared` those shared files too.
pub(crate) fn bring_back(
    workspace: &Workspace<'_>,
    inventory: &Inventory,
    places: &[Utf8PathBuf],
    shared: bool,
) -> Result<()> {
    let (engine, base) = (workspace.engine(), &workspace.base);
    let shared_paths = engine.files.shared_paths();
    for path in &inventory.ignored {
        if is_under(path, places) && !shared_paths.contains(path) {
            replace(workspace, path)?;
        }
    }
    // Last, so that nothing says `done` before the item's own files have come.
    for file in engine.files.shared.iter().rev().filter(|_| shared) {
        let path = &file.path;
        if base.uncommitted_shared.contains(path) || inventory.ignored.contains(path) {
            let read = |root: &Utf8Path| automator_fs::read_if_present(&root.join(path));
            let given = base.given.get(path).map(<[u8]>::to_vec);
            if let Some(bytes) = joined(file, given, read(workspace.root())?, read(&engine.root)?) {
                put(&engine.root.join(path), Some(&bytes))?;
            }
        }
    }
    Ok(())
}

/// A version that the user wrote while the lane was at work is kept first.
fn replace(workspace: &Workspace<'_>, path: &Utf8Path) -> Result<()> {
    let (from, to) = (workspace.root().join(path), workspace.engine().root.join(path));
    if !from.is_file() {
        return Ok(());
    }
    let (made, since) = (automator_fs::read(&from)?, workspace.base.since.map(system_time));
    let was_edited = to.metadata().and_then(|file| file.modified()).ok() > since;
    if let Some(users) = automator_fs::read_if_present(&to)?.filter(|it| was_edited && *it != made)
    {
        let folder = workspace.engine().folder.path().join("replaced");
        let copy = folder.join(workspace.context.turn_name()).join(path.as_str().replace('/', "-"));
        automator_fs::write_private(&copy, &users)?;
        workspace.context.remark(format!(
            "you changed {path} while its lane did too; your version is kept as {copy}"
        ));
    }
    Ok(put(&to, Some(&made))?)
}
