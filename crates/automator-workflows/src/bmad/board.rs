//! Keeps the board honest around an attempt: an agent may move its own row and no other story's.

use automator_text::Text;
use automator_truth::bmad::{Board, Row, Status, StoryFile};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::Sprint;
use crate::{End, Result};

/// The board's exact bytes before an attempt.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum BoardCopy {
    Utf8(String),
    Other(Vec<u8>),
}

impl BoardCopy {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Utf8(text) => text.as_bytes(),
            Self::Other(bytes) => bytes,
        }
    }
}

impl Sprint {
    pub(super) fn board(&self, root: &Utf8Path) -> Result<Board> {
        Ok(Board::read(root, &self.project.board_file)?)
    }

    /// Sets a row, unless it says so already.
    pub(super) fn set_row(&self, root: &Utf8Path, row: &Row, word: &str) -> Result<()> {
        if row.written != word {
            Board::set_status(root, &self.project.board_file, &row.key, word)?;
        }
        Ok(())
    }

    pub(super) fn copy_board(&self, root: &Utf8Path) -> Result<BoardCopy> {
        let bytes = automator_fs::read(&root.join(&self.project.board_file))?;
        Ok(String::from_utf8(bytes)
            .map_or_else(|error| BoardCopy::Other(error.into_bytes()), BoardCopy::Utf8))
    }

    /// Undoes what an attempt had no business doing, and returns the board as it then is.
    pub(super) fn guard_board(
        &self,
        root: &Utf8Path,
        own: &str,
        copy: &BoardCopy,
        end: &End<'_>,
    ) -> Result<Board> {
        let file = &self.project.board_file;
        let before = Board::parse(file, Text::decode(copy.bytes()).as_str())?;
        let Some(after) =
            self.board(root).ok().filter(|after| !self.is_wrecked(&before, after, own))
        else {
            let kept = end.folder.join("damaged-sprint-status.yaml");
            if let Some(damaged) = automator_fs::read_if_present(&root.join(file))? {
                automator_fs::write_private(&kept, &damaged)?;
            }
            automator_fs::write_atomic(&root.join(file), copy.bytes())?;
            end.remark(format!("{file} was damaged during the step, so its last good copy is back; the damaged text is in {kept}"));
            return Ok(before);
        };
        let mut has_changed = false;
        for row in after.stories().iter().filter(|row| row.key != own) {
            let Some(was) = before.story(&row.key) else { continue };
            if let Some(objection) = self.objection(root, was, row)? {
                self.set_row(root, row, &was.written)?;
                end.remark(objection);
                has_changed = true;
            }
        }
        if has_changed { self.board(root) } else { Ok(after) }
    }

    /// What to tell the user, if another story's row may not go from `was` to `now`.
    fn objection(&self, root: &Utf8Path, was: &Row, now: &Row) -> Result<Option<String>> {
        let (key, old, new) = (&now.key, &was.written, &now.written);
        let claims_work = match now.status {
            Status::Done => was.status != Status::Done,
            Status::InProgress | Status::Review => {
                was.status.is_runnable() && !was.status.has_reached(now.status)
            }
            _ => false,
        };
        // Nothing tells a person's edit from the agent's, and only a person may take work away.
        let leaves_the_run = self.keys.contains(key)
            && was.status.is_runnable()
            && !now.status.has_reached(Status::Backlog);
        Ok(if leaves_the_run {
            Some(format!(
                "{key} went to `{new}` during another story's step, and is back at `{old}`; \
                 `edit --range` takes a story out of the run"
            ))
        } else if claims_work && !self.is_borne_out(root, now)? {
            Some(format!(
                "{key} went to `{new}` with nothing to show for it, and is back at `{old}`"
            ))
        } else {
            None
        })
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

    /// A person who takes a story to review or beyond by hand has its file to show for it.
    fn is_borne_out(&self, root: &Utf8Path, row: &Row) -> Result<bool> {
        let files = self.project.search.story_files(root, &row.key)?;
        let file = files.first().and_then(|path| StoryFile::read(root, path).ok());
        let agrees = |file: StoryFile| {
            file.status.has_reached(row.status) && file.unfinished().next().is_none()
        };
        Ok(row.status.has_reached(Status::Review) && file.is_some_and(agrees))
    }
}
