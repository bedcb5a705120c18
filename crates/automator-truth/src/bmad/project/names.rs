//! Finds a story by its key or its id.

use std::collections::{BTreeMap, HashMap};

use super::Story;
use crate::bmad::StoryId;

/// The board's stories, by every name that they have.
#[derive(Clone, Debug, Default)]
pub(in crate::bmad) struct Names {
    pub keys: HashMap<String, usize>,
    pub ids: BTreeMap<StoryId, Vec<usize>>,
    pub parts: HashMap<StoryId, Vec<usize>>,
}

impl Names {
    pub fn of(stories: &[Story]) -> Self {
        let mut names = Self::default();
        for (index, story) in stories.iter().enumerate() {
            names.keys.insert(story.key.clone(), index);
            names.keys.entry(story.key.to_lowercase()).or_insert(index);
            let Some(id) = &story.id else { continue };
            names.ids.entry(id.clone()).or_default().push(index);
            if let Some(whole) = id.unsplit() {
                names.parts.entry(whole).or_default().push(index);
            }
        }
        names
    }
}
