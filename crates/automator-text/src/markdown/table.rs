use std::ops::Range;

use crate::Line;

/// A pipe table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// The row of titles.
    pub header: Row,
    /// The rows under the rule. Each has the cells that were written, perhaps too few or many.
    pub rows: Vec<Row>,
    /// All its lines, with the last line end.
    pub(super) range: Range<usize>,
}

/// One line of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Its cells.
    pub cells: Vec<Cell>,
    /// The line, with its line end.
    pub range: Range<usize>,
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell {
    /// The content, unescaped.
    pub text: String,
    /// The content as written, without padding.
    pub range: Range<usize>,
}

impl Table {
    /// The index of the column with this title, whatever its letter case and emphasis.
    pub fn column(&self, title: &str) -> Option<usize> {
        let mut titles =
            self.header.cells.iter().map(|cell| cell.text.trim_matches(['*', '_', '`']));
        titles.position(|written| written.eq_ignore_ascii_case(title))
    }
}

/// How a cell holds what would otherwise end it, its row or the page's own markup.
const ESCAPES: [(&str, char); 6] =
    [("\\\\", '\\'), ("\\|", '|'), ("<br>", '\n'), ("&#13;", '\r'), ("\\<", '<'), ("\\&", '&')];

/// Writes any text so that it stays inside one cell. [`unescape_cell`] gives it back.
pub fn escape_cell(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, next) in text.char_indices() {
        let is_plain = next == '&' && !text[at..].starts_with("&#");
        match ESCAPES.iter().find(|(_, meant)| *meant == next && !is_plain) {
            Some((written, _)) => escaped.push_str(written),
            None => escaped.push(next),
        }
    }
    escaped
}

/// Reads a cell's content.
pub fn unescape_cell(mut written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    while let Some(next) = written.chars().next() {
        let escape = ESCAPES.iter().find(|(form, _)| written.starts_with(form));
        text.push(escape.map_or(next, |(_, meant)| *meant));
        written = &written[escape.map_or(next.len_utf8(), |(form, _)| form.len())..];
    }
    text
}

/// Blank lines between rows do not end a table; other text and a new header do.
pub(super) fn tables(lines: &[Line]) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    let mut filled = lines.iter().filter(|line| !line.text.trim().is_empty()).peekable();
    let mut is_open = false;
    while let Some(line) = filled.next() {
        if let Some(rule) = filled.next_if(|next| line.text.contains('|') && is_rule(next.text)) {
            tables.push(Table {
                header: row(line),
                rows: Vec::new(),
                range: line.start..rule.next,
            });
            is_open = true;
        } else if let Some(table) = tables.last_mut().filter(|table| is_open && table.takes(line)) {
            table.rows.push(row(line));
            table.range.end = line.next;
        } else {
            is_open = false;
        }
    }
    tables
}

impl Table {
    fn takes(&self, line: &Line) -> bool {
        let content = line.text.trim_start();
        let is_adjacent = self.range.end == line.start && !content.starts_with("# ");
        content.starts_with('|')
            || is_adjacent && content.contains('|') && !content.starts_with("##")
    }
}

/// A row of `-` placeholders is data, so a rule needs two marks side by side or no padding.
fn is_rule(line: &str) -> bool {
    line.contains('|')
        && ["--", ":-", "-:", "|-|"].iter().any(|mark| line.contains(mark))
        && line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ' | '\t'))
}

fn row(line: &Line) -> Row {
    let content = line.text.trim_end();
    let inside = content.trim_start();
    let mut start = content.len() - inside.strip_prefix('|').unwrap_or(inside).len();
    let mut cells = Vec::new();
    let mut bytes = content.bytes().enumerate().skip(start);
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == b'|' {
            cells.push(cell(&content[start..at], line.start + start));
            start = at + 1;
        }
    }
    if start < content.len() {
        cells.push(cell(&content[start..], line.start + start));
    }
    Row { cells, range: line.start..line.next }
}

fn cell(padded: &str, offset: usize) -> Cell {
    let written = padded.trim();
    let padding = match written {
        "" => usize::from(padded.starts_with(' ')),
        _ => padded.len() - padded.trim_start().len(),
    };
    Cell { text: unescape_cell(written), range: offset + padding..offset + padding + written.len() }
}
