//! An item's change as a commit that is on no branch, for other work to be laid on.

use automator_core::ItemId;
use automator_git::{Changes, CommitId};

use super::workspace::Workspace;
use crate::workflow::Footprint;
use crate::{Error, Result};

/// Its parent is the item's base. Shared files and caches stay out, so that no lane takes the item
/// for further than it has landed.
pub(crate) fn draft_of_work(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<CommitId> {
    let base = workspace.base.git.head.as_ref().ok_or(Error::NoCommit)?;
    let mut paths = changes.work.clone();
    paths.retain(|path| !workspace.is_shared_or_cache(path, footprint));
    let subject = draft_subject(&workspace.context.state.item.id);
    Ok(workspace.repo()?.draft(base, &paths, &subject)?)
}

pub(crate) fn draft_subject(item: &ItemId) -> String {
    format!("The work of {item} so far (never merged)")
}
