//! Notices when fixes throw out the work that they were to mend. The checks may well pass without it.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::Step;
use automator_git::Changes;
use camino::Utf8PathBuf;

use super::edits::{Edit, edits};
use super::substance::is_substance;
use crate::progress::Cuts;
use crate::tree::Workspace;
use crate::words::shown;
use crate::{Result, steps};

/// A smaller loss, in bytes, is a line or so: what any fix may have to take out.
const LEAST_LOSS: usize = 40;

/// The item's cuts, with the sizes that the coming fix is held against. Fixes in a row share those
/// of the first, so that they cannot take the work apart piece by piece.
pub(crate) fn before_fix(workspace: &Workspace<'_>, changes: &Changes) -> Result<Cuts> {
    let mut cuts = workspace.context.turn.borrow().seen.cuts.clone();
    // Landed work may hold lines that were the item's, so sizes on another base do not compare.
    if cuts.sizes.is_empty() || cuts.base != workspace.base.git.head {
        (cuts.base, cuts.sizes) = (workspace.base.git.head.clone(), sizes(workspace, changes)?);
    }
    Ok(cuts)
}

/// Notes the files that have under a third of their size left, unless the rest has only moved.
/// Says whether any is cut that no review has seen so.
pub(crate) fn after_fix(workspace: &Workspace<'_>) -> Result<bool> {
    let mut cuts = workspace.context.turn.borrow().seen.cuts.clone();
    let now = sizes(workspace, &workspace.changes()?)?;
    let lost_in_all = cuts.sizes.values().sum::<usize>().saturating_sub(now.values().sum());
    for (path, &was) in &cuts.sizes {
        let left = now.get(path).copied().unwrap_or(0);
        let lost = was.saturating_sub(left);
        if left * 3 < was && lost >= LEAST_LOSS && lost_in_all * 2 > lost {
            cuts.files.insert(path.clone());
        } else {
            cuts.files.remove(path);
        }
    }
    // With no work left the gate sets the item aside, and an audit would be bought for nothing.
    let needs_review = !now.is_empty() && !cuts.files.is_subset(&cuts.reviewed);
    workspace.context.remember(|seen| seen.cuts = cuts);
    Ok(needs_review)
}

/// Call it when any other step is proven.
pub(crate) fn after_step(workspace: &Workspace<'_>, step: &Step) {
    workspace.context.remember(|seen| {
        if steps::is_review(step) {
            seen.cuts.reviewed.clone_from(&seen.cuts.files);
        }
        if steps::is_workflows(step) {
            (seen.cuts.base, seen.cuts.sizes) = (None, BTreeMap::new());
        }
    });
}

/// Leaves out the files that are `named` already.
pub(super) fn noticed(workspace: &Workspace<'_>, named: &[&Utf8PathBuf]) -> Vec<String> {
    let mut cut = workspace.context.turn.borrow().seen.cuts.files.clone();
    cut.retain(|path| !named.contains(&path));
    shown(cut.iter().map(|path| format!("{path}: a fix removed most of what the item had added")))
}

/// How many bytes of new lines the item has in each file.
fn sizes(workspace: &Workspace<'_>, changes: &Changes) -> Result<BTreeMap<Utf8PathBuf, usize>> {
    let (footprint, mut edits) = (workspace.footprint()?, edits(workspace, changes)?);
    // Git still lists a file that was staged and then put back as it was.
    edits.retain(|edit| {
        edit.before != edit.after && is_substance(workspace, &footprint, &edit.path)
    });
    Ok(edits.iter().map(|edit| (edit.path.clone(), added_bytes(edit))).collect())
}

fn added_bytes(edit: &Edit) -> usize {
    let old: BTreeSet<_> = lines(edit.before.as_deref()).collect();
    let is_marker =
        |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it));
    let new = lines(edit.after.as_deref()).filter(|line| !old.contains(line) && !is_marker(line));
    new.map(str::len).sum()
}

fn lines(text: Option<&str>) -> impl Iterator<Item = &str> {
    text.unwrap_or_default().lines().map(str::trim)
}
