//! The form of reasons and names.

use automator_core::ItemId;
use automator_text::{printable, shortened};
use sha2::{Digest, Sha256};

/// A reason goes into the journal, a prompt and a notice, so it has a bound.
const LONGEST_REASON: usize = 12_000;

const SHOWN: usize = 20;

pub(crate) fn bounded(reason: &str) -> String {
    shortened(printable(reason).trim_end(), LONGEST_REASON)
}

/// Names some paths, and counts the rest.
pub fn listed(paths: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = paths.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match paths.len().saturating_sub(SHOWN) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// The first of many lines, and a count of the rest.
pub(crate) fn shown(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    const LINES: usize = 100;
    let more = lines.len().checked_sub(LINES).filter(|more| *more > 0);
    lines.take(LINES).chain(more.map(|more| format!("and {more} more such files"))).collect()
}

/// Names an item's turn, which lasts from its opening until it lands or is set aside.
pub(crate) fn turn_name(item: &ItemId, turn: u32) -> String {
    format!("{}-try{turn}", automator_runs::safe_name(item.as_str()))
}

/// Whether a name from [`turn_name`] is this item's.
pub(crate) fn is_turn_of(name: &str, item: &ItemId) -> bool {
    let whose = name.rsplit_once("-try").map(|(item, _)| item);
    whose == Some(&automator_runs::safe_name(item.as_str()))
}

/// A short text that differs whenever `value` does.
pub(crate) fn digest(value: &serde_json::Value) -> String {
    let hash = Sha256::digest(value.to_string());
    hash.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
