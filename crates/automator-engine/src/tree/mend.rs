//! Puts right what an agent did to its tree, where that takes no judgement and so no paid fix.

mod fold;
mod side_branches;
mod unseen;

use automator_toolchain::{Role, copy_into_lane, role_of};
use camino::Utf8Path;
use jiff::Timestamp;

use super::checkpoint::Inventory;
use super::file_time::system_time;
use super::workspace::Workspace;
use crate::Result;
use crate::words::listed;

/// Call it once an agent that began at `since` has ended, and its tree is saved. Says whether
/// `inventory` is out of date.
pub(crate) fn mend(
    workspace: &mut Workspace<'_>,
    inventory: &Inventory,
    since: Timestamp,
) -> Result<bool> {
    let (context, repo, base) = (workspace.context, workspace.repo()?, &workspace.base);
    let in_lane = base.lane.is_some();
    side_branches::name_side_branches(workspace, inventory.changes.head.as_ref(), since)?;
    let since = system_time(since);
    let locks = repo.remove_stale_locks(base.git.branch.as_deref(), since, in_lane)?;
    if !locks.is_empty() {
        context.remark(format!("removed the stale lock {}", listed(&locks)));
    }
    // A lane returns to its branch when it catches up.
    let has_returned =
        !in_lane && inventory.changes.branch_changed && repo.return_to_branch(&base.git)?;
    if has_returned {
        let name = inventory.changes.branch.as_deref().unwrap_or("a detached HEAD");
        context.remark(format!("its agent switched to {name}; the checkout is back on its branch"));
    }
    // A clone may be there only to be read, and whether its files belong takes an agent to say.
    let is_own = |path: &Utf8Path| repo.is_clone(path).is_ok_and(|is_clone| !is_clone);
    let has_flattened = flatten_new_repositories(workspace, inventory, is_own)?;
    let has_replaced = replace_links_to_packages(workspace, inventory)?;
    let has_uncovered = unseen::watch_again(workspace, since)?;
    unseen::note_hand_written(workspace, &inventory.changes.ignored, since)?;
    unseen::note_ignored_code(workspace, inventory, since)?;
    let has_folded = fold::fold_private_commits(workspace, &inventory.changes)?;
    Ok(has_replaced || has_flattened || has_returned || has_uncovered || has_folded)
}

/// Makes plain folders of the `chosen` among the repositories that the item has made, as a
/// project's generator does. Says whether there were any.
pub(crate) fn flatten_new_repositories(
    workspace: &Workspace<'_>,
    inventory: &Inventory,
    chosen: impl Fn(&Utf8Path) -> bool,
) -> Result<bool> {
    let (repo, mut has_flattened) = (workspace.repo()?, false);
    // A folder can be moved only within its file system.
    let keep_in = match workspace.base.lane {
        Some(_) => workspace.engine().folder.kept(),
        None => repo.git_dir().join("story-automator"),
    };
    let keep_in = keep_in.join(format!("{}-repositories", workspace.context.turn_name()));
    for path in &inventory.repositories {
        let is_old = match &workspace.base.git.head {
            Some(base) => repo.has_path(base, path)?,
            None => false,
        };
        let is_whole = repo.root().join(path).join(".git").is_dir();
        if is_whole && !is_old && !repo.is_submodule(path)? && chosen(path) {
            let place = repo.flatten(path, &keep_in)?;
            workspace.context.remark(format!(
                "{path} was a repository of its own, and is now a plain folder; its `.git` is kept as {place}"
            ));
            has_flattened = true;
        }
    }
    Ok(has_flattened)
}

/// Through such a link an install would change the user's packages, and no commit may hold it.
fn replace_links_to_packages(workspace: &Workspace<'_>, inventory: &Inventory) -> Result<bool> {
    let (lane, checkout) = (workspace.repo()?, workspace.engine().checkout()?);
    if workspace.base.lane.is_none() {
        return Ok(false);
    }
    let mut has_replaced = false;
    let paths =
        inventory.changes.work.iter().chain(&inventory.changes.ignored).chain(&inventory.rebuilt);
    for path in paths.filter_map(|path| lane.from_top(path)) {
        let (link, users) = (lane.top().join(&path), checkout.top().join(&path));
        if link.is_symlink()
            && link.canonicalize_utf8().is_ok_and(|target| target == users)
            && role_of(checkout.top(), &path) == Role::Packages
        {
            automator_fs::remove_if_present(&link)?;
            copy_into_lane(checkout.top(), lane.top(), &path)?;
            workspace.context.remark(format!("{path} was a link to your own, and is a copy again"));
            has_replaced = true;
        }
    }
    Ok(has_replaced)
}
