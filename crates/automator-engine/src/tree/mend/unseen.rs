//! What an attempt did where `git status` does not look.

use std::collections::BTreeSet;
use std::time::SystemTime;

use automator_toolchain::{ByHand, copy_into_lane, is_code, was_written_since, written_by_hand};
use camino::Utf8PathBuf;

use crate::Result;

use crate::tree::{Inventory, Workspace};
use crate::words::listed;

/// Makes git look again at the tracked files that an agent told it to pass over, and at those that
/// the user did and the agent has changed, so that their changes are work like any other. A file
/// with changes of the user's keeps its mark. Says whether there were any.
pub(super) fn watch_again(workspace: &Workspace<'_>, since: SystemTime) -> Result<bool> {
    let (Some(repo), base) = (&workspace.repo, &workspace.base) else { return Ok(false) };
    // In a checkout whose marks were never noted, any of them may be the user's.
    let Some(users) = base.git.unwatched.as_deref().or(base.lane.as_ref().map(|_| &[][..])) else {
        return Ok(false);
    };
    let mut written = users.to_vec();
    written.retain(|path| {
        let file = repo.root().join(path);
        !base.git.unwatched_edits.contains_key(path)
            && (was_written_since(&file, since) || file.symlink_metadata().is_err())
    });
    let edited = repo.edited_among(base.git.head.as_ref(), &written)?;
    // Not by the inode's time, which a checkpoint moves by linking to the index.
    let index = repo.git_dir().join("index").metadata().and_then(|file| file.modified());
    if edited.is_empty() && !index.is_ok_and(|written| written >= since) {
        return Ok(false);
    }
    let stays: BTreeSet<_> = users.iter().filter(|path| !edited.contains(path)).collect();
    let mut marked = repo.unwatched()?;
    marked.retain(|path| !stays.contains(path) && !(workspace.engine().is_record)(path));
    if marked.is_empty() {
        return Ok(false);
    }
    repo.watch(&marked)?;
    let paths = listed(&marked);
    workspace
        .context
        .remark(format!("git was told to pass over these, and sees them again: {paths}"));
    Ok(true)
}

/// Notes what was written by hand into these ignored `places`, if they are folders of packages or
/// output. It is kept with the private files, which come back with the work.
pub(super) fn note_hand_written(
    workspace: &mut Workspace<'_>,
    places: &[Utf8PathBuf],
    since: SystemTime,
) -> Result<()> {
    let (repo, kept) = (workspace.repo()?.clone(), Inventory::private_folder(workspace));
    let mut new = Vec::new();
    // A set-up may fill any folder, and the checks may then rightly need it.
    let has_setup = workspace.engine().lanes.setup.is_some();
    let noted = &mut workspace.base.git;
    for place in places {
        let Some(from_top) = repo.from_top(place) else { continue };
        for (path, how) in written_by_hand(repo.top(), &from_top, since) {
            automator_fs::create_private_dir(&kept)?;
            copy_into_lane(repo.top(), &kept, &path)?;
            let below = path.strip_prefix(&from_top).ok().filter(|below| *below != "");
            let path = below.map_or_else(|| place.clone(), |below| place.join(below));
            let is_new = match how {
                ByHand::Source if !has_setup => noted.hand_written.insert(path.clone()),
                _ => noted.maybe_hand_written.insert(path.clone()),
            };
            new.extend(is_new.then_some(path));
        }
    }
    if new.is_empty() {
        return Ok(());
    }
    let paths = listed(&new);
    workspace.context.remark(format!(
        "these seem written by hand among packages or output, and are kept in {kept}: {paths}"
    ));
    workspace.tell_base()
}

/// Notes, in the user's checkout, the ignored source code that this attempt made, since nothing else
/// there may be hidden from the checks.
pub(super) fn note_ignored_code(
    workspace: &mut Workspace<'_>,
    inventory: &Inventory,
    since: SystemTime,
) -> Result<()> {
    if workspace.base.lane.is_some() {
        return Ok(());
    }
    let (repo, noted) = (workspace.repo()?.clone(), &mut workspace.base.git);
    let mut has_changed = false;
    for path in inventory.ignored.iter().chain(&noted.hand_written).filter(|path| is_code(path)) {
        let place = repo.root().join(path);
        if !was_written_since(&place, since) {
            continue;
        }
        let was_there = noted.had_ignored(path)
            || noted.users.keys().any(|users| path.starts_with(users))
            || place.symlink_metadata().and_then(|it| it.created()).is_ok_and(|born| born < since)
            || noted.head.as_ref().map_or(Ok(false), |head| repo.has_path(head, path))?;
        if !was_there || noted.agents_ignored.contains_key(path) {
            noted.agents_ignored.insert(path.clone(), repo.fingerprint(path));
            has_changed = true;
        }
    }
    if has_changed { workspace.tell_base() } else { Ok(()) }
}
