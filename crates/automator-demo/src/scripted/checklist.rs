//! The scripted agent's part in a checklist.

use automator_orchestrator::Result;
use automator_truth::checklists::{BoxState, Checklist};

use super::Player;

impl Player {
    pub(super) fn tick_group(&self) -> Result<()> {
        self.implement()?;
        let list = Checklist::read(self.root(), self.file()?)?;
        let ticked = list.with_boxes(&self.call.item, |task| {
            task.is_left().then_some((BoxState::Ticked, task.label.len()))
        });
        Ok(automator_fs::write_atomic(&self.root().join(&list.path), &ticked.encode())?)
    }
}
