use std::ops::Range;

use super::Value;
use super::decode::decode_source;
use crate::Diagnostic;

/// One key of a block mapping, or one item of a block list, with its places in the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The key without its quotes. A list item has none, and its `key_range` is the hyphen.
    pub key: String,
    /// The key as written.
    pub key_range: Range<usize>,
    /// The value as written, without a trailing comment. If there is no value, an empty range
    /// just after the colon.
    pub value_range: Range<usize>,
    /// All its lines, with the last line end.
    pub range: Range<usize>,
    /// The keys nested under it, duplicates included.
    pub children: Vec<Entry>,
    /// The items of the block list under it.
    pub items: Vec<Entry>,
    pub(super) after_colon: usize,
}

impl Entry {
    /// The value as written in `text`, which must be the text that was scanned.
    pub fn raw<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.value_range.clone()).unwrap_or_default()
    }

    /// Decodes the value by the real grammar. A null gives `None`.
    pub fn value(&self, text: &str) -> Result<Option<Value>, Diagnostic> {
        self.decoded(text).map_err(|(problem, offset)| problem.at(text, offset))
    }

    /// Finding an error's line takes a pass over the text, so that is left to who shows it.
    fn decoded(&self, text: &str) -> Result<Option<Value>, (Diagnostic, usize)> {
        let before = text.get(self.range.start..self.key_range.start).unwrap_or_default();
        let is_item = self.key.is_empty() && text.get(self.key_range.clone()) == Some("-");
        // A quoted key's value may follow its colon at once, as in JSON.
        let head = " ".repeat(before.len()) + if is_item { "-" } else { "k: " };
        // The decoder would end a comment at a character such as NEL, and read on.
        let is_quoted = self.children.is_empty() && self.raw(text).starts_with(['"', '\'']);
        let end = if is_quoted { self.value_range.end } else { self.range.end };
        let rest = text.get(self.after_colon..end).unwrap_or_default();
        match decode_source(&format!("{head}{rest}")) {
            Ok(Some(Value::Map(mut pairs))) => Ok(pairs.pop().map(|(_, value)| value)),
            Ok(Some(Value::List(mut items))) => Ok(items.pop()),
            Ok(_) => Ok(None),
            Err((problem, offset)) => {
                Err((problem, self.after_colon + offset.saturating_sub(head.len())))
            }
        }
    }

    /// The value as text, taken as written where it is not valid YAML. Nulls, lists and
    /// mappings give `None`.
    pub fn scalar(&self, text: &str) -> Option<String> {
        let raw = self.raw(text);
        if !self.children.is_empty() || !self.items.is_empty() {
            return None;
        }
        if raw.starts_with(char::is_alphanumeric) && !raw.contains('\n') {
            return (!matches!(raw, "null" | "Null" | "NULL")).then(|| raw.to_owned());
        }
        match self.decoded(text) {
            Ok(Some(Value::Text(decoded))) => Some(decoded),
            // An unquoted `{placeholder}` is a mapping to YAML, and text to its author.
            Ok(Some(Value::Map(pairs))) if pairs.is_empty() && raw != "{}" => Some(raw.to_owned()),
            Ok(_) => None,
            Err(_) => Some(unquoted(raw).to_owned()),
        }
    }
}

pub(super) fn unquoted(raw: &str) -> &str {
    let inside = |mark| raw.strip_prefix(mark)?.strip_suffix(mark);
    inside('"').or_else(|| inside('\'')).unwrap_or(raw)
}

/// Follows a path of keys. A key on the path that is given twice is an error.
pub fn find<'a>(
    text: &str,
    entries: &'a [Entry],
    path: &[&str],
) -> Result<Option<&'a Entry>, Diagnostic> {
    let Some((key, rest)) = path.split_first() else { return Ok(None) };
    let mut matches = entries.iter().filter(|entry| entry.key == *key);
    match (matches.next(), matches.next()) {
        (_, Some(second)) => Err(crate::merge_conflict(text).unwrap_or_else(|| {
            Diagnostic::new(format!("the key `{key}` is given twice"))
                .at(text, second.key_range.start)
                .with_hint("keep one of the two")
        })),
        (Some(entry), None) if !rest.is_empty() => find(text, &entry.children, rest),
        (found, None) => Ok(found),
    }
}
