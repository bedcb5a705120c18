//! Opens an item that is done, and that a person wants changed.

use crate::Result;
use crate::tree::{Base, Workspace};
use crate::workflow::{Mark, Opening, Tree};

/// How the item begins. One that is to be changed is first marked so in its own tree, and nowhere
/// else: until the change lands, the project rightly calls it done.
pub(super) fn opening(workspace: &mut Workspace<'_>, earlier: Option<&Base>) -> Result<Opening> {
    let (context, engine) = (workspace.context, workspace.engine());
    if let Some(note) = &context.record.redo {
        let saved_ref = context.state.retry.as_ref().and_then(|retry| retry.saved_ref.as_ref());
        if let Some((name, earlier)) = saved_ref.zip(earlier)
            && workspace.repo()?.saved(name)?.is_some()
        {
            // The saved work has the marks, and new ones would be in its way.
            let notes = earlier.notes.clone();
            return Ok(Opening::Work { steps: Vec::new(), notes, pause_after: None });
        }
        if workspace.base.lane.is_none() {
            // After a kill, a new baseline would take the marks for the user's changes.
            workspace.save_base()?;
        }
        workspace.mark(Mark::Redo(&engine.gate.secrets.redact(note)))?;
    }
    Ok(engine.workflow.open(workspace.root(), &context.state.item)?)
}
