//! Keeps the board honest around an attempt: an agent may move its own row and no other story's.

use std::sync::Arc;

use automator_truth::bmad::{Board, Row, Status};
use camino::Utf8Path;

use super::Sprint;
use super::sprint::Part;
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

    /// Sets an epic's row to `done`, unless it holds something else than one of BMAD's statuses.
    pub(super) fn close_epic(&self, root: &Utf8Path, row: &Row) -> Result<()> {
        if row.status.is_runnable() || row.written.is_empty() {
            self.set_row(root, row, "done")?;
        }
        Ok(())
    }

    /// Undoes what an attempt had no business doing. `copy` is the board from before it. In a
    /// lane every change is the agent's. Elsewhere one that a person could have meant stays.
    pub(super) fn guard_board(
        &self,
        root: &Utf8Path,
        part: Part<'_>,
        in_lane: bool,
        copy: &[u8],
        end: &End<'_>,
    ) -> Result<()> {
        let (own, own_retrospective) = match part {
            Part::Story(story) => (story.key.as_str(), ""),
            Part::Retrospective { epic } => ("", epic),
        };
        let file = &self.project.board_file;
        let before = self.boards.parse(file, decode(file, copy)?)?;
        let Some(after) =
            self.board(root).ok().filter(|after| !self.is_wrecked(&before, after, own))
        else {
            return self.restore_board(root, copy, "was damaged", end);
        };
        let lost = before.stories().iter().find(|row| after.story(&row.key).is_none());
        if let Some(row) = lost.filter(|_| in_lane) {
            return self.restore_board(root, copy, &format!("lost the row {}", row.key), end);
        }

        let stories = after.stories().iter().filter(|row| row.key != own);
        let stories = stories.filter_map(|row| Some((before.story(&row.key)?, row)));
        let epics = before.epics().iter().filter_map(|row| row.epic.as_deref());
        let retrospectives = epics
            .filter(|epic| in_lane && !epic.eq_ignore_ascii_case(own_retrospective))
            .filter_map(|epic| before.retrospective(epic).zip(after.retrospective(epic)));
        for (was, row) in stories.chain(retrospectives) {
            let (key, old, new) = (&row.key, &was.written, &row.written);
            if old == new {
                continue;
            }
            if in_lane || row.status == Status::Other || claims_work(was, row) {
                // The old status may be prose, which no edit of one row can write.
                if self.set_row(root, row, old).is_err() {
                    return self.restore_board(root, copy, &format!("got `{new}` for {key}"), end);
                }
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

    fn restore_board(&self, root: &Utf8Path, copy: &[u8], harm: &str, end: &End<'_>) -> Result<()> {
        let (file, kept) =
            (&self.project.board_file, end.folder.join("damaged-sprint-status.yaml"));
        if let Some(damaged) = automator_fs::read_if_present(&root.join(file))? {
            automator_fs::write_private(&kept, &damaged)?;
        }
        automator_fs::write_atomic(&root.join(file), copy)?;
        end.remark(format!(
            "{file} {harm} during the step, so its last good copy is back; the damaged text is in {kept}"
        ));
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
