//! Cuts the tests out of a file that also holds other code.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::names::{SCRIPT, is_one_of};
use crate::look::pattern;

/// A test's attribute, with any that stand before it.
static RUST_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(#\[.*\][ \t\r\n]*)*#\[(cfg\((all\()?test[,)]|([a-z_]+::)*(rs)?test[\](])")
});
static VITEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"if ?\(import\.meta\.vitest\)"));

pub(super) fn tests_inside(path: &Utf8Path, text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    match path.extension() {
        Some("rs") => items_from(&RUST_TEST, text) + &rust_doctests(text),
        Some("py") => python_doctests(text),
        _ if is_one_of(path, SCRIPT) => items_from(&VITEST, text),
        _ => String::new(),
    }
}

/// The text from each match of `start` to the end of the item or block that begins there.
pub(crate) fn items_from(start: &Regex, text: &str) -> String {
    let (mut items, mut from) = (String::new(), 0);
    while let Some(found) = start.find_at(text, from) {
        from = (found.start() + item_length(&text[found.start()..])).max(found.end());
        items.push_str(&text[found.start()..from]);
        items.push('\n');
    }
    items
}

/// An item ends with its outermost braces, or without any at a `;` or with what encloses it.
fn item_length(text: &str) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    let is_rust = text.trim_start().starts_with('#');
    while let Some(next) = text[at..].chars().next() {
        let length = literal_length(&text[at..], is_rust).unwrap_or(next.len_utf8());
        match next {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' if depth == 0 => return at,
            '}' if depth == 1 => return at + 1,
            '}' | ')' | ']' => depth -= 1,
            ';' if depth == 0 => return at + 1,
            '\n' if depth == 0 && !is_rust && !text[..at].trim().is_empty() => return at,
            _ => {}
        }
        at += length;
    }
    at
}

/// The length of the string, character or comment at the start of `text`.
fn literal_length(text: &str, is_rust: bool) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    if let Some(rest) = text.strip_prefix('r').filter(|_| is_rust) {
        let hashes = rest.len() - rest.trim_start_matches('#').len();
        let inside = rest[hashes..].strip_prefix('"')?;
        let end = format!("\"{}", &rest[..hashes]);
        return Some(2 + hashes + inside.find(&end)? + end.len());
    }
    let mut letters = text.char_indices();
    let (_, quote) = letters.next().filter(|(_, first)| matches!(first, '"' | '\'' | '`'))?;
    let is_character = text[1..].starts_with('\\') || text.chars().nth(2) == Some('\'');
    if is_rust && quote != '"' && !is_character {
        return None;
    }
    while let Some((at, next)) = letters.next() {
        if next == '\\' {
            letters.next();
        } else if next == quote {
            return Some(at + 1);
        }
    }
    Some(text.len())
}

fn rust_doctests(text: &str) -> String {
    let (mut tests, mut open_fence) = (String::new(), None);
    for line in text.lines().map(str::trim_start) {
        let Some(line) = line.strip_prefix("///").or_else(|| line.strip_prefix("//!")) else {
            continue;
        };
        match (line.trim().strip_prefix("```"), open_fence) {
            (Some(language), None) => open_fence = Some(language),
            (Some(_), Some(_)) => open_fence = None,
            (None, Some("" | "rust" | "should_panic")) => tests.extend([line, "\n"]),
            (None, _) => {}
        }
    }
    tests
}

fn python_doctests(text: &str) -> String {
    let (mut tests, mut is_in_example) = (String::new(), false);
    for line in text.lines().map(str::trim) {
        let ends = line.is_empty() || line.starts_with("\"\"\"") || line.starts_with("'''");
        is_in_example = line.starts_with(">>> ") || is_in_example && !ends;
        if is_in_example {
            tests.extend([line, "\n"]);
        }
    }
    tests
}
