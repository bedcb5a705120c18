//! JSON with positions in its errors.

use std::collections::HashSet;

use serde::de::DeserializeOwned;

use crate::{Diagnostic, merge_conflict};

/// serde_json's own limit.
const MAX_DEPTH: usize = 128;
/// A parsed value takes up to a few hundred bytes, however short its text is.
const MAX_VALUES: usize = 1_000_000;

/// Parses `text` into any type, [`serde_json::Value`] included. A key given twice is refused.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    let text = text.trim_start_matches('\u{feff}');
    check_size(text)?;
    let parsed = serde_json::from_str(text);
    let is_well_formed = parsed.as_ref().err().is_none_or(serde_json::Error::is_data);
    if let Some(problem) = is_well_formed.then(|| repeated_key(text)).flatten() {
        return Err(problem);
    }
    parsed.map_err(|error| merge_conflict(text).unwrap_or_else(|| positioned(text, &error)))
}

/// Refuses JSON that has too many values to be parsed.
pub fn check_size(text: &str) -> Result<(), Diagnostic> {
    if text.len() > MAX_VALUES && text.matches([',', '{', '[']).nth(MAX_VALUES).is_some() {
        let cause = format!("the JSON has more commas and brackets than the limit of {MAX_VALUES}");
        return Err(Diagnostic::new(cause).with_hint("take out what is no setting"));
    }
    Ok(())
}

/// The offset of the last key of `path`. An array's items are named `"0"`, `"1"` and so on.
pub fn offset_of(text: &str, path: &[&str]) -> Option<usize> {
    walk(text, |open, offset| {
        open.iter().map(|level| level.name.as_str()).eq(path.iter().copied()).then_some(offset)
    })
}

fn positioned(text: &str, error: &serde_json::Error) -> Diagnostic {
    let words = error.to_string();
    let cause = words.rsplit_once(" at line ").map_or(words.as_str(), |(cause, _)| cause);
    let line = crate::lines(text).nth(error.line().saturating_sub(1));
    let offset = line.map_or(text.len(), |line| line.start + error.column().saturating_sub(1));
    let problem = if error.is_data() {
        Diagnostic::new(cause).with_hint("correct this value")
    } else if cause.starts_with("recursion limit") {
        Diagnostic::new(format!("the JSON reaches the limit of {MAX_DEPTH} levels of nesting"))
            .with_hint("look for brackets that are never closed")
    } else if text.get(offset..).is_some_and(|it| it.starts_with("//") || it.starts_with("/*")) {
        Diagnostic::new("invalid JSON: it cannot hold comments").with_hint("remove this one")
    } else {
        Diagnostic::new(format!("invalid JSON: {cause}"))
            .with_hint("correct the JSON at this place")
    };
    problem.at(text, offset)
}

fn repeated_key(text: &str) -> Option<Diagnostic> {
    walk(text, |open, offset| {
        let level = open.last_mut().filter(|level| level.next_index.is_none())?;
        let is_new = level.seen.insert(level.name.clone());
        (!is_new).then(|| {
            Diagnostic::new(format!("the key `{}` is given twice", level.name))
                .at(text, offset)
                .with_hint("keep one of the two")
        })
    })
}

/// An object or array that the walk is inside.
#[derive(Default)]
struct Level {
    /// The key or index of the current member.
    name: String,
    /// Only an array has one.
    next_index: Option<usize>,
    seen: HashSet<String>,
}

/// Calls `visit` at the start of each member, until it gives something.
fn walk<T>(text: &str, mut visit: impl FnMut(&mut [Level], usize) -> Option<T>) -> Option<T> {
    let (mut open, mut at, mut starts_member) = (Vec::<Level>::new(), 0, false);
    while let Some(&byte) = text.as_bytes().get(at) {
        let (string, length) = if byte == b'"' { string_at(text, at)? } else { (String::new(), 1) };
        if !byte.is_ascii_whitespace() {
            if starts_member && !matches!(byte, b']' | b'}') {
                let level = open.last_mut()?;
                level.name = level.next_index.map_or(string, |index| index.to_string());
                level.next_index = level.next_index.map(|index| index + 1);
                if let Some(found) = visit(&mut open, at) {
                    return Some(found);
                }
            }
            starts_member = matches!(byte, b'{' | b'[' | b',');
        }
        match byte {
            b'{' | b'[' if open.len() > MAX_DEPTH => return None,
            b'{' => open.push(Level::default()),
            b'[' => open.push(Level { next_index: Some(0), ..Level::default() }),
            b'}' | b']' => _ = open.pop(),
            _ => {}
        }
        at += length;
    }
    None
}

/// The string that starts at `at`, and its length as written.
fn string_at(text: &str, at: usize) -> Option<(String, usize)> {
    let mut values = serde_json::Deserializer::from_str(text.get(at..)?).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}
