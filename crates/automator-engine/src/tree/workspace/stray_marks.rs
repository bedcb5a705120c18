//! The marks that an agent in a lane may have written into the user's checkout, by their whole paths.

use std::time::SystemTime;

use automator_toolchain::was_written_since;
use camino::Utf8PathBuf;

use super::Workspace;
use crate::Result;

/// See [`Tree::marked_in_checkout`](crate::workflow::Tree::marked_in_checkout).
pub(super) fn in_checkout(workspace: &Workspace<'_>) -> Result<Vec<Utf8PathBuf>> {
    let (Some(_), Some((attempt, _))) = (&workspace.base.lane, workspace.context.state.running())
    else {
        return Ok(Vec::new());
    };
    let since = SystemTime::try_from(attempt.since).unwrap_or_else(|_| SystemTime::now());
    let (checkout, mut marks) = (workspace.engine().checkout()?, workspace.footprint()?.marks);
    marks.retain(|path| was_written_since(&checkout.root().join(path), since));
    if !marks.is_empty()
        && let Some(head) = checkout.head()?
    {
        let committed = checkout.paths_in(&head, &marks)?;
        marks.retain(|path| !committed.contains(path));
    }
    Ok(marks.iter().map(|path| checkout.root().join(path)).collect())
}
