//! A run looks at its board a dozen times for each story, and it seldom changes in between.

use std::sync::{Arc, Mutex, PoisonError};

use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

use super::{Board, disk};

/// Reads one board afresh each time, and parses it only when its text has changed.
#[derive(Debug, Default)]
pub struct BoardCache(Mutex<Option<(Text, Arc<Board>)>>);

impl BoardCache {
    /// Like [`Board::read`].
    pub fn read(&self, root: &Utf8Path, path: &Utf8Path) -> Result<Arc<Board>, Diagnostic> {
        self.parse(path, disk::read(root, path)?)
    }

    /// Like [`Board::parse`].
    pub fn parse(&self, path: &Utf8Path, text: Text) -> Result<Arc<Board>, Diagnostic> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, board)) = last.as_ref().filter(|(known, _)| *known == text) {
            return Ok(Arc::clone(board));
        }
        let board = Arc::new(Board::parse_saved(path, &text)?);
        *last = Some((text, Arc::clone(&board)));
        Ok(board)
    }
}
