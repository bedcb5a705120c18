//! Reads and adds to the sections of a document's body.

use std::ops::Range;

use automator_text::{Line, lines};

use crate::StateDocument;
use crate::outline::{Outline, Section};

impl StateDocument {
    pub(crate) fn outline_body(&mut self) {
        let loose_keys = (!self.has_delimiters).then(|| self.yaml.clone());
        self.outline = Outline::of(self.as_str(), loose_keys, self.pasted_instructions());
    }

    pub(crate) fn section(&self, section: Section) -> Option<Range<usize>> {
        self.outline.sections.get(&section).cloned()
    }

    /// The lines of a range that are neither fenced nor commented out.
    pub(crate) fn visible_lines(&self, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
        self.lines_in(range).filter(|line| !self.outline.hides(line.start))
    }

    pub(crate) fn lines_in(&self, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
        let base = range.start;
        lines(&self.as_str()[range]).map(move |mut line| {
            (line.start, line.next) = (base + line.start, base + line.next);
            line
        })
    }

    /// A section's range, after adding it if it is missing.
    pub(crate) fn ensure_section(&mut self, section: Section) -> Range<usize> {
        if let Some(range) = self.section(section) {
            return range;
        }
        let later = self.outline.sections.range(section..).next().map(|(_, range)| range.start);
        let at = later.unwrap_or_else(|| self.end_of_visible_text());
        self.insert_lines(at, &format!("\n## {}\n\n", section.title()));
        self.outline_body();
        let end = self.as_str().len();
        self.section(section).unwrap_or(end..end)
    }

    /// Before a fence or comment that reaches the end, as that may never close.
    fn end_of_visible_text(&self) -> usize {
        let end = self.as_str().len();
        let last =
            self.outline.hidden.last().filter(|last| self.as_str()[last.end..].trim().is_empty());
        match last {
            Some(last) if last.start > self.yaml.end => last.start,
            Some(_) => self.lines_in(self.yaml.end..end).next().map_or(end, |line| line.next),
            None => end,
        }
    }

    /// Adds whole lines after a section's last content, before the rule that closes it.
    pub(crate) fn append(&mut self, section: Section, new_lines: &str) {
        let range = self.ensure_section(section);
        let end = range.end.min(self.end_of_visible_text()).max(range.start);
        let content = self.as_str()[range.start..end].trim_end();
        let unruled = content.strip_suffix("\n---").map_or(content, str::trim_end);
        let at =
            self.lines_in(range.start + unruled.len()..end).next().map_or(end, |line| line.next);
        let last = unruled.rsplit('\n').next().unwrap_or_default();
        let goes_on =
            new_lines.starts_with("- ") && (last.starts_with("- ") || last.starts_with("  >"));
        self.insert_lines(at, &format!("{}{new_lines}", if goes_on { "" } else { "\n" }));
    }

    /// Inserts whole lines at the start of a line, or at the end of a text without a line end.
    pub(crate) fn insert_lines(&mut self, at: usize, new_lines: &str) {
        let is_mid_line = at > 0 && !self.as_str()[..at].ends_with('\n');
        self.splice(at..at, &format!("{}{new_lines}", if is_mid_line { "\n" } else { "" }));
    }
}
