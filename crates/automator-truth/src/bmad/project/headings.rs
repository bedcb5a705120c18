//! Which heading of the epics describes which row of the board.

use std::collections::HashMap;

use super::likeness::Words;
use crate::bmad::{EpicStory, Epics, Row, Status, StoryId};

/// A story's heading is sought among so many with its id.
const MAX_COMPARED: usize = 20;

/// The story headings, by the ways in which a key can point at one.
pub(super) struct Headings<'a> {
    stories: &'a [EpicStory],
    by_id: HashMap<&'a StoryId, Vec<usize>>,
    by_prefix: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Headings<'a> {
    pub fn of(epics: &'a Epics) -> Self {
        let mut headings =
            Self { stories: &epics.stories, by_id: HashMap::new(), by_prefix: HashMap::new() };
        for (index, story) in epics.stories.iter().enumerate() {
            headings.by_prefix.entry(&story.key_prefix).or_default().push(index);
            if let Some(id) = &story.id {
                headings.by_id.entry(id).or_default().push(index);
            }
        }
        headings
    }

    /// Each row's heading. Of several rows that point at one, the likest has it. If none shares a
    /// word with it, it is the only live row's, or nobody's.
    pub fn of_rows(&self, rows: &[Row]) -> Vec<Option<usize>> {
        let mut rivals: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, row) in rows.iter().enumerate() {
            self.pointed_at(row).into_iter().for_each(|it| rivals.entry(it).or_default().push(at));
        }
        let mut found = vec![None; rows.len()];
        for (heading, rivals) in rivals {
            if let [only] = rivals[..] {
                found[only] = Some(heading);
                continue;
            }
            let title = Words::of(&self.stories[heading].title);
            let shared = |at: usize| Words::of(&rows[at].key).shared_with(&title);
            let is_live = |at: usize| rows[at].status != Status::Retired;
            let is_clear = rivals.iter().filter(|at| is_live(**at)).count() == 1;
            let best = rivals.into_iter().rev().max_by_key(|at| (shared(*at), is_live(*at)));
            if let Some(best) = best.filter(|at| is_clear || shared(*at) > 0) {
                found[best] = Some(heading);
            }
        }
        found
    }

    /// The first two headings with this id, if it has several.
    pub fn repeats_of(&self, id: &StoryId) -> Option<[&'a EpicStory; 2]> {
        let indexes = self.by_id.get(id)?.first_chunk::<2>()?;
        Some(indexes.map(|index| &self.stories[index]))
    }

    /// Among headings with one id, the title that shares most words with the key wins, and then
    /// the one with criteria, since an overview often repeats the headings.
    fn pointed_at(&self, row: &Row) -> Option<usize> {
        let key = row.key.to_lowercase();
        let mut cuts = std::iter::once(key.len()).chain(key.rmatch_indices('-').map(|cut| cut.0));
        let shortest = row.id.as_ref().map_or(0, |id| id.as_str().len());
        let by_prefix =
            cuts.find_map(|at| self.by_prefix.get(&key[..at]).filter(|_| at >= shortest));
        let candidates = by_prefix.or_else(|| self.by_id.get(row.id.as_ref()?))?;
        candidates.iter().copied().take(MAX_COMPARED).rev().max_by_key(|index| {
            let story = &self.stories[*index];
            let title = story.title.to_lowercase();
            let words = title.split(|c: char| !c.is_alphanumeric());
            let shared = words.filter(|word| key.split('-').any(|part| part == *word)).count();
            (shared, !story.criteria.is_empty())
        })
    }
}
