//! Whether what was proven, or had landed, is still there.

use std::collections::BTreeSet;

use automator_git::{Changes, CommitId};
use camino::Utf8PathBuf;

use super::stash::stashed;
use super::{Refusal, cut_work};
use crate::Result;
use crate::tree::Workspace;
use crate::tree::text;
use crate::words::{listed, shown};
use crate::workflow::{Footprint, Tree};

/// Notes the work that a step has just been proven with, and the checkpoint that holds it.
pub(crate) fn remember_proven(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
    checkpoint: &CommitId,
) -> Result<()> {
    let (repo, mut work) = (workspace.repo()?, changes.work.clone());
    // A file that the agent's commits changed counts as changed even once it is back at the base.
    if let Some(base) =
        workspace.base.git.head.as_ref().filter(|base| changes.head.as_ref() != Some(base))
    {
        let differing = repo.changed_between(base, checkpoint)?;
        work.retain(|path| differing.contains(path));
    }
    workspace.context.remember(|seen| {
        for path in work.iter().filter(|path| workspace.is_work(path, footprint)) {
            let print = repo.fingerprint(path);
            if seen.proven.get(path).is_none_or(|(known, _)| *known != print) {
                seen.proven.insert(path.clone(), (print, checkpoint.clone()));
            }
        }
    });
    Ok(())
}

/// The files that a proven step changed and that are back at the base, each with its checkpoint.
fn undone(workspace: &Workspace<'_>, changes: &Changes) -> Result<Vec<(Utf8PathBuf, CommitId)>> {
    let (repo, turn) = (workspace.repo()?, workspace.context.turn.borrow());
    let work: BTreeSet<_> = changes.work.iter().collect();
    let proven = turn.seen.proven.iter().filter(|(path, _)| !work.contains(path));
    let undone = proven.filter(|(path, (print, _))| repo.fingerprint(path) != *print);
    Ok(undone.map(|(path, (_, checkpoint))| (path.clone(), checkpoint.clone())).collect())
}

/// Taking a change back may be a judgement. Leaving it in the stash is an oversight.
pub(super) fn forgotten_stash(
    workspace: &Workspace<'_>,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    let mut undone = undone(workspace, changes)?;
    if !undone.is_empty() {
        let stashed = stashed(workspace, changes)?;
        undone.retain(|(path, _)| stashed.contains_key(path));
    }
    Ok((!undone.is_empty()).then_some(Refusal::Stashed(undone)))
}

pub(super) fn noticed(workspace: &Workspace<'_>, changes: &Changes) -> Result<Vec<String>> {
    let (undone, mut lines) = (undone(workspace, changes)?, Vec::new());
    lines.extend(shown(undone.iter().map(|(path, checkpoint)| {
        format!(
            "{path}: a later step undid its change, which the checkpoint {} has",
            checkpoint.short()
        )
    })));
    let named: Vec<_> = undone.iter().map(|(path, _)| path).collect();
    lines.extend(cut_work::noticed(workspace, &named));
    let stashed: Vec<_> = stashed(workspace, changes)?.into_keys().collect();
    if !stashed.is_empty() {
        lines.push(format!("changes to these were left in the git stash: {}", listed(&stashed)));
    }
    for (path, words) in &workspace.context.turn.borrow().seen.dropped {
        lines.push(format!(
            "{path}: settling a conflict dropped this of the work that had landed: {}",
            listed(words)
        ));
    }
    lines.extend(workspace.context.turn.borrow().seen.side_branches.iter().cloned());
    Ok(lines)
}

/// Compares each file that was in conflict with what the landed work had added to it. Words are
/// compared, since a true merge often joins two lines into one.
pub(crate) fn remember_dropped(workspace: &Workspace<'_>) -> Result<()> {
    let Some((old, tip)) = sides_of_conflict(workspace)? else { return Ok(()) };
    let repo = workspace.repo()?;
    let words = |bytes: Option<Vec<u8>>| -> BTreeSet<String> {
        let text = text(&bytes.unwrap_or_default());
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
    };
    for path in workspace.base.conflicts.iter().map(|conflict| &conflict.path) {
        let added = &words(repo.file_at(&tip, path)?) - &words(repo.file_at(&old, path)?);
        let kept = words(automator_fs::read_if_present(&workspace.root().join(path))?);
        let dropped: Vec<_> =
            (&added - &kept).into_iter().filter(|word| !word.is_empty()).collect();
        workspace.context.remember(|seen| {
            seen.dropped.insert(path.clone(), dropped);
            seen.dropped.retain(|_, words| !words.is_empty());
        });
    }
    Ok(())
}

/// What the commits on the other side of the conflict in these files say.
pub(super) fn landed_against(
    workspace: &Workspace<'_>,
    paths: &[Utf8PathBuf],
) -> Result<Vec<String>> {
    Ok(match sides_of_conflict(workspace)? {
        Some((old, tip)) => workspace.repo()?.messages_touching(&old, &tip, paths)?,
        None => Vec::new(),
    })
}

/// The commit on which the work was made, and the one that it conflicts with.
fn sides_of_conflict(workspace: &Workspace<'_>) -> Result<Option<(CommitId, CommitId)>> {
    let base = &workspace.base;
    let Some(name) = base.unmerged.as_ref().filter(|_| !base.conflicts.is_empty()) else {
        return Ok(None);
    };
    let old = workspace.repo()?.saved(name)?.and_then(|saved| saved.base().cloned());
    Ok(old.zip(base.git.head.clone()))
}
