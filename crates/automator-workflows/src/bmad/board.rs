//! Keeps the board honest around an attempt: an agent may move its own row and no other story's.

use std::sync::Arc;

use automator_truth::bmad::{Board, Row, Status};
use camino::Utf8Path;

use super::Sprint;
use crate::file_copy::decode;
use crate::{End, Result};

impl Sprint {
    pub(super) fn board(&self, root: &Utf8Path) -> Result<Arc<Board>> {
        Ok(self.boards.read(root, &self.project.board_file)?)
    }

    /// Sets a row, unless it says so already.
    pub(super) fn set_row(&self, root: &Utf8Path, row: &Row, word: &str) -> Result<()> {
        if row.written != word {
            Board::set_status(root, &self.project.board_file, &row.key, word)?;
        }
        Ok(())
    }

    /// Undoes what an attempt had no business doing. `copy` is the board from before it.
    pub(super) fn guard_board(
        &self,
        root: &Utf8Path,
        own: &str,
        copy: &[u8],
        end: &End<'_>,
    ) -> Result<()> {
        let file = &self.project.board_file;
        let before = self.boards.parse(file, decode(file, copy)?)?;
        let Some(after) =
            self.board(root).ok().filter(|after| !self.is_wrecked(&before, after, own))
        else {
            let kept = end.folder.join("damaged-sprint-status.yaml");
            if let Some(damaged) = automator_fs::read_if_present(&root.join(file))? {
                automator_fs::write_private(&kept, &damaged)?;
            }
            automator_fs::write_atomic(&root.join(file), copy)?;
            end.remark(format!("{file} was damaged during the step, so its last good copy is back; the damaged text is in {kept}"));
            return Ok(());
        };

        for row in after.stories().iter().filter(|row| row.key != own) {
            let Some(was) = before.story(&row.key) else { continue };
            let (key, old, new) = (&row.key, &was.written, &row.written);
            if claims_work(was, row) {
                self.set_row(root, row, old)?;
                end.remark(format!(
                    "{key} went to `{new}` with nothing to show for it, and is back at `{old}`"
                ));
            } else if self.keys.contains(key)
                && was.status.is_runnable()
                && !row.status.has_reached(Status::Backlog)
            {
                // It may be a person's wish, and undoing that would spend their money against it.
                end.remark(format!(
                    "{key} went from `{old}` to `{new}` during this step, so it will not run; \
                     if that was the agent's doing, put its status back"
                ));
            }
        }
        Ok(())
    }

    fn is_wrecked(&self, before: &Board, after: &Board, own: &str) -> bool {
        let lost = |row: &&Row| after.story(&row.key).is_none();
        let is_ours = |row: &Row| row.key == own || self.keys.contains(&row.key);
        let begun = || {
            before
                .stories()
                .iter()
                .filter(|row| row.key != own && row.status.has_reached(Status::ReadyForDev))
        };
        let reset = begun()
            .filter(|row| after.story(&row.key).is_none_or(|now| now.status == Status::Backlog))
            .count();
        // One story sent back is a person's choice. Several is a reset, and so is one with the agent's own.
        let has_own_reset = after.story(own).is_some_and(|row| row.status == Status::Backlog);
        before.stories().iter().filter(lost).any(is_ours)
            || reset > 1
            || (reset == 1 && has_own_reset)
    }
}

fn claims_work(was: &Row, now: &Row) -> bool {
    match now.status {
        Status::Done => was.status != Status::Done,
        Status::InProgress | Status::Review => {
            was.status.is_runnable() && !was.status.has_reached(now.status)
        }
        _ => false,
    }
}
