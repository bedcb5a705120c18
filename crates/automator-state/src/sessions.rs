//! The Session References table.

use jiff::Timestamp;

use crate::outline::Section;
use crate::table::Layout;
use crate::{StateDocument, timestamp};

pub(crate) const SESSIONS: Layout = Layout {
    section: Section::Sessions,
    titles: &["Session ID", "Story", "Step", "Status", "Started", "Completed"],
};

/// One session, with its cells as written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionRow {
    /// The session's name.
    pub id: String,
    /// The story that it works on.
    pub story: String,
    /// The step that it performs.
    pub step: String,
    /// `running`, or how it ended.
    pub status: String,
    /// When it started.
    pub started: String,
    /// When it ended, or `-`.
    pub completed: String,
}

impl StateDocument {
    /// The rows under Session References.
    pub fn sessions(&self) -> Vec<SessionRow> {
        let Some(grid) = self.grid(&SESSIONS) else { return Vec::new() };
        let row = |line| {
            let [id, story, step, status, started, completed] = grid.texts(line).try_into().ok()?;
            Some(SessionRow { id, story, step, status, started, completed })
        };
        grid.rows.iter().filter_map(row).collect()
    }

    /// Adds a `running` row, unless this session has one. `activeSessions` is set apart.
    pub fn add_session(&mut self, id: &str, story: &str, step: &str, started: Timestamp) {
        if self.grid(&SESSIONS).is_none_or(|grid| grid.find(id).is_none()) {
            self.add_table_row(&SESSIONS, &[id, story, step, "running", &timestamp(started), "-"]);
        }
    }

    /// Records how and when a session ended, if it has a row.
    pub fn finish_session(&mut self, id: &str, status: &str, ended: Timestamp) {
        if self.set_table_cell(&SESSIONS, id, "Status", status) {
            self.set_table_cell(&SESSIONS, id, "Completed", &timestamp(ended));
        }
    }
}
