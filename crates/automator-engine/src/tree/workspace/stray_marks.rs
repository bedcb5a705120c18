//! The marks that an agent in a lane may have written into the user's checkout, by their whole paths.

use automator_toolchain::was_written_since;
use camino::Utf8PathBuf;

use super::Workspace;
use crate::Result;
use crate::tree::file_time::system_time;

/// See [`Tree::marked_in_checkout`](crate::workflow::Tree::marked_in_checkout).
pub(super) fn in_checkout(workspace: &Workspace<'_>) -> Result<Vec<Utf8PathBuf>> {
    let (Some(_), Some((attempt, _))) = (&workspace.base.lane, workspace.context.state.running())
    else {
        return Ok(Vec::new());
    };
    let since = system_time(attempt.since);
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
