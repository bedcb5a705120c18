//! Looks at files that only give hints, so that one which cannot be read counts as empty.

use automator_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use serde_json::Value;

pub(crate) fn text(file: &Utf8Path) -> String {
    Text::decode(&automator_fs::read(file).unwrap_or_default()).as_str().to_owned()
}

pub(crate) fn entries(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    automator_fs::list(folder).unwrap_or_default()
}

pub(crate) fn package_json(folder: &Utf8Path) -> Value {
    json(&text(&folder.join("package.json")))
}

/// A key given twice is accepted, as it is by the package managers.
pub(crate) fn json(text: &str) -> Value {
    if automator_text::json::check_size(text).is_err() {
        return Value::Null;
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

pub(crate) fn has_any(folder: &Utf8Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).exists())
}

/// Compiles one of this crate's own patterns.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
