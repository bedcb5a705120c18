//! Finds the structure of block YAML from indentation. Lines that fit nowhere are passed over.

use std::ops::Range;

use super::decode::decode_source;
use super::entry::unquoted;
use super::{Entry, Value};
use crate::{Line, lines};

const MAX_DEPTH: usize = 64;
/// Each hyphen of `- - - x` costs an entry. Any further ones are read as text.
const MAX_ITEMS_IN_LINE: usize = 4;
const BLANKS: [char; 2] = [' ', '\t'];

/// Lists the top-level keys of `text`. It never fails.
pub fn scan(text: &str) -> Vec<Entry> {
    scan_within(text, 0..text.len())
}

/// Scans a part of `text`, such as its frontmatter. Ranges count from the start of `text`.
pub fn scan_within(text: &str, range: Range<usize>) -> Vec<Entry> {
    scan_root(text, range).children
}

/// Lists the items of a document that is a block list.
pub fn scan_items(text: &str) -> Vec<Entry> {
    scan_root(text, 0..text.len()).items
}

fn scan_root(text: &str, range: Range<usize>) -> Entry {
    let base = range.start;
    let rows: Vec<Line> = lines(text.get(range).unwrap_or_default())
        .map(|line| Line { text: line.text, start: base + line.start, next: base + line.next })
        .collect();
    let mut scanner = Scanner { text, rows: &rows, open: Vec::new(), root: Entry::default() };
    while let Some((line, rest)) = scanner.rows.split_first() {
        scanner.rows = rest;
        scanner.read(line);
    }
    while scanner.close() {}
    scanner.root
}

struct Scanner<'a> {
    text: &'a str,
    /// The lines that are still unread.
    rows: &'a [Line<'a>],
    open: Vec<Open>,
    root: Entry,
}

/// An entry that may still get children.
struct Open {
    entry: Entry,
    indent: usize,
    is_item: bool,
}

impl Scanner<'_> {
    fn read(&mut self, line: &Line) {
        let mut rest = content(line);
        if rest.is_empty() || rest.starts_with('#') || is_document_mark(line) {
            return;
        }
        let mut indent = indent_of(line);
        for _ in 0..MAX_ITEMS_IN_LINE {
            if !is_item(rest) {
                break;
            }
            let start = line.end() - rest.len();
            self.begin(line, indent, None, start..start + 1, start + 1);
            let inside = rest[1..].trim_start_matches(BLANKS);
            indent += rest.len() - inside.len();
            rest = inside;
        }
        let start = line.end() - rest.len();
        if let Some((key, after_colon)) = split_key(rest) {
            let range = start..start + key.len();
            self.begin(line, indent, Some(decoded_key(key)), range, start + after_colon);
            rest = rest[after_colon..].trim_start_matches(BLANKS);
        } else if !self.open.last().is_some_and(|open| open.awaits_value(indent)) {
            return;
        }
        self.read_value(line, rest);
    }

    fn begin(
        &mut self,
        line: &Line,
        indent: usize,
        key: Option<String>,
        key_range: Range<usize>,
        after_colon: usize,
    ) {
        let is_item = key.is_none();
        // A list may stand at the same depth as its key.
        let holds =
            |open: &Open| open.indent < indent || open.indent == indent && is_item && !open.is_item;
        while self.open.len() >= MAX_DEPTH || self.open.last().is_some_and(|open| !holds(open)) {
            self.close();
        }
        let entry = Entry {
            key: key.unwrap_or_default(),
            key_range,
            value_range: after_colon..after_colon,
            range: line.start..line.next,
            after_colon,
            ..Entry::default()
        };
        self.open.push(Open { entry, indent, is_item });
    }

    /// Gives the innermost open entry the value that starts with `rest`, if there is one.
    fn read_value(&mut self, line: &Line, rest: &str) {
        let first = without_comment(rest);
        let is_anchor = first.starts_with(['&', '!']) && !first.contains(BLANKS);
        let Some(open) = self.open.last_mut().filter(|_| !first.is_empty() && !is_anchor) else {
            return;
        };
        let start = line.end() - rest.len();
        let (taken, end) = match first.as_bytes()[0] {
            b'"' | b'\'' | b'[' | b'{' => enclosed(self.text, start, line, self.rows, open.indent),
            b'|' | b'>' => block_scalar(self.rows, open.indent),
            _ => plain_scalar(self.rows, open.indent),
        }
        .unwrap_or((0, start + first.len()));
        let (continued, unread) = self.rows.split_at(taken);
        open.entry.value_range = start..end;
        open.entry.range.end = continued.last().unwrap_or(line).next;
        self.rows = unread;
        self.close();
    }

    fn close(&mut self) -> bool {
        let Some(Open { mut entry, is_item, .. }) = self.open.pop() else { return false };
        entry.items.shrink_to_fit();
        entry.children.shrink_to_fit();
        let parent = self.open.last_mut().map_or(&mut self.root, |open| &mut open.entry);
        if parent.value_range.is_empty() {
            parent.value_range.start = entry.key_range.start;
        }
        parent.value_range.end = entry.value_range.end;
        parent.range.end = entry.range.end;
        if is_item { &mut parent.items } else { &mut parent.children }.push(entry);
        true
    }
}

impl Open {
    fn awaits_value(&self, indent: usize) -> bool {
        self.indent < indent && self.entry.value_range.is_empty()
    }
}

fn content<'a>(line: &Line<'a>) -> &'a str {
    line.text.trim_start_matches([' ', '\t', '\u{feff}', '\u{a0}'])
}

fn indent_of(line: &Line) -> usize {
    let margin = &line.text[..line.text.len() - content(line).len()];
    margin.chars().filter(|c| *c != '\u{feff}').map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

fn is_item(content: &str) -> bool {
    content.strip_prefix('-').is_some_and(|rest| rest.is_empty() || rest.starts_with(BLANKS))
}

fn is_document_mark(line: &Line) -> bool {
    matches!(without_comment(line.text), "---" | "...")
}

fn without_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|(at, _)| *at == 0 || text[..*at].ends_with(BLANKS));
    text[..comment.map_or(text.len(), |(at, _)| at)].trim_end()
}

/// The key as written, and the offset after its colon.
fn split_key(content: &str) -> Option<(&str, usize)> {
    let colon = match content.bytes().next()? {
        b'[' | b'{' | b'#' => return None,
        b'"' | b'\'' => {
            let rest = content[Nesting::default().end_in(content)?..].trim_start_matches(BLANKS);
            rest.starts_with(':').then_some(content.len() - rest.len())?
        }
        _ => {
            let plain = without_comment(content);
            let ends_key =
                |at: &usize| at + 1 == plain.len() || plain[at + 1..].starts_with(BLANKS);
            plain.match_indices(':').map(|(at, _)| at).find(ends_key)?
        }
    };
    Some((content[..colon].trim_end(), colon + 1))
}

fn decoded_key(written: &str) -> String {
    match written.starts_with(['"', '\'']).then(|| decode_source(written)) {
        Some(Ok(Some(Value::Text(key)))) => key,
        _ => unquoted(written).to_owned(),
    }
}

/// How many further lines a value takes, and the offset of its end.
type Extent = Option<(usize, usize)>;

fn filled<'a>(rows: &'a [Line<'a>]) -> impl Iterator<Item = (usize, &'a Line<'a>)> {
    (1..).zip(rows).filter(|(_, row)| !content(row).is_empty())
}

fn block_scalar(rows: &[Line], indent: usize) -> Extent {
    let inside = filled(rows).take_while(|(_, row)| indent_of(row) > indent);
    inside.last().map(|(taken, row)| (taken, row.end()))
}

/// A deeper line that looks like a key is a badly indented neighbour, not more text.
fn plain_scalar(rows: &[Line], indent: usize) -> Extent {
    let continues = |row: &Line| {
        indent_of(row) > indent
            && !content(row).starts_with('#')
            && split_key(content(row)).is_none()
    };
    let (taken, last) = filled(rows).take_while(|(_, row)| continues(row)).last()?;
    Some((taken, last.start + without_comment(last.text).len()))
}

/// Follows quotes or brackets to their end. One that never closes takes only its own line.
fn enclosed(text: &str, start: usize, line: &Line, rows: &[Line], indent: usize) -> Extent {
    let may_continue = |row: &Line| {
        let starts_entry = split_key(content(row)).is_some() || is_item(content(row));
        indent_of(row) > indent || !(starts_entry || is_document_mark(row))
    };
    let further = filled(rows).take_while(|(_, row)| may_continue(row));
    let further = further.map(|(taken, row)| (taken, row.start..row.end()));
    let mut nesting = Nesting::default();
    std::iter::once((0, start..line.end())).chain(further).find_map(|(taken, part)| {
        let end = part.start + nesting.end_in(&text[part.clone()])?;
        // Text after the closing mark is invalid, and still belongs to this value.
        Some((taken, end + without_comment(&text[end..part.end]).len()))
    })
}

/// The quotes and brackets that are open at the end of a line.
#[derive(Default)]
struct Nesting {
    quote: Option<u8>,
    depth: usize,
    in_word: bool,
}

impl Nesting {
    /// The offset in `line` after the mark that closes the value.
    fn end_in(&mut self, line: &str) -> Option<usize> {
        let mut bytes = line.bytes().enumerate().peekable();
        while let Some((at, byte)) = bytes.next() {
            match (self.quote, byte) {
                (Some(b'"'), b'\\') => _ = bytes.next(),
                (Some(b'\''), b'\'') if bytes.next_if(|next| next.1 == b'\'').is_some() => {}
                (Some(quote), _) if quote == byte => self.quote = None,
                (Some(_), _) | (None, b' ' | b'\t') => {}
                (None, b'"' | b'\'') if !self.in_word => self.quote = Some(byte),
                (None, b'#') if at == 0 || line[..at].ends_with(BLANKS) => return None,
                (None, b'[' | b'{') => (self.depth, self.in_word) = (self.depth + 1, false),
                (None, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => self.in_word = !matches!(byte, b',' | b':'),
            }
            if self.quote.is_none() && self.depth == 0 {
                return Some(at + 1);
            }
        }
        None
    }
}
