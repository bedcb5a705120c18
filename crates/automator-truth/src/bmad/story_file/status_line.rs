//! Where a story file's body states its status: on a line, in a table's cell, or by a ticked box.
//!
//! Only words that are a status are ever written over. A file that has none gets a line of its own.

use std::ops::Range;

use automator_text::markdown::{Checkbox, Document, Table, frontmatter};
use automator_text::{Line, Text};

use crate::bmad::id::strip_word;
use crate::bmad::status::leading_words;
use crate::bmad::{Status, StoryId};

const LABELS: [&str; 3] = ["status", "story status", "current status"];
/// Under a `Status` heading, these label the status too.
const LABELS_IN_SECTION: [&str; 2] = ["state", "current"];
/// A `Status:` line under a heading with one of these words is about something else.
const OTHER_SUBJECTS: [&str; 7] =
    ["review", "result", "record", "notes", "task", "criteria", "log"];
/// How the statuses start that people write besides BMAD's own.
const FIRST_WORDS: [&str; 13] = [
    "approved",
    "blocked",
    "complete",
    "completed",
    "deferred",
    "done",
    "draft",
    "implemented",
    "in",
    "inprogress",
    "pending",
    "ready",
    "todo",
];
/// A table of a story's fields is far smaller than this.
const MAX_TABLE_BYTES: usize = 16 << 10;

/// The words of the body's status, in each form that the body has.
#[derive(Default)]
pub(super) struct Places {
    /// The range is empty if the status is blank.
    line: Option<Range<usize>>,
    cell: Option<Range<usize>>,
    /// The label of the last ticked box under a `Status` heading. It is never written.
    ticked: Option<Range<usize>>,
}

/// What a line lies under.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// No section yet.
    Preamble,
    /// The first section, which often holds the story's fields.
    First,
    /// A `Status` heading.
    Status,
    Later,
}

impl Places {
    pub fn of(text: &str, document: &Document) -> Self {
        let (mut places, mut part, mut muted_below) = (Self::default(), Part::Preamble, None);
        let (mut table_end, mut follows_heading) = (0, false);
        for line in document.lines().iter().filter(|line| !line.text.trim().is_empty()) {
            let level = line.text.bytes().take_while(|byte| *byte == b'#').count();
            let is_first_below = std::mem::replace(&mut follows_heading, level > 0);
            muted_below = muted_below.filter(|muted| level == 0 || level > *muted);
            if muted_below.is_some() {
                continue;
            }
            if level == 0 && places.line.is_none() {
                places.line = on_line(line, part, is_first_below);
            }
            if level > 0 {
                match after_label(line.text, &LABELS, true) {
                    Some(rest) if leading_words(rest).is_empty() => part = Part::Status,
                    Some(rest) => places.line = places.line.or(value_in(line, rest)),
                    None if level > 2 || level == 2 && !is_story_title(line.text) => {
                        muted_below = is_about_other(line.text).then_some(level);
                        part = if part == Part::Preamble { Part::First } else { Part::Later };
                    }
                    None if part == Part::Status => part = Part::Later,
                    None => {}
                }
            } else if is_row(line) && part != Part::Later && line.start >= table_end {
                let rows = document.lines_in(line.start..line.start + MAX_TABLE_BYTES).iter();
                let rows = rows.take_while(|row| is_row(row) && row.text.len() < MAX_TABLE_BYTES);
                table_end = rows.last().map_or(line.start, Line::end);
                places.cell = places.cell.or_else(|| in_table(text, line.start..table_end));
            } else if part == Part::Status {
                places.ticked = on_ticked_box(line).or(places.ticked);
            }
        }
        places
    }

    /// The words that count.
    pub fn first(self) -> Option<Range<usize>> {
        self.line.or(self.cell).or(self.ticked)
    }
}

pub(super) fn set_in_body(text: &mut Text, word: &str, add_if_missing: bool) {
    let content = text.as_str();
    let document = Document::parse(content);
    let Places { line, cell, .. } = Places::of(content, &document);
    let mut ranges: Vec<_> = line.into_iter().chain(cell).collect();
    if ranges.is_empty() && add_if_missing {
        let body = frontmatter(content).map_or(0, |found| found.body);
        let title = document.headings().into_iter().next().filter(|first| first.level == 1);
        let at = title.map_or(body, |title| title.range.end);
        let gap = if at == 0 { "" } else { "\n" };
        // A rule right below would make a heading of the line.
        let next = content[at..].trim_start_matches([' ', '\t']);
        let below = if next.starts_with("---") || next.starts_with("===") { "\n" } else { "" };
        return text.replace(at..at, &format!("{gap}Status: {word}\n{below}"));
    }
    ranges.sort_by_key(|range| std::cmp::Reverse(range.start));
    ranges.dedup();
    for range in ranges {
        let gap = if range.is_empty() { " " } else { "" };
        text.replace(range, &format!("{gap}{word}"));
    }
}

fn on_line(line: &Line, part: Part, is_first_below: bool) -> Option<Range<usize>> {
    let words_of =
        |range: &Range<usize>| &line.text[range.start - line.start..range.end - line.start];
    let is_indented = line.text.starts_with([' ', '\t']);
    // A finding in a nested list ends like a sentence, as in `**Status:** It is fixed.`
    if is_indented && (part != Part::Preamble || line.text.trim_end().ends_with('.')) {
        return None;
    }
    if box_on(line).is_some() {
        return None;
    }
    let labelled = match part {
        Part::Preamble => after_any_label(line.text),
        _ => after_label(line.text, &LABELS, false),
    };
    if let Some(rest) = labelled {
        // Further down, a story describes its feature, which may have a status of its own.
        let is_own = |words: &str| part != Part::Later || is_status(words) || is_one_word(words);
        return value_in(line, rest).filter(|range| is_own(words_of(range)));
    }
    if part != Part::Status || is_row(line) {
        return None;
    }
    let rest = after_label(line.text, &LABELS_IN_SECTION, false);
    let range = value_in(line, rest.unwrap_or(line.text))?;
    let words = words_of(&range);
    let is_alone =
        is_one_word(words) && line.text.matches(char::is_alphanumeric).count() <= words.len();
    let is_label = starts_with_colon(&line.text[range.end - line.start..]);
    let is_value = match rest {
        Some(_) => is_status(words),
        None => is_first_below && (is_status(words) || is_alone && !is_label),
    };
    is_value.then_some(range)
}

/// The words that start `rest`, which is the end of `line`, unless they are a box, the label of
/// the next field, or a remark after a number.
fn value_in(line: &Line, rest: &str) -> Option<Range<usize>> {
    let (start, words) = (line.end() - rest.len(), leading_words(rest));
    let (before, after) = (&rest[..words.start], &rest[words.end..]);
    let is_box = before.contains(']') || before.ends_with('[') && words.len() == 1;
    let is_other = !words.is_empty()
        && !is_status(&rest[words.clone()])
        && (starts_with_colon(after) || before.contains(char::is_numeric));
    (!is_box && !is_other).then(|| start + words.start..start + words.end)
}

fn box_on<'a>(line: &Line<'a>) -> Option<Checkbox<'a>> {
    Document::with_nothing_hidden(line.text).checkboxes().pop()
}

fn on_ticked_box(line: &Line) -> Option<Range<usize>> {
    let mark = box_on(line).filter(|item| item.checked)?.mark;
    let (start, rest) = (line.start + mark.end, &line.text[mark.end..]);
    let words = leading_words(rest);
    is_status(&rest[words.clone()]).then(|| start + words.start..start + words.end)
}

/// The cell beside a `Status` cell, or below it in a table of one row.
fn in_table(text: &str, lines: Range<usize>) -> Option<Range<usize>> {
    let source = &text[lines.clone()];
    let Table { header, rows, .. } = Document::with_nothing_hidden(source).tables().pop()?;
    let is_label = |cell: &str| {
        let cell = cell.trim_matches(|c: char| !c.is_alphanumeric());
        LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label))
    };
    let pairs = rows.iter().flat_map(|row| row.cells.windows(2));
    let beside = pairs.filter(|pair| is_label(&pair[0].text)).map(|pair| &pair[1]);
    let column = header.cells.iter().position(|cell| is_label(&cell.text));
    let below = column.filter(|_| rows.len() == 1).and_then(|at| rows[0].cells.get(at));
    beside.chain(below).find_map(|cell| {
        let (start, written) = (lines.start + cell.range.start, &source[cell.range.clone()]);
        let words = leading_words(written);
        is_status(&written[words.clone()]).then(|| start + words.start..start + words.end)
    })
}

fn is_status(words: &str) -> bool {
    let lower = words.to_lowercase();
    let parts: Vec<&str> = lower.split([' ', '-', '_']).collect();
    let is_usual = FIRST_WORDS.contains(&parts[0]) || parts == ["not", "started"];
    parts.len() <= 3 && (is_usual || Status::from_prose(&lower) != Status::Other)
}

fn is_one_word(words: &str) -> bool {
    !words.is_empty() && !words.contains(' ')
}

fn is_row(line: &Line) -> bool {
    line.text.trim_start().starts_with('|')
}

fn starts_with_colon(rest: &str) -> bool {
    rest.trim_start_matches(['*', '_', ' ']).starts_with([':', '：'])
}

fn is_about_other(heading: &str) -> bool {
    let title = heading.to_lowercase();
    let mut words = title.split(|c: char| !c.is_alphabetic());
    words.any(|word| OTHER_SUBJECTS.iter().any(|subject| word.starts_with(subject)))
}

/// `## Story 1.1: Review page` opens the file, where `## Review 2` opens a section.
fn is_story_title(heading: &str) -> bool {
    let words = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_named = ["story", "epic"].iter().any(|word| strip_word(words, word).is_some());
    is_named && words.contains(char::is_numeric) || StoryId::from_key(words).is_some()
}

/// What follows `Status:`, also where other fields come first on the line.
fn after_any_label(line: &str) -> Option<&str> {
    let marked = line.match_indices(['|', '·', '•', '*', '—', ';']).take(32);
    // These marks are common in prose too, so only a capital makes a field of what follows.
    let is_apart = |at: usize| {
        [", ", ". ", "  ", "\t", " - ", " / "].iter().any(|gap| line[..at].ends_with(gap))
    };
    let spaced = line.match_indices("Status").filter(|(at, _)| is_apart(*at)).take(1);
    let mut starts = std::iter::once(0).chain(marked.chain(spaced).map(|(at, _)| at));
    starts.find_map(|at| after_label(&line[at..], &LABELS, false))
}

/// What follows one of `labels` at the start of a line. In a heading it needs no colon.
fn after_label<'a>(line: &'a str, labels: &[&str], is_heading: bool) -> Option<&'a str> {
    let words = line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
    labels.iter().find_map(|label| {
        let rest = strip_word(words, label)?.trim_start_matches(['*', '_', ' ', '\t']);
        let bare = (is_heading && rest.is_empty()).then_some(rest);
        rest.strip_prefix([':', '：']).or(bare).map(|rest| rest.trim_start_matches(['*', '_']))
    })
}
