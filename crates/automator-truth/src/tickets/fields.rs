//! The frontmatter of a tree's files. It looks like YAML and is not: `[1.10]` names entry 10.

use std::collections::BTreeMap;

use automator_text::lines;
use automator_text::markdown::frontmatter;

/// One name in an `after` list. Only a number that is not in quotes is a sibling's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Name {
    pub text: String,
    pub is_number: bool,
}

/// The unindented `key: value` lines of a file's frontmatter. Two are equal if they say the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields {
    values: BTreeMap<String, String>,
    /// The offset of the first line that begins a list in YAML's other form.
    pub(super) block_list: Option<usize>,
}

impl Fields {
    /// A file without frontmatter has no fields.
    pub fn parse(text: &str) -> Self {
        let mut fields = Self::default();
        let range = frontmatter(text).map_or(0..0, |found| found.yaml);
        for line in lines(&text[range.clone()]) {
            if line.text.trim_start().starts_with("- ") {
                fields.block_list.get_or_insert(range.start + line.start);
            } else if let Some((key, value)) = line.text.split_once(':')
                && !key.starts_with([' ', '\t', '#'])
            {
                fields.values.insert(key.trim().to_owned(), without_comment(value).to_owned());
            }
        }
        fields
    }

    /// A value without its quotes. An empty one is absent.
    pub fn text(&self, key: &str) -> Option<String> {
        self.values.get(key).map(|value| unquoted(value)).filter(|value| !value.is_empty())
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_lowercase().parse().ok()
    }

    pub(super) fn names(&self, key: &str) -> Vec<Name> {
        let value = self.values.get(key).map_or("", String::as_str);
        let inner =
            value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(value);
        let name = |item: &str| Name {
            text: unquoted(item),
            is_number: item.bytes().all(|byte| byte.is_ascii_digit()),
        };
        inner.split(',').map(str::trim).map(name).filter(|name| !name.text.is_empty()).collect()
    }

    /// Whether the file is a ticket's own description.
    pub(super) fn is_leaf(&self) -> bool {
        matches!(self.text("type").as_deref(), Some("story" | "spike" | "bug"))
    }

    /// What the file is the plan of, if it is one.
    pub fn plan_of(&self) -> Option<String> {
        self.text("ticket").filter(|_| !self.is_leaf())
    }
}

/// BMAD cuts a comment only after a quoted value or after three spaces.
fn without_comment(value: &str) -> &str {
    let trimmed = value.trim();
    if let Some(quote) = trimmed.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let mut ends = trimmed.match_indices(quote).skip(1).map(|(at, _)| at + 1);
        let closes = |end: &usize| {
            !trimmed[..end - 1].ends_with('\\') && trimmed[*end..].trim_start().starts_with('#')
        };
        return ends.find(closes).map_or(trimmed, |end| &trimmed[..end]);
    }
    value.split("   #").next().unwrap_or_default().trim()
}

fn unquoted(value: &str) -> String {
    let between = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (between('"'), between('\'')) {
        (Some(inner), _) => serde_json::from_str(value).unwrap_or_else(|_| inner.to_owned()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => value.to_owned(),
    }
}

/// A JSON string in which nothing can be taken for a comment or the end of a line.
pub(super) fn quoted(text: &str) -> String {
    let mut json = serde_json::Value::from(text).to_string().replace("   #", "   \\u0023");
    for end in ['\u{85}', '\u{2028}', '\u{2029}'] {
        json = json.replace(end, &format!("\\u{:04x}", u32::from(end)));
    }
    json
}
