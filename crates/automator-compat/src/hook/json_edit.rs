//! Changes one value of a well-formed JSON text, and leaves every other byte alone.

use std::ops::Range;

use automator_text::{Text, json};
use serde::de::IgnoredAny;

use crate::json::Json;

/// Replaces the value at `path`, or adds it as the last member of its object or array.
pub(super) fn set(text: &mut Text, path: &[&str], value: &Json) -> Option<()> {
    if let Some(member) = member(text.as_str(), path) {
        text.replace(member.value, &serde_json::to_string(value).ok()?);
        return Some(());
    }
    let (name, parent) = path.split_last()?;
    let all = text.as_str();
    let container = member(all, parent)?.value;
    let closer = container.end - 1;
    let content_end = all[..closer].trim_end().len();
    let key = if all[closer..].starts_with('}') { format!("\"{name}\": ") } else { String::new() };
    let (outer, unit) = (indent_at(all, container.start), unit(all));
    let lines = value.pretty();
    let lines = lines.lines().enumerate().map(|(index, line)| {
        let depth = (line.len() - line.trim_start().len()) / 2 + 1;
        let key = if index == 0 { key.as_str() } else { "" };
        format!("\n{outer}{}{key}{}", unit.repeat(depth), line.trim_start())
    });
    let added: String = lines.collect();
    if content_end == container.start + 1 {
        text.replace(content_end..closer, &format!("{added}\n{outer}"));
    } else {
        text.replace(content_end..content_end, &format!(",{added}"));
    }
    Some(())
}

/// Takes out the member at `path`, with one of the commas beside it.
pub(super) fn remove(text: &mut Text, path: &[&str]) -> Option<()> {
    let all = text.as_str();
    let Member { start, value } = member(all, path)?;
    let (before, after) = (all[..start].trim_end(), all[value.end..].trim_start());
    let range = match (before.strip_suffix(','), after.strip_prefix(',')) {
        (Some(kept), _) => kept.len()..value.end,
        (None, Some(next)) => start..all.len() - next.trim_start().len(),
        (None, None) => before.len()..all.len() - after.len(),
    };
    text.replace(range, "");
    Some(())
}

struct Member {
    start: usize,
    value: Range<usize>,
}

fn member(text: &str, path: &[&str]) -> Option<Member> {
    let past_space = |at: usize| text.len() - text[at..].trim_start().len();
    let end_of = |at: usize| {
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<IgnoredAny>();
        values.next()?.ok().map(|_| at + values.byte_offset())
    };
    let start = if path.is_empty() { past_space(0) } else { json::offset_of(text, path)? };
    let after = past_space(end_of(start)?);
    let value = if text[after..].starts_with(':') { past_space(after + 1) } else { start };
    Some(Member { start, value: value..end_of(value)? })
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
    &line[..line.len() - line.trim_start().len()]
}

/// One level of the text's own indentation.
fn unit(text: &str) -> &str {
    let first = text.find('"').map(|key| indent_at(text, key));
    first.filter(|indent| !indent.is_empty()).unwrap_or("  ")
}
