//! A lock file that conflicts is made again from the landed one and the manifests. That undoes an
//! update which the item made within a manifest's range, as for a security fix.

use std::collections::BTreeSet;

use automator_git::CommitId;
use automator_toolchain::pinned_versions;
use camino::Utf8Path;

use super::Refusal;
use crate::Result;
use crate::tree::{Workspace, text};
use crate::words::listed;
use crate::workflow::Tree;

/// Notes what `work` has pinned in this lock file since `base`.
pub(crate) fn remember_versions(
    workspace: &Workspace<'_>,
    path: &Utf8Path,
    (base, work): (&CommitId, &CommitId),
) -> Result<()> {
    let pinned_at = |commit| -> Result<BTreeSet<String>> {
        Ok(pinned_versions(&text(&workspace.repo()?.file_at(commit, path)?.unwrap_or_default())))
    };
    let chosen = &pinned_at(work)? - &pinned_at(base)?;
    workspace.context.remember(|seen| {
        seen.chosen_versions.insert(path.to_owned(), chosen);
        seen.is_told_of_versions = false;
    });
    Ok(())
}

/// Only an agent can tell whether the work needs them, so one fix is asked to.
pub(super) fn lost_versions(workspace: &Workspace<'_>) -> Result<Option<Refusal>> {
    if workspace.context.turn.borrow().seen.is_told_of_versions {
        return Ok(None);
    }
    let lost = noticed(workspace)?;
    Ok((!lost.is_empty()).then_some(Refusal::LostVersions(lost)))
}

pub(super) fn noticed(workspace: &Workspace<'_>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (path, chosen) in &workspace.context.turn.borrow().seen.chosen_versions {
        let now = automator_fs::read_if_present(&workspace.root().join(path))?.unwrap_or_default();
        let lost = Vec::from_iter(chosen - &pinned_versions(&text(&now)));
        if !lost.is_empty() {
            lines.push(format!(
                "{path} was made again after a conflict, and lacks what this work had pinned: {}",
                listed(&lost)
            ));
        }
    }
    Ok(lines)
}
