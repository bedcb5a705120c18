//! `{{name}}` in commands and step files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The values of a flow's parameters, by name.
pub type Parameters = BTreeMap<String, String>;

/// The parameter that holds the words after the flow's name.
pub const INPUT: &str = "input";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{[ \t]*([\w-]+)[ \t]*\}\}").expect("the pattern is valid"));

/// The names that `texts` use, each once: `input` first, then in order of appearance.
pub fn placeholders<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut names: Vec<_> = texts
        .into_iter()
        .flat_map(|text| PLACEHOLDER.captures_iter(text))
        .map(|found| found[1].to_owned())
        .filter(|name| seen.insert(name.clone()))
        .collect();
    names.sort_by_key(|name| name != INPUT);
    names
}

/// Fills in one pass, so that a value is never expanded again. Unknown names stay as they are.
pub(super) fn substitute(text: &str, parameters: &Parameters) -> String {
    let value = |found: &Captures| parameters.get(&found[1]).map_or(&found[0], |v| v).to_owned();
    PLACEHOLDER.replace_all(text, value).into_owned()
}
