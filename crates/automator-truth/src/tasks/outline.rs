//! The grammar that `PROMPT.md` and `STATUS.md` share: sections, steps, boxes and bold labels.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use automator_text::markdown::{Checkbox, Document, Heading};
use automator_text::{Diagnostic, Line};
use regex::Regex;

use super::pattern;

/// Finding a position takes a pass over the text, and nobody reads more warnings than this.
pub(super) const MAX_REMARKS: usize = 20;

static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^step\s+([0-9]{1,9})\s*:\s*(.*)$"));
static NEAR_MISS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\**step\s*[0-9]"));
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\*\*([A-Za-z][A-Za-z \t]*)(?::\*\*|\*\*:)[ \t]*"));

pub(super) struct Outline<'a> {
    pub text: &'a str,
    pub document: Document<'a>,
    pub headings: Vec<Heading<'a>>,
    pub steps: Vec<Section<'a>>,
    boxes: Vec<Checkbox<'a>>,
}

/// A step's part of the text.
pub(super) struct Section<'a> {
    pub number: u32,
    pub title: &'a str,
    pub heading: Range<usize>,
    pub body: Range<usize>,
}

impl<'a> Outline<'a> {
    pub fn parse(text: &'a str) -> Self {
        let document = Document::parse(text);
        let headings = document.headings();
        let mut steps: Vec<Section> = Vec::new();
        for heading in &headings {
            let step = section(heading, text.len());
            if let Some(open) = steps.last_mut().filter(|_| step.is_some() || heading.level < 3) {
                open.body.end = open.body.end.min(heading.range.start);
            }
            steps.extend(step);
        }
        Self { text, boxes: document.checkboxes(), document, headings, steps }
    }

    /// The `##` section whose title starts with the words `name`.
    pub fn section(&self, name: &str) -> Option<&Heading<'a>> {
        let titled = |heading: &&Heading| {
            strip_words(trim(heading.title), name).filter(|_| heading.level == 2).map(str::len)
        };
        self.headings.iter().filter(|heading| titled(heading).is_some()).min_by_key(titled)
    }

    /// The lines of a `##` section, up to its first rule.
    pub fn section_lines(&self, name: &str) -> &[Line<'a>] {
        let Some(heading) = self.section(name) else { return &[] };
        let lines = self.document.lines_in(heading.section.clone());
        lines.split(|line| line.text.trim() == "---").next().unwrap_or_default()
    }

    /// The boxes that count within a range.
    pub fn boxes(&self, range: &Range<usize>) -> impl Iterator<Item = &Checkbox<'a>> {
        self.lookalikes(range).iter().filter(|checkbox| self.counts(checkbox))
    }

    fn lookalikes(&self, range: &Range<usize>) -> &[Checkbox<'a>] {
        let index = |offset| self.boxes.partition_point(|found| found.range.start < offset);
        self.boxes.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    fn counts(&self, checkbox: &Checkbox) -> bool {
        self.text[checkbox.range.clone()].trim_start().starts_with(['-', '*', '+'])
    }

    /// What makes the whole file unreadable.
    pub fn damage(&self) -> Option<Diagnostic> {
        let stray = || self.document.stray_mark().filter(|_| self.has_hidden_work());
        self.document.merge_conflict().or_else(stray)
    }

    fn has_hidden_work(&self) -> bool {
        let all = Document::with_nothing_hidden(self.text);
        let steps = all.headings().iter().filter_map(|heading| section(heading, 0)).count();
        steps > self.steps.len() || all.checkboxes().len() > self.boxes.len()
    }

    /// Headings that are nearly steps, and marks that are nearly boxes.
    pub fn near_misses(&self) -> Vec<Diagnostic> {
        let headings = self.headings.iter().filter(|heading| {
            NEAR_MISS.is_match(trim(heading.title)) && section(heading, 0).is_none()
        });
        let headings = headings.take(MAX_REMARKS).map(|heading| {
            Diagnostic::new("this heading is not a step")
                .at(self.text, heading.range.start)
                .with_hint("a step is headed `### Step 1: Title`")
        });
        let marks = self.steps.iter().flat_map(|step| self.lookalikes(&step.body));
        let marks = marks.filter(|found| !self.counts(found)).take(MAX_REMARKS).map(|found| {
            Diagnostic::new("this is not a checkbox, and is not counted")
                .at(self.text, found.mark.start)
                .with_hint("write `- [ ]` or `- [x]`")
        });
        headings.chain(marks).collect()
    }

    pub fn repeated_steps(&self) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let repeats = self.steps.iter().filter(|step| !seen.insert(step.number));
        let remark = |step: &Section| {
            Diagnostic::new(format!("step {} is given twice", step.number))
                .at(self.text, step.heading.start)
                .with_hint("give each step a number of its own")
        };
        repeats.take(MAX_REMARKS).map(remark).collect()
    }
}

fn section<'a>(heading: &Heading<'a>, end: usize) -> Option<Section<'a>> {
    let found = STEP.captures(trim(heading.title)).filter(|_| heading.level == 3)?;
    Some(Section {
        number: found[1].parse().ok()?,
        title: found.get(2)?.as_str(),
        heading: heading.range.clone(),
        body: heading.range.end..end,
    })
}

/// A `**Name:** value` pair. The value runs to the end of the line.
pub(super) struct Labelled<'a> {
    pub value: &'a str,
    pub range: Range<usize>,
    pub opens_line: bool,
}

/// Finds a label anywhere in a line that is not a table row.
pub(super) fn labelled<'a>(line: &Line<'a>, name: &str) -> Option<Labelled<'a>> {
    if !line.text.contains("**") || trim(line.text).starts_with('|') {
        return None;
    }
    let opens_line = |start: usize| trim(&line.text[..start]).is_empty();
    // `**Name**:` within a line is how a label is quoted.
    let mut labels = LABEL.captures_iter(line.text).filter(|found| {
        found[0].contains(":**") || found.get(0).is_some_and(|label| opens_line(label.start()))
    });
    let label = labels.find(|found| strip_words(&found[1], name) == Some(""))?.get(0)?;
    let value = line.text[label.end()..].trim_end();
    let start = line.start + label.end();
    // Other fields may follow on the line, and an edit must leave them.
    let next = LABEL.find(value).filter(|next| next.as_str().contains(":**"));
    let value =
        next.map_or(value, |next| value[..next.start()].trim_end_matches([' ', '|', '·', '•']));
    Some(Labelled {
        value: trim(value),
        range: start..start + value.len(),
        opens_line: opens_line(label.start()),
    })
}

/// Trims white space and the invisible marks that editors leave.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// What follows `words`, when they open the text as whole words in any letter case.
pub(super) fn strip_words<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    words.split(' ').try_fold(text, |rest, word| {
        let (start, rest) = rest.split_at_checked(word.len())?;
        let is_whole = start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric);
        is_whole.then(|| rest.trim_start())
    })
}

/// Skips bullets, emphasis and symbols.
pub(super) fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// The words of a text, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The digits that open a text.
pub(super) fn leading_digits(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())]
}

/// What follows the bullet or number of a list item.
pub(super) fn list_item(line: &str) -> Option<&str> {
    let line = trim(line);
    let rest = match leading_digits(line) {
        "" => line.strip_prefix(['-', '*', '+']),
        digits => line[digits.len()..].strip_prefix(['.', ')']),
    };
    rest.filter(|rest| rest.starts_with([' ', '\t', '`'])).map(str::trim_start)
}
