//! What a task box means, in a story and in a task alike.

use automator_text::markdown::Checkbox;

/// Starts the line that keeps the old words of a box which may have been reworded or dropped.
const REWORDED: &str = "- Reworded or dropped, was: ";

/// Why a box is left for a person, if its label is marked `(deferred: reason)`.
pub fn deferral(label: &str) -> Option<&str> {
    const DEFERRED: &str = "(deferred:";
    let at = label.to_ascii_lowercase().find(DEFERRED)?;
    let (reason, _) = label[at + DEFERRED.len()..].rsplit_once(')')?;
    Some(reason.trim()).filter(|reason| !reason.is_empty())
}

/// A label that is struck through says that the work was dropped, whatever the box holds.
pub(crate) fn is_ticked(checkbox: &Checkbox) -> bool {
    let label = checkbox.label.trim_start_matches(['*', '_']);
    checkbox.checked && !["~~", "<s>", "<del>"].iter().any(|mark| label.starts_with(mark))
}

pub(crate) fn reworded_line(label: &str) -> String {
    format!("{REWORDED}{label}\n")
}

/// The labels that the [`reworded_line`]s of a text keep.
pub(crate) fn reworded_in(text: &str) -> Vec<String> {
    text.lines().filter_map(|line| line.strip_prefix(REWORDED)).map(str::to_owned).collect()
}
