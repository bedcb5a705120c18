//! Finds the task boxes that an attempt lost, by their words alone. Each kind puts them back.

use std::collections::{HashMap, HashSet};

use automator_text::shortened;
use camino::Utf8Path;

use crate::End;

const MAX_QUOTED_CHARS: usize = 200;
/// Shorter words, such as "add" and "the", relate nothing.
const MIN_TELLING_CHARS: usize = 4;

/// What became of a box that is no longer there in its own words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// No other box can stand for it.
    Gone,
    /// A new box may stand for it, and only a reader can tell.
    Reworded,
}

impl Loss {
    pub fn tell(self, path: &Utf8Path, label: &str, end: &End<'_>) {
        let label = shortened(label, MAX_QUOTED_CHARS);
        end.remark(match self {
            Self::Gone => format!("a box vanished from {path}, and is back and open: {label}"),
            Self::Reworded => format!("a box in {path} was reworded or dropped: {label}"),
        });
    }
}

/// For the proof's remarks.
pub(crate) fn reworded_remark(label: &str) -> String {
    format!("reworded or dropped: {}", shortened(label, MAX_QUOTED_CHARS))
}

/// The lost boxes, by their places in `before`. A box that was moved, annotated, or split or
/// merged with all its words is not lost.
pub(crate) fn losses(before: &[&str], after: &[&str]) -> Vec<(usize, Loss)> {
    let mut missing: Vec<_> = before.iter().map(|label| words(label)).enumerate().collect();
    let mut new: Vec<_> = after.iter().map(|label| words(label)).collect();

    // Several boxes may say the same, so each stands for only one.
    let mut counts: HashMap<Vec<String>, usize> = HashMap::new();
    new.iter().for_each(|label| *counts.entry(label.clone()).or_default() += 1);
    let mut take = |label: &Vec<String>| {
        counts.get_mut(label).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    missing.retain(|(_, old)| !old.is_empty() && !take(old));
    new.retain(|label| take(label));

    let mut annotated = Vec::new();
    missing.retain(|(_, old)| {
        let found = new.iter().position(|label| label.starts_with(old));
        annotated.extend(found.map(|at| new.remove(at)));
        found.is_none()
    });

    let new_words: HashSet<&String> = new.iter().flatten().collect();
    missing.retain(|(_, old)| !old.iter().all(|word| new_words.contains(word)));

    let has_room = new.len() >= missing.len();
    let loss = |old: &[String]| {
        let is_telling = |word: &&String| word.chars().count() >= MIN_TELLING_CHARS;
        let is_related = old.iter().filter(is_telling).any(|word| new_words.contains(word));
        let is_merged = annotated.iter().any(|label| old.iter().all(|word| label.contains(word)));
        if has_room || is_related || is_merged { Loss::Reworded } else { Loss::Gone }
    };
    missing.iter().map(|(at, old)| (*at, loss(old))).collect()
}

/// A label's words in lower case, without a deferral and without the number in `Task 2.1:`, which
/// changes when boxes are reordered.
fn words(label: &str) -> Vec<String> {
    let lower = label.to_lowercase();
    let text = lower.split("(deferred:").next().unwrap_or_default();
    let all = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_numbering =
        |word: &&str| matches!(*word, "task" | "subtask") || word.chars().all(char::is_numeric);
    let has_more = !all.clone().all(|word| is_numbering(&word));
    all.skip_while(|word| has_more && is_numbering(word)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::Loss::{Gone, Reworded};
    use super::losses;

    const BEFORE: [&str; 3] = ["Task 1: Add the cart", "Task 2: Refund path", "Refund mail"];

    #[test]
    fn honest_edits_lose_nothing() {
        for after in [
            &["Refund mail", "Task 1: Refund path", "Task 2: **Add** the `cart`."][..],
            &[
                "Add the cart (see cart.rs)",
                "Refund path (deferred: no key)",
                "Refund mail",
                "More",
            ],
            &["Add the cart", "The path of a refund", "The mail for a refund"],
            &["Add the cart", "Mail and path of a refund"],
        ] {
            assert_eq!(losses(&BEFORE, after), [], "{after:?}");
        }
    }

    #[test]
    fn a_box_is_gone_unless_a_new_one_may_stand_for_it() {
        for (after, lost) in [
            (&["Add the cart"][..], &[(1, Gone), (2, Gone)][..]),
            (&["Add the cart", "Refund path, tested"], &[(2, Gone)]),
            (&["Add the cart", "Tidy up"], &[(1, Gone), (2, Gone)]),
            (&["Add the cart", "Refund path", "Notify the buyer"], &[(2, Reworded)]),
            (&["Add the cart", "Handle a refund"], &[(1, Reworded), (2, Reworded)]),
            (&["Add the cart", "Refund path and mail"], &[(2, Reworded)]),
        ] {
            assert_eq!(losses(&BEFORE, after), lost, "{after:?}");
        }
    }

    #[test]
    fn one_box_does_not_stand_for_its_twin() {
        assert_eq!(losses(&["Test it", "Test it"], &["Test it"]), [(1, Gone)]);
    }
}
