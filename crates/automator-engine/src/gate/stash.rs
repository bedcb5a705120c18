//! The stash is one stack for all worktrees, so an agent can leave work on it, or take the user's.

use std::collections::BTreeMap;

use automator_git::{Changes, CommitId, Stash};
use camino::Utf8PathBuf;

use super::Refusal;
use crate::Result;
use crate::tree::Workspace;
use crate::workflow::Tree;

/// Notes the entries that are older than the item.
pub(crate) fn remember_stash(workspace: &Workspace<'_>) -> Result<()> {
    let entries = workspace.repo()?.stash()?.into_iter().map(|entry| entry.commit);
    workspace.context.remember(|seen| seen.stash = entries.collect());
    Ok(())
}

/// What was stashed during the turn, and is no part of the work. Each file has the newest commit that
/// holds it.
pub(super) fn stashed(
    workspace: &Workspace<'_>,
    changes: &Changes,
) -> Result<BTreeMap<Utf8PathBuf, CommitId>> {
    let (repo, base, mut files) = (workspace.repo()?, &workspace.base, BTreeMap::new());
    let older = workspace.context.turn.borrow().seen.stash.clone();
    let is_the_items = |entry: &Stash| {
        entry.branch == base.git.branch
            && !older.contains(&entry.commit)
            && base.since.is_some_and(|since| entry.seconds >= since.as_second())
    };
    for entry in repo.stash()?.into_iter().rev().filter(is_the_items) {
        files.extend(repo.stashed_files(&entry.commit)?);
    }
    files.retain(|path, _| !changes.work.contains(path));
    Ok(files)
}

/// Work that was stashed before any step was proven with it. It may be an oversight or a discarded
/// try, so one fix is asked which. In the checkout, the user may have stashed it.
pub(crate) fn unproven_in_stash(
    workspace: &Workspace<'_>,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    let (base, is_told) = (&workspace.base, workspace.context.turn.borrow().seen.is_told_of_stash);
    if base.lane.is_none() || base.is_vouched_for || is_told {
        return Ok(None);
    }
    let (repo, mut missing) = (workspace.repo()?, Vec::new());
    for (path, commit) in stashed(workspace, changes)? {
        // A file that is back, but that no commit would take, is no part of the work either.
        // A submodule has no text on either side.
        let in_tree = automator_fs::read(&workspace.root().join(&path)).ok();
        if repo.file_at(&commit, &path).ok().flatten() != in_tree {
            missing.push((path, commit));
        }
    }
    if !missing.is_empty() {
        let footprint = workspace.footprint()?;
        missing.retain(|(path, _)| workspace.is_work(path, &footprint));
    }
    Ok((!missing.is_empty()).then_some(Refusal::UnprovenInStash(missing)))
}

/// Puts back an entry of the user's that has gone into the work, and refuses the work while it has
/// that entry's files.
pub(super) fn users_stash(workspace: &Workspace<'_>, changes: &Changes) -> Result<Option<Refusal>> {
    let (repo, seen) = (workspace.repo()?, workspace.context.turn.borrow().seen.clone());
    // In the checkout, the user may have popped it.
    if seen.stash.is_empty() || workspace.base.lane.is_none() {
        return Ok(None);
    }
    let (now, mut paths) = (repo.stash()?, Vec::new());
    for entry in &seen.stash {
        let is_gone = now.iter().all(|other| other.commit != *entry);
        if !is_gone && !seen.popped.contains(entry) {
            continue;
        }
        let before = paths.len();
        // Git may have dropped an entry that the user did away with.
        for (path, commit) in repo.stashed_files(entry).unwrap_or_default() {
            if changes.work.contains(&path)
                && repo.file_at(&commit, &path)?
                    == automator_fs::read_if_present(&workspace.root().join(&path))?
            {
                paths.push(path);
            }
        }
        if is_gone && paths.len() > before {
            repo.put_back_on_stash(entry)?;
            workspace.context.remember(|seen| seen.popped.push(entry.clone()));
        }
    }
    Ok((!paths.is_empty()).then_some(Refusal::UsersStash(paths)))
}
