//! Gathers the built-in prompts from the kinds. `prompts` cannot, since the kinds depend on it.

use std::collections::BTreeMap;

use crate::{Prompts, bmad, flows, tasks};

/// The prompts that runs of every kind need.
const SHARED: &[(&str, &str)] = &[
    ("audit", include_str!("../prompts/audit.md")),
    ("fix", include_str!("../prompts/fix.md")),
    ("frame", include_str!("../prompts/frame.md")),
    ("infer", include_str!("../prompts/infer.md")),
];

impl Prompts {
    /// The text of our own prompts, by name, for a snapshot.
    pub fn built_in() -> BTreeMap<String, String> {
        let all = [SHARED, bmad::PROMPTS, tasks::PROMPTS, flows::PROMPTS];
        all.into_iter()
            .flatten()
            .map(|(name, text)| ((*name).to_owned(), (*text).to_owned()))
            .collect()
    }
}

impl Default for Prompts {
    fn default() -> Self {
        Self::from_jinja(Self::built_in())
    }
}
