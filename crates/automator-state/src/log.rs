//! The Action Log. The old tool appended wherever the file ended, so the whole body is read.

use automator_text::markdown::{escape_cell, unescape_cell};
use jiff::Timestamp;

use crate::fields::parse_time;
use crate::outline::Section;
use crate::{StateDocument, timestamp};

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// When.
    pub time: Timestamp,
    /// What.
    pub text: String,
}

impl LogEntry {
    /// Reads `- **[time]** text`, `- [time] text`, `- time - text` and `[time] text`.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let marked = line.trim_start_matches([' ', '\t', '-', '*', '+', '[']);
        if marked.len() == line.trim_start().len()
            || !marked.starts_with(|c: char| c.is_ascii_digit())
        {
            return None;
        }
        let is_bracketed = line[..line.len() - marked.len()].ends_with('[');
        let ends_time =
            |next| if is_bracketed { next == ']' } else { matches!(next, ' ' | '\t' | '*') };
        let (time, rest) = marked.split_at(marked.find(ends_time).unwrap_or(marked.len()));
        let time = parse_time(time.trim_end_matches(':'))?;
        let rest = rest.trim_start_matches([']', '*', ':']).trim();
        let text =
            if is_bracketed { rest } else { rest.trim_start_matches(['-', '—', '–']).trim() };
        Some(Self { time, text: unescape_cell(text) })
    }
}

impl StateDocument {
    /// The entries from the whole body, the oldest first.
    pub fn log(&self) -> Vec<LogEntry> {
        let lines = self.visible_lines(self.yaml.end..self.as_str().len());
        let mut entries: Vec<_> = lines.filter_map(|line| LogEntry::parse(line.text)).collect();
        entries.sort_by_key(|entry| entry.time);
        entries
    }

    /// Adds an entry under Action Log. Any text stays on its one line.
    pub fn append_log(&mut self, time: Timestamp, text: &str) {
        self.append(Section::Log, &format!("- **[{}]** {}\n", timestamp(time), escape_cell(text)));
    }
}
