use std::ops::Range;

use super::hidden::Hidden;
use super::{Table, frontmatter};
use crate::{Diagnostic, Line, lines};

/// A markdown text without its frontmatter, fenced code and HTML comments.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    stray: Option<usize>,
}

/// A heading and the section that it opens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heading<'a> {
    /// From 1 to 6.
    pub level: usize,
    /// The words, with any emphasis marks.
    pub title: &'a str,
    /// The heading's own line, with its line end.
    pub range: Range<usize>,
    /// What follows, up to the next heading of the same or a higher level.
    pub section: Range<usize>,
}

/// A list item that starts with a box.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkbox<'a> {
    /// Whether the box holds `x` or `X`. Any other mark, such as `[-]`, leaves it open.
    pub checked: bool,
    /// The rest of its line.
    pub label: &'a str,
    /// The width of the white space before the bullet. A tab counts as four.
    pub indent: usize,
    /// The box with its brackets.
    pub mark: Range<usize>,
    /// Its line, with the line end.
    pub range: Range<usize>,
}

impl<'a> Document<'a> {
    /// Reads a whole file. Every range counts from the start of `text`.
    pub fn parse(text: &'a str) -> Self {
        let body = frontmatter(text).map_or(0, |found| found.body);
        let Hidden { ranges, stray } = Hidden::of(text, body);
        let mut hidden = ranges.into_iter().peekable();
        let is_visible = |line: &Line| {
            let first = line.end() - line.text.trim_start().len();
            while hidden.next_if(|range| range.end <= first).is_some() {}
            line.start >= body && !hidden.peek().is_some_and(|range| range.contains(&first))
        };
        Self { text, lines: lines(text).filter(is_visible).collect(), stray }
    }

    /// Reads every line, hidden or not, to see what a [stray mark](Self::stray_mark) may hide.
    pub fn with_nothing_hidden(text: &'a str) -> Self {
        Self { text, lines: lines(text).collect(), stray: None }
    }

    /// The first fence or comment that is never closed, or holds the start of another. With one,
    /// nobody can tell which lines are examples.
    pub fn stray_mark(&self) -> Option<Diagnostic> {
        let problem = Diagnostic::new("a code fence or comment is not closed");
        Some(problem.at(self.text, self.stray?).with_hint("close it, since it hides what follows"))
    }

    /// The [stray mark](Self::stray_mark), if it may hide a checkbox.
    pub fn stray_mark_over_boxes(&self) -> Option<Diagnostic> {
        let all = || Self::with_nothing_hidden(self.text).checkboxes();
        self.stray_mark().filter(|_| all().len() > self.checkboxes().len())
    }

    /// The lines that count.
    pub fn lines(&self) -> &[Line<'a>] {
        &self.lines
    }

    /// The lines that count and start within `range`.
    pub fn lines_in(&self, range: Range<usize>) -> &[Line<'a>] {
        let index = |offset| self.lines.partition_point(|line| line.start < offset);
        self.lines.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    /// The headings that start with `#`. A rule under a line of text does not make one.
    pub fn headings(&self) -> Vec<Heading<'a>> {
        let mut headings: Vec<Heading> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for line in &self.lines {
            let Some((level, title)) = heading(line.text) else { continue };
            while let Some(ended) = open.pop_if(|index| headings[*index].level >= level) {
                headings[ended].section.end = line.start;
            }
            open.push(headings.len());
            let (range, section) = (line.start..line.next, line.next..self.text.len());
            headings.push(Heading { level, title, range, section });
        }
        headings
    }

    /// The checkboxes, nested ones included.
    pub fn checkboxes(&self) -> Vec<Checkbox<'a>> {
        self.lines.iter().filter_map(|line| checkbox(line, false)).collect()
    }

    /// The same, where a letter or a digit such as `[P]` is a mark too, and leaves the box open.
    pub fn checkboxes_with_any_mark(&self) -> Vec<Checkbox<'a>> {
        self.lines.iter().filter_map(|line| checkbox(line, true)).collect()
    }

    /// The tables.
    pub fn tables(&self) -> Vec<Table> {
        super::table::tables(&self.lines)
    }

    /// Like [`merge_conflict`](crate::merge_conflict), but a fenced example is not one.
    pub fn merge_conflict(&self) -> Option<Diagnostic> {
        let body = frontmatter(self.text).map_or(0, |found| found.body);
        let candidates = lines(&self.text[..body]).chain(self.lines.iter().copied());
        crate::conflict::first_marker(self.text, candidates)
    }
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let marked = line.trim_start_matches([' ', '\u{feff}']);
    let rest = marked.trim_start_matches('#');
    let level = marked.len() - rest.len();
    let is_apart = rest.is_empty() || rest.starts_with(char::is_whitespace);
    if !(1..=6).contains(&level) || !is_apart || line.starts_with("    ") {
        return None;
    }
    let commented = rest.trim_end().strip_suffix("-->").and_then(|rest| rest.rsplit_once("<!--"));
    let title = commented.map_or(rest, |(title, _)| title).trim_end();
    let unclosed = title.trim_end_matches('#');
    Some((level, if unclosed.ends_with([' ', '\t']) { unclosed } else { title }.trim()))
}

fn checkbox<'a>(line: &Line<'a>, takes_letters: bool) -> Option<Checkbox<'a>> {
    let item = line.text.trim_start();
    let numbered = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let bullets: &[char] = if numbered.len() < item.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let boxed = numbered.strip_prefix(bullets)?.trim_start();
    let (inside, label) = boxed.strip_prefix('[')?.split_once(']')?;
    let inside = inside.trim();
    let checked = inside.eq_ignore_ascii_case("x");
    let is_allowed = checked || takes_letters || !inside.contains(char::is_alphanumeric);
    let is_mark = is_allowed && inside.chars().count() <= 1;
    let is_link = label.starts_with('(') && !inside.is_empty();
    let margin = &line.text[..line.text.len() - item.len()];
    (is_mark && !is_link).then(|| Checkbox {
        checked,
        label: label.trim(),
        indent: margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum(),
        mark: line.end() - boxed.len()..line.end() - label.len(),
        range: line.start..line.next,
    })
}
