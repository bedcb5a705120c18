//! Advice for a name that is misspelt.

use automator_text::shortened;

/// Advice for a word that is not among `known`: the nearest, or else all of them.
pub(crate) fn choices(word: &str, known: &[&str]) -> String {
    let word = shortened(word, 64).to_lowercase();
    let likeness = |other: &&str| strsim::jaro_winkler(&word, &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|nearest| likeness(nearest) > 0.85) {
        Some(nearest) => format!("write `{nearest}` if you meant that"),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}
