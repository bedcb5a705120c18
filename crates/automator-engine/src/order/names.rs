//! Finds the item that an agent means, however it spells the id.

use std::collections::BTreeMap;

use automator_core::{ItemId, Plan};

/// A plan's items, by the letters and digits of their ids.
pub(super) struct Names<'a>(BTreeMap<Vec<String>, &'a ItemId>);

impl<'a> Names<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let items = plan.items().iter().filter(|item| !item.extra);
        Self(items.map(|item| (parts(item.id.as_str()), &item.id)).collect())
    }

    /// `1-2` is `1.2`, and so is `1-2-pay-by-card`. `1.2.3` and `1.2a` are not.
    pub fn find(&self, word: &str) -> Option<&'a ItemId> {
        let parts = parts(word);
        let is_title = |part: &String| !part.starts_with(|c: char| c.is_ascii_digit());
        let mut lengths = (1..=parts.len()).rev().filter(|&at| parts.get(at).is_none_or(is_title));
        lengths.find_map(|length| self.0.get(&parts[..length]).copied())
    }

    /// The items of the first list in a text. One that is named further on is only talked about.
    pub fn listed_in(&self, text: &str) -> Vec<&'a ItemId> {
        if let Some(whole) = self.0.get(&parts(text)) {
            return vec![whole];
        }
        let (mut found, mut other_words) = (Vec::new(), 0);
        let mut depth = 0_usize;
        for word in text.split([' ', ',', ';', '/']).filter(|word| !word.is_empty()) {
            depth += usize::from(word.starts_with('(') && !found.is_empty());
            match self.find(word) {
                _ if depth > 0 => depth -= usize::from(word.contains(')')),
                Some(item) => {
                    found.extend((!found.contains(&item)).then_some(item));
                    other_words = 0;
                }
                // Two words may stand between the ids of a list, as in `and item`.
                None if other_words == 2 => break,
                None => other_words += usize::from(!found.is_empty()),
            }
        }
        found
    }
}

fn parts(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    parts.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use automator_core::Item;

    use super::*;

    #[test]
    fn ids_are_found_in_any_dress() {
        let ids = ["1.1", "1.2", "1.10", "TP-007"];
        let plan = Plan::new(ids.map(|id| Item::new(id, id)).into()).unwrap();
        for (text, wanted) in [
            ("1.2", "1.2"),
            ("Item `1-10-pay-by-card`.", "1.10"),
            ("**1.2** (the cart, unlike 1.1), and item 1.10", "1.2 1.10"),
            ("1.2, since it has what 1.1 lacks", "1.2"),
            ("the cart (tp-007)", "TP-007"),
            ("1.2a or 1.2.3", ""),
        ] {
            let found: Vec<_> =
                Names::of(&plan).listed_in(text).iter().map(|id| id.as_str()).collect();
            assert_eq!(found.join(" "), wanted, "{text}");
        }
    }
}
