//! Looks at files that only give hints, so that one which cannot be read counts as empty.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

pub(crate) fn text(file: &Utf8Path) -> String {
    String::from_utf8_lossy(&automator_fs::read(file).unwrap_or_default()).into_owned()
}

pub(crate) fn entries(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    automator_fs::list(folder).unwrap_or_default()
}

pub(crate) fn package_json(folder: &Utf8Path) -> Value {
    let text = text(&folder.join("package.json"));
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

pub(crate) fn has_any(folder: &Utf8Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).exists())
}
