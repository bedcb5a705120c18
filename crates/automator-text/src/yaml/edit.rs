use std::ops::Range;

use super::{Entry, find, scan_within};
use crate::{Diagnostic, Text};

/// Writes any text as a double-quoted scalar on one line, which is also a JSON string.
///
/// It never holds `---`, since some readers split frontmatter wherever they see that.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for next in text.chars() {
        let is_hazard = next.is_control()
            || matches!(next, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
            || next == '-' && quoted.ends_with("--");
        match next {
            '"' | '\\' => quoted.extend(['\\', next]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if is_hazard => quoted.push_str(&format!("\\u{:04x}", u32::from(next))),
            _ => quoted.push(next),
        }
    }
    quoted + "\""
}

/// Sets the value at a path of keys, and adds the keys that are missing.
///
/// `value` is YAML on one line, such as the result of [`quote`]. A trailing comment stays.
pub fn set(text: &mut Text, path: &[&str], value: &str) -> Result<(), Diagnostic> {
    set_within(text, 0..text.as_str().len(), path, value)
}

/// Like [`set`], in a part of the text such as its frontmatter. After an error, nothing changed.
pub fn set_within(
    text: &mut Text,
    within: Range<usize>,
    path: &[&str],
    value: &str,
) -> Result<(), Diagnostic> {
    let (range, with) = plan(text.as_str(), within.clone(), path, value)?;
    let mut edited = text.clone();
    edited.replace(range, &with);
    let (old, new) = (text.as_str(), edited.as_str());
    let entries = scan_within(new, within.start..within.end + new.len() - old.len());
    if find(new, &entries, path)?.map(|entry| entry.raw(new)) != Some(value) {
        return Err(Diagnostic::new(format!("`{}` cannot be set to {value}", path.join(".")))
            .with_hint("set it by hand"));
    }
    *text = edited;
    Ok(())
}

type Edit = (Range<usize>, String);

fn plan(text: &str, within: Range<usize>, path: &[&str], value: &str) -> Result<Edit, Diagnostic> {
    let entries = scan_within(text, within.clone());
    for known in (1..=path.len()).rev() {
        match find(text, &entries, &path[..known])? {
            Some(entry) if known == path.len() => return Ok(replacement(text, entry, value)),
            Some(parent) => return nested(text, parent, &path[known..], value),
            None => {}
        }
    }
    let at = entries.last().map_or(within.end, |last| last.range.end);
    let margin = entries.last().map_or(String::new(), |last| margin(text, last));
    Ok((at..at, new_lines(text, at, &margin, path, value)))
}

fn replacement(text: &str, entry: &Entry, value: &str) -> Edit {
    let gap = &text[entry.after_colon..entry.value_range.start];
    if gap.is_empty() || gap.contains('\n') {
        (entry.after_colon..entry.value_range.end, format!(" {value}"))
    } else {
        (entry.value_range.clone(), value.to_owned())
    }
}

fn nested(text: &str, parent: &Entry, path: &[&str], value: &str) -> Result<Edit, Diagnostic> {
    let at = parent.range.end;
    if let Some(last) = parent.children.last() {
        return Ok((at..at, new_lines(text, at, &margin(text, last), path, value)));
    }
    if !matches!(parent.raw(text), "" | "{}" | "null" | "~") {
        return Err(Diagnostic::new(format!("`{}` is not a block of keys", parent.key))
            .at(text, parent.key_range.start)
            .with_hint("write each of its keys on a line of its own"));
    }
    let lines = new_lines(text, at, &(margin(text, parent) + "  "), path, value);
    Ok((parent.after_colon..at, format!("{}{lines}", &text[parent.value_range.end..at])))
}

fn margin(text: &str, entry: &Entry) -> String {
    text[entry.range.start..entry.key_range.start].replace('\u{feff}', "")
}

/// A text without a final line end stays without one.
fn new_lines(text: &str, at: usize, margin: &str, path: &[&str], value: &str) -> String {
    let key_line = |(depth, key): (usize, &&str)| {
        let is_plain = key.starts_with(char::is_alphabetic)
            && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
            && !key.contains("---");
        let key = if is_plain { (*key).to_owned() } else { quote(key) };
        format!("{margin}{}{key}:", "  ".repeat(depth))
    };
    let keys = path.iter().enumerate().map(key_line).collect::<Vec<_>>().join("\n");
    match text.get(..at) {
        Some(before) if at > 0 && !before.ends_with('\n') => format!("\n{keys} {value}"),
        _ => format!("{keys} {value}\n"),
    }
}
