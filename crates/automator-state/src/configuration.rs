//! The Configuration section, which shows some of the frontmatter to people. It is never read.

use std::ops::Range;

use automator_text::Line;
use automator_text::markdown::escape_cell;

use crate::notes::quoted;
use crate::outline::Section;
use crate::{StateDocument, key};

const INSTRUCTIONS: &str = "**Custom Instructions:**";
const OVERRIDES: &str = "**Overrides:**";

impl StateDocument {
    /// Makes the lines under Configuration agree with the frontmatter. Other lines there stay.
    pub fn refresh_configuration(&mut self) {
        self.show("**Epic:**", &self.epic().unwrap_or_default());
        self.show("**Story Range:**", &self.story_range().join(", "));
        self.show("**Created:**", &self.scalar(key::CREATED_AT).unwrap_or_default());
        self.ensure_label(OVERRIDES);
        self.show("- Skip Automate:", &self.skip_automate().unwrap_or(false).to_string());
        self.show("- Max Parallel:", &self.max_parallel().unwrap_or(1).to_string());
        self.show_instructions();
    }

    fn labelled(&self, label: &str) -> Option<Line<'_>> {
        let starts = |line: &Line| {
            line.text
                .trim_start()
                .get(..label.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(label))
        };
        self.visible_lines(self.section(Section::Configuration)?).find(starts)
    }

    fn ensure_label(&mut self, label: &str) {
        if self.labelled(label).is_none() {
            self.append(Section::Configuration, &format!("{label}\n"));
        }
    }

    fn show(&mut self, label: &str, value: &str) {
        self.ensure_label(label);
        let shown = format!("{label} {}", escape_cell(value));
        let stale = self.labelled(label).filter(|line| line.text.trim() != shown.trim_end());
        if let Some(range) = stale.map(|line| line.start..line.end()) {
            self.splice(range, shown.trim_end());
        }
    }

    fn show_instructions(&mut self) {
        self.ensure_label(INSTRUCTIONS);
        let Some(label) = self.labelled(INSTRUCTIONS) else { return };
        let instructions = self.custom_instructions();
        let shown =
            if instructions.is_empty() { String::new() } else { quoted(">", &instructions) };
        let following = self.lines_in(label.next..self.as_str().len());
        let quote = following.take_while(|line| line.text.starts_with('>')).last();
        let ours = label.next..quote.unwrap_or(label).next;
        let old = self.outline.pasted_instructions.clone().unwrap_or(ours);
        if self.as_str()[old.clone()].lines().ne(shown.lines()) {
            self.splice(old.clone(), "");
            self.insert_lines(old.start, &shown);
        }
    }

    /// The lines under the label, if they are the instructions as the old tool pasted them.
    pub(crate) fn pasted_instructions(&self) -> Option<Range<usize>> {
        let instructions = self.scalar(key::CUSTOM_INSTRUCTIONS)?;
        let mut body = self.lines_in(self.yaml.end..self.as_str().len());
        let start = body.find(|line| line.text.trim() == INSTRUCTIONS)?.next;
        let mut end = start;
        for wanted in instructions.trim_end().lines() {
            end = body.next().filter(|line| line.text.trim_end() == wanted.trim_end())?.next;
        }
        Some(start..end)
    }
}
