//! Whether two names are for the same story, by their words. Ids alone cannot tell, since a second
//! board or a renumbering uses them again.

use std::collections::BTreeSet;

const FILLERS: [&str; 7] = ["and", "for", "from", "spec", "story", "the", "with"];
/// So many letters of a word are compared, which makes `auth` and `authentication` one.
const STEM_CHARS: usize = 4;
const MAX_WORDS: usize = 64;

/// The words that carry the meaning of a title, a key or a file's name.
pub(super) struct Words(BTreeSet<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let words = name.split(|c: char| !c.is_alphabetic()).take(MAX_WORDS).map(str::to_lowercase);
        let words = words.filter(|word| word.len() > 2 && !FILLERS.contains(&word.as_str()));
        Self(words.map(|word| word.chars().take(STEM_CHARS).collect()).collect())
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    fn is_like(&self, other: &Self) -> bool {
        let shared = self.shared_with(other);
        shared > 2 || 2 * shared > self.0.len().min(other.0.len())
    }
}

/// Whether both sides have words, and no name of one is like a name of the other.
pub(super) fn are_unrelated(one: &[&str], other: &[&str]) -> bool {
    let [one, other] = [one, other].map(|names| {
        let words = names.iter().map(|name| Words::of(name));
        words.filter(|words| !words.0.is_empty()).collect::<Vec<_>>()
    });
    let is_matched = |name: &Words| other.iter().any(|it| name.is_like(it));
    !one.is_empty() && !other.is_empty() && !one.iter().any(is_matched)
}
