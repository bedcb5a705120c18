//! Edits of the header and the steps. Making one twice is the same as making it once.

use std::ops::Range;

use automator_text::{Diagnostic, Text, check_readable, one_line};

use super::generate::step_section;
use super::{Field, StatusFile, Step, StepState, read_steps, without_labels};
use crate::boxes::reworded_line;
use crate::tasks::PromptStep;
use crate::tasks::outline::{labelled, leading_digits};

impl StatusFile {
    /// Sets a header field, and adds it if it is missing.
    pub fn set_field(&mut self, field: Field, value: &str) {
        let value = without_labels(&one_line(value)).replace("<!--", "\\<!--");
        match self.find_field(field) {
            Some(found) => self.replace_value(found.range, &value),
            None => {
                self.insert_lines(self.after_fields(), &format!("**{}:** {value}\n", field.label()))
            }
        }
    }

    /// Raises a counter to `number`. It never goes down, and a remark after it stays.
    pub fn raise(&mut self, field: Field, number: u32) {
        if self.number(field) >= number {
            return;
        }
        let digits = self.find_field(field).map(|found| {
            let start = found.range.start;
            start..start + leading_digits(&self.text.as_str()[found.range]).len()
        });
        match digits.filter(|digits| !digits.is_empty()) {
            Some(digits) => self.replace(digits, &number.to_string()),
            None => self.set_field(field, &number.to_string()),
        }
    }

    /// Sets a step's status line. One that already means `state` keeps its words.
    pub fn set_state(&mut self, number: u32, state: StepState) -> Result<(), Diagnostic> {
        let step = self.existing(number)?;
        match step.status_range.clone() {
            _ if step.state == state => {}
            Some(range) => self.replace_value(range, state.written()),
            None => {
                self.insert_lines(step.heading.end, &format!("**Status:** {}\n", state.written()))
            }
        }
        as_meant(self.existing(number)?.state == state)
    }

    /// Adds an open box after a step's last one, unless a box has this text already.
    pub fn add_box(&mut self, number: u32, label: &str) -> Result<(), Diagnostic> {
        let label = without_labels(&one_line(label)).replace("<!--", "\\<!--");
        let step = self.existing(number)?;
        if step.boxes.iter().all(|tick| tick.label != label) {
            self.insert_lines(self.after_boxes(step), &format!("- [ ] {label}\n"));
        }
        as_meant(self.existing(number)?.boxes.iter().any(|tick| tick.label == label))
    }

    /// Keeps the old label of a box that may have been reworded or dropped, below a step's boxes.
    pub fn note_reworded(&mut self, number: u32, label: &str) -> Result<(), Diagnostic> {
        let label = without_labels(&one_line(label)).replace("<!--", "\\<!--");
        if !self.reworded().contains(&label) {
            self.insert_lines(self.after_boxes(self.existing(number)?), &reworded_line(&label));
        }
        Ok(())
    }

    /// Refuses `bytes` unless they read as this file, with every step and box of `before`.
    pub(in crate::tasks) fn check_saved(
        &self,
        bytes: &[u8],
        before: Option<&Self>,
    ) -> Result<(), Diagnostic> {
        let saved = Self::parse(Text::decode(bytes));
        check_readable(&saved.text)?;
        saved.damage().map_or(Ok(()), Err)?;
        let is_kept = |old: &Step| {
            let mut same = saved.steps.iter().filter(|step| step.number == old.number);
            same.any(|step| {
                let mut labels = step.labels();
                old.labels().all(|label| labels.any(|kept| kept == label))
            })
        };
        as_meant(saved.steps == self.steps && before.is_none_or(|it| it.steps.iter().all(is_kept)))
    }

    fn after_boxes(&self, step: &Step) -> usize {
        let last = step.boxes.last().map(|tick| &tick.mark).or(step.status_range.as_ref());
        last.map_or(step.heading.end, |last| self.after_item(last.start))
    }

    /// Adds a step of the prompt in its place, unless it is there.
    pub fn add_step(&mut self, step: &PromptStep) {
        if self.step(step.number).is_some() {
            return;
        }
        let outline = self.outline();
        let later = outline.steps.iter().find(|other| other.number > step.number);
        let first_section = outline.headings.iter().find(|heading| heading.level == 2);
        let offset = later
            .map(|later| later.heading.start)
            .or(outline.steps.last().map(|last| last.body.end))
            .or(first_section.map(|heading| heading.range.start))
            .unwrap_or(outline.text.len());
        self.insert_block(offset, &format!("{}\n---\n\n", step_section(step)));
    }

    fn existing(&self, number: u32) -> Result<&Step, Diagnostic> {
        self.step(number).ok_or_else(|| {
            Diagnostic::new(format!("there is no step {number}"))
                .with_hint(format!("add a section headed `### Step {number}: Title`"))
        })
    }

    /// Where a new field goes: after the last known one, else after the title.
    fn after_fields(&self) -> usize {
        let outline = self.outline();
        let fields = [Field::CurrentStep, Field::Status, Field::LastUpdated, Field::Iteration];
        let mut lines = outline.document.lines_in(self.header()).iter();
        let last = lines.rfind(|line| fields.iter().any(|it| labelled(line, it.label()).is_some()));
        let title = outline.headings.first().filter(|heading| heading.level == 1);
        last.map(|line| line.next).or(title.map(|title| title.range.end)).unwrap_or(0)
    }

    /// The offset after the line at `offset` and the indented lines that continue it.
    fn after_item(&self, offset: usize) -> usize {
        let mut lines = automator_text::lines(&self.text.as_str()[offset..]);
        let first = lines.next();
        let more = lines.take_while(|line| line.text.starts_with([' ', '\t']));
        offset + more.last().or(first).map_or(0, |line| line.next)
    }

    fn replace_value(&mut self, range: Range<usize>, value: &str) {
        let is_apart = self.text.as_str()[..range.start].ends_with([' ', '\t']);
        let before = if is_apart { "" } else { " " };
        let after = if self.text.as_str()[range.end..].starts_with('*') { " " } else { "" };
        self.replace(range, &format!("{before}{value}{after}"));
    }

    /// Inserts whole lines. A file without a final line end stays without one.
    pub(super) fn insert_lines(&mut self, offset: usize, lines: &str) {
        if offset == 0 || self.text.as_str()[..offset].ends_with('\n') {
            self.replace(offset..offset, lines);
        } else {
            self.replace(offset..offset, &format!("\n{}", lines.trim_end_matches('\n')));
        }
    }

    /// Inserts whole lines with a blank one before them.
    pub(super) fn insert_block(&mut self, offset: usize, lines: &str) {
        let before = self.text.as_str()[..offset].lines().next_back();
        let gap = if before.is_none_or(|line| line.trim().is_empty()) { "" } else { "\n" };
        self.insert_lines(offset, &format!("{gap}{lines}"));
    }

    /// Makes several edits whose ranges all count in the present text.
    pub(super) fn replace_all(&mut self, mut edits: Vec<(Range<usize>, &str)>) {
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        for (range, with) in edits {
            self.text.replace(range, with);
        }
        self.steps = read_steps(self.text.as_str());
    }

    pub(super) fn replace(&mut self, range: Range<usize>, with: &str) {
        self.replace_all(vec![(range, with)]);
    }
}

fn as_meant(has_taken: bool) -> Result<(), Diagnostic> {
    if has_taken {
        return Ok(());
    }
    Err(Diagnostic::new("an edit would not read back as meant")
        .with_hint("close any open code fence or comment, or make the change by hand"))
}

pub(super) fn mark(checked: bool) -> &'static str {
    if checked { "[x]" } else { "[ ]" }
}
