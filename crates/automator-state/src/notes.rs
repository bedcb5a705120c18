//! Pending Decisions and Learnings, where our entries stand among what people write.

use std::ops::Range;

use automator_text::markdown::{escape_cell, unescape_cell};

use crate::outline::Section;
use crate::{LogEntry, StateDocument};

const OPENING: &str = "- **Needs a decision: ";
const CLOSING: &str = "**";
const QUOTE: &str = "  >";

/// A question that waits for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// The story or task.
    pub item: String,
    /// The reason, the evidence and what to do, on any number of lines.
    pub text: String,
}

impl Decision {
    /// A question about an item.
    pub fn new(item: impl Into<String>, text: impl Into<String>) -> Self {
        Self { item: item.into(), text: text.into() }
    }

    fn written(&self) -> String {
        format!("{OPENING}{}{CLOSING}\n{}", escape_cell(&self.item), quoted(QUOTE, &self.text))
    }
}

/// Each line goes behind a quote mark, where it cannot be a heading, a row or a key.
pub(crate) fn quoted(mark: &str, text: &str) -> String {
    let line = |line: &str| match line {
        "" => format!("{mark}\n"),
        _ => format!("{mark} {}\n", escape_cell(line)),
    };
    text.split('\n').map(line).collect()
}

impl StateDocument {
    /// Our entries under Pending Decisions.
    pub fn pending_decisions(&self) -> Vec<Decision> {
        self.placed_decisions().into_iter().map(|(_, decision)| decision).collect()
    }

    /// Replaces our entries under Pending Decisions. Every other line there stays.
    pub fn set_pending_decisions(&mut self, decisions: &[Decision]) {
        let placed = self.placed_decisions();
        if placed.iter().map(|(_, decision)| decision).eq(decisions) {
            return;
        }
        let written: String = decisions.iter().map(Decision::written).collect();
        let mut places = placed.into_iter().map(|(range, _)| range);
        let Some(mut first) = places.next() else {
            return self.append(Section::Decisions, &written);
        };
        places.rev().for_each(|range| self.splice(range, ""));
        // The blank line that came with the first entry goes with the last.
        let before = &self.as_str()[..first.start];
        let blank = ["\n\n", "\n\r\n"].into_iter().find(|blank| before.ends_with(blank));
        let after = self.lines_in(first.end..self.as_str().len()).next();
        if written.is_empty() && after.is_none_or(|line| line.text.is_empty()) {
            first.start -= blank.map_or(0, |blank| blank.len() - 1);
        }
        self.splice(first, &written);
    }

    fn placed_decisions(&self) -> Vec<(Range<usize>, Decision)> {
        let Some(section) = self.section(Section::Decisions) else { return Vec::new() };
        let placed = self.visible_lines(section.clone()).filter_map(|line| {
            let item = line.text.trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
            let following = self.lines_in(line.next..section.end);
            let quote: Vec<_> = following.take_while(|line| line.text.starts_with(QUOTE)).collect();
            let texts = quote.iter().map(|line| &line.text[QUOTE.len()..]);
            let texts = texts.map(|text| unescape_cell(text.strip_prefix(' ').unwrap_or(text)));
            let decision = Decision::new(unescape_cell(item), texts.collect::<Vec<_>>().join("\n"));
            Some((line.start..quote.last().unwrap_or(&line).next, decision))
        });
        placed.collect()
    }

    /// Adds one item under Learnings, unless it is already there.
    pub fn add_learning(&mut self, text: &str) {
        let escaped = escape_cell(text.trim());
        // Without a word before it, it could open a fence or pass for a log entry.
        let is_plain = escaped.starts_with(char::is_alphanumeric)
            && LogEntry::parse(&format!("- {escaped}")).is_none()
            && !escaped.contains("```")
            && !escaped.contains("~~~");
        let item = format!("- {}{escaped}", if is_plain { "" } else { "Note: " });
        let section = self.ensure_section(Section::Learnings);
        if self.visible_lines(section).all(|line| line.text.trim_end() != item.trim_end()) {
            self.append(Section::Learnings, &format!("{item}\n"));
        }
    }
}
