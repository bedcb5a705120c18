//! Finds the parts of a `flow.md`.

use std::collections::BTreeSet;
use std::ops::Range;

use automator_text::markdown::{Checkbox, Document, Heading};
use automator_text::{Diagnostic, Line};

use super::{Part, Step, is_titled, placeholders};

pub(super) struct Outline<'a> {
    text: &'a str,
    pub(super) document: Document<'a>,
    pub(super) headings: Vec<Heading<'a>>,
}

pub(super) struct Field<'a> {
    pub(super) line: Line<'a>,
    pub(super) value: &'a str,
    pub(super) value_range: Range<usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let document = Document::parse(text);
        Self { text, headings: document.headings(), document }
    }

    pub(super) fn heading(&self, title: &str) -> Option<&Heading<'a>> {
        self.headings.iter().find(|heading| is_titled(heading, title))
    }

    pub(super) fn field(&self, part: Part) -> Option<Field<'a>> {
        self.fields(part).next()
    }

    /// Fields stand under Metadata, or before the steps.
    fn fields(&self, part: Part) -> impl Iterator<Item = Field<'a>> {
        let metadata = self.heading("Metadata").map_or(0, |heading| heading.section.end);
        let head = self.checklist().map_or(self.text.len(), |steps| steps.start).max(metadata);
        self.document.lines_in(0..head).iter().filter_map(move |line| field(*line, part.name()))
    }

    pub(super) fn repeated_field(&self) -> Option<Diagnostic> {
        Part::FIELDS.into_iter().find_map(|part| {
            let first = self.field(part)?;
            let other = self.fields(part).find(|other| other.value != first.value)?;
            let problem = Diagnostic::new(format!("the field {} is given twice", part.name()));
            Some(problem.at(self.text, other.line.start).with_hint("keep one of the lines"))
        })
    }

    pub(super) fn declared(&self) -> Vec<String> {
        let section = self.heading("Parameters").map_or(0..0, |heading| heading.section.clone());
        let lines = self.document.lines_in(section).iter().map(|line| line.text.trim_start());
        // A bullet declares its first placeholder; its description may mention others.
        let bullets = lines.filter(|line| line.starts_with(['-', '*', '+', '`', '{']));
        placeholders(bullets.filter_map(|line| line.split_inclusive("}}").next()))
    }

    /// The Steps section or, without one, from the first step line to the next heading.
    pub(super) fn checklist(&self) -> Option<Range<usize>> {
        if let Some(heading) = self.heading("Steps") {
            return Some(heading.section.clone());
        }
        let boxes = self.document.checkboxes();
        let first = boxes.iter().find(|item| number(&self.text[item.range.clone()]).is_some())?;
        let mut starts = self.headings.iter().map(|heading| heading.range.start);
        let end = starts.find(|start| *start > first.range.start).unwrap_or(self.text.len());
        Some(first.range.start..end)
    }

    /// The steps, and the first line that looks like one but cannot be run. Passing over such a
    /// line in silence would call a flow complete that never ran it.
    pub(super) fn steps(&self) -> (Vec<Step>, Option<Diagnostic>) {
        let section = self.checklist().unwrap_or_default();
        let mut boxes = self.document.checkboxes();
        boxes.retain(|item| section.contains(&item.range.start));
        let margin = boxes.first().map_or(0, |first| first.indent);
        let mut boxes = boxes.into_iter().peekable();
        let (mut steps, mut numbers, mut problem) = (Vec::new(), BTreeSet::new(), None);
        for line in self.document.lines_in(section) {
            let item = boxes.next_if(|item| item.range.start == line.start);
            let is_nested = item.as_ref().map_or(line.text.starts_with([' ', '\t']), |item| {
                item.indent > margin + 2 || item.indent > margin && number(line.text).is_none()
            });
            let cause = match (number(line.text), item) {
                (None, None) => continue,
                _ if is_nested => continue,
                (None, Some(_)) => "this step has no number".to_owned(),
                (Some(_), None) => "this step has no box".to_owned(),
                (Some(number), Some(item)) => {
                    steps.push(Step::new(number, command(&item), item.checked));
                    match (numbers.insert(number), command(&item)) {
                        (false, _) => format!("step {number} is given twice"),
                        (true, "") => format!("step {number} has no command"),
                        (true, _) => continue,
                    }
                }
            };
            problem.get_or_insert_with(|| {
                let hint = "write each step as `N. [ ] command`, with a number of its own";
                Diagnostic::new(cause).at(self.text, line.start).with_hint(hint)
            });
        }
        (steps, problem)
    }
}

fn number(line: &str) -> Option<u32> {
    let (digits, rest) = line.trim_start().split_once(['.', ')'])?;
    digits.parse().ok().filter(|_| rest.is_empty() || rest.starts_with([' ', '\t', '[']))
}

/// A step's label, less a comment at its end.
fn command<'a>(item: &Checkbox<'a>) -> &'a str {
    let comment = item.label.strip_suffix("-->").and_then(|rest| rest.rsplit_once("<!--"));
    comment.map_or(item.label, |(command, _)| command.trim_end())
}

/// Reads `- **Name**: value`, with the colon on either side of the bold, or with no bold.
fn field<'a>(line: Line<'a>, name: &str) -> Option<Field<'a>> {
    let (key, rest) = line.text.split_once(':')?;
    let is_mark = |c: char| c.is_whitespace() || matches!(c, '*' | '_' | '`');
    key.trim_start_matches(|c| is_mark(c) || matches!(c, '-' | '+'))
        .trim_end_matches(is_mark)
        .eq_ignore_ascii_case(name)
        .then(|| {
            let rest = rest.trim_start_matches(is_mark);
            let value = rest.split("<!--").next().unwrap_or(rest).trim_end_matches(is_mark);
            let start = line.end() - rest.len();
            Field { line, value, value_range: start..start + value.len() }
        })
}
