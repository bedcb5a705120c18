//! A copy of the board as it last was when it could be read, to offer once it cannot.

use automator_runs::RunFolder;

use crate::error::{Error, Result};
use crate::plan::context::Context;

const GOOD_BOARD: &str = "last-good-sprint-status.yaml";

impl Context {
    /// Copies the board, which has just been read without fault.
    pub fn keep_good_board(&self) -> Result<()> {
        let Some(board) = &self.loaded.board else { return Ok(()) };
        let bytes = automator_fs::read(&self.project.root().join(board))?;
        Ok(automator_fs::write_transient(&self.folder.path().join(GOOD_BOARD), &bytes)?)
    }
}

/// Words to add to an error about the board.
pub(crate) fn offer_good_board(folder: &RunFolder, error: &Error) -> String {
    let copy = folder.path().join(GOOD_BOARD);
    let is_about_the_board = error
        .diagnostic()
        .path()
        .and_then(|path| path.file_name())
        .is_some_and(|name| name.starts_with("sprint-status"));
    // The copy is not synced, so a power cut may have emptied it.
    if is_about_the_board && copy.metadata().is_ok_and(|file| file.len() > 0) {
        format!("; its last good copy is {copy}")
    } else {
        String::new()
    }
}
