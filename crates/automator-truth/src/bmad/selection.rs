//! Turns what the user typed into stories of the board.

use std::collections::{BTreeSet, HashSet};

use automator_text::Diagnostic;

use super::id::epic_id;
use super::limits::MAX_KEY_BYTES;
use super::project::joined;
use super::{Project, Status, Story, StoryId};

const HOW_TO_SELECT: &str = "give ids (1.2), keys or ranges (1.2-2.3) of stories on the board";

/// Which stories the user asked for: all that any field names, or every story if none is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Ids, keys and ranges. One term may hold several, with commas between them.
    pub terms: Vec<String>,
    /// Whole epics.
    pub epics: Vec<String>,
    /// Positions in the epics documents, counted from 1, such as `1-5,8`.
    pub positions: Option<String>,
}

/// The stories that a selection names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected<'a> {
    /// Those with work left, in board order.
    pub stories: Vec<&'a Story>,
    /// The others, in board order: done, retired, closed in their own file, or with an unknown status.
    pub left_out: Vec<&'a Story>,
    /// Why some are left out.
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// Resolves a selection. Anything that is not understood, or names no story, is an error, and
    /// so is a story to run whose file cannot be read.
    pub fn select(&self, selection: &Selection) -> Result<Selected<'_>, Diagnostic> {
        let (mut chosen, mut named, mut warnings) = (BTreeSet::new(), HashSet::new(), Vec::new());
        for term in &selection.terms {
            named.extend(self.named(term.trim()));
            chosen.extend(self.listed(term)?);
        }
        for epic in selection.epics.iter().flat_map(|list| list.split(',')) {
            chosen.extend(self.in_epic(epic)?);
        }
        if let Some(positions) = &selection.positions {
            chosen.extend(self.at_positions(positions, &mut warnings)?);
        } else if selection.terms.is_empty() && selection.epics.is_empty() {
            chosen.extend(0..self.stories().len());
        }
        let (mut stories, mut left_out, mut unexpected) = (Vec::new(), Vec::new(), Vec::new());
        for index in chosen {
            let story = &self.stories()[index];
            if story.status.is_runnable() && story.closed_in().is_none() {
                // No step could be proven by this file, so each attempt would be paid for in vain.
                story.unreadable.clone().map_or(Ok(()), Err)?;
                stories.push(story);
                continue;
            }
            left_out.push(story);
            if story.status != Status::Done || named.contains(&index) {
                unexpected.push(story);
            }
        }
        warnings.extend(joined(&unexpected, |story| {
            let cause =
                format!("`{}` has the status `{}`, and is not run", story.key, story.written);
            let hint = "to run it, set a status such as `backlog`";
            (!story.status.is_runnable()).then(|| self.about_board(cause, hint))
        }));
        warnings.extend(joined(&unexpected, |story| {
            let (path, word) = story.closed_in().filter(|_| story.status.is_runnable())?;
            let cause = format!("story {} is `{word}` here, and is not run", story.item);
            let hint = "to run it, set `ready-for-dev` here; else correct the board";
            Some(Diagnostic::new(cause).in_file(path).with_hint(hint))
        }));
        Ok(Selected { stories, left_out, warnings })
    }

    /// The stories that an id, key or range names, whatever their status. `5.2` gives the parts
    /// of a split story, and a retired story gives way to a live one with its id.
    pub fn resolve(&self, term: &str) -> Result<Vec<&Story>, Diagnostic> {
        Ok(self.listed(term)?.into_iter().map(|index| &self.stories()[index]).collect())
    }

    /// Resolves a state document's `storyRange`, in its own order and each story once.
    pub fn resolve_range(&self, range: &[String]) -> Result<Vec<&Story>, Diagnostic> {
        let (mut stories, mut seen) = (Vec::new(), HashSet::new());
        for term in range {
            stories.extend(self.resolve(term)?.into_iter().filter(|story| seen.insert(&story.key)));
        }
        Ok(stories)
    }

    fn listed(&self, list: &str) -> Result<Vec<usize>, Diagnostic> {
        if let Some(index) = self.names.keys.get(list) {
            return Ok(vec![*index]);
        }
        let mut found = Vec::new();
        for term in list.split(',').map(str::trim) {
            let stories = match self.term(term) {
                _ if term.eq_ignore_ascii_case("all") => (0..self.stories().len()).collect(),
                stories if stories.is_empty() => {
                    let cause = format!("`{term}` names no story of the board");
                    return Err(self.about_board(cause, HOW_TO_SELECT));
                }
                stories => stories,
            };
            found.extend(stories);
        }
        Ok(found)
    }

    /// One name, or a range between two.
    pub(super) fn term(&self, term: &str) -> Vec<usize> {
        let named = self.named(term);
        let ranges = term
            .match_indices(['-', '–'])
            .filter(|_| term.len() <= 2 * MAX_KEY_BYTES)
            .map(|(at, dash)| self.between(term[..at].trim(), term[at + dash.len()..].trim()));
        std::iter::once(named).chain(ranges).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn named(&self, name: &str) -> Vec<usize> {
        let keys = &self.names.keys;
        match keys.get(name).or_else(|| keys.get(&name.to_lowercase())) {
            Some(index) => vec![*index],
            None => StoryId::parse(name).map(|id| self.with_id(&id)).unwrap_or_default(),
        }
    }

    fn with_id(&self, id: &StoryId) -> Vec<usize> {
        let exact = self.names.ids.get(id).map(Vec::as_slice).unwrap_or_default();
        let is_live = |index: &usize| self.stories()[*index].status != Status::Retired;
        let live: Vec<usize> = exact.iter().copied().filter(is_live).collect();
        match self.names.parts.get(id) {
            _ if !live.is_empty() => live,
            Some(parts) => parts.clone(),
            None => exact.to_vec(),
        }
    }

    /// Ranges go by id, so a story that was added at the end of the board is not missed.
    pub(super) fn between(&self, first: &str, last: &str) -> Vec<usize> {
        let ids =
            |name| self.named(name).into_iter().filter_map(|it| self.stories()[it].id.as_ref());
        match (ids(first).min(), ids(last).max()) {
            (Some(low), Some(high)) if low <= high => {
                self.names.ids.range(low..=high).flat_map(|(_, found)| found).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    fn in_epic(&self, written: &str) -> Result<Vec<usize>, Diagnostic> {
        let epic = epic_id(written);
        let found = self.board.places_in(&epic).to_vec();
        if found.is_empty() {
            let cause = format!("the board has no story in epic `{written}`");
            return Err(self.about_board(cause, "give an epic's number or name, as in `epic-2`"));
        }
        Ok(found)
    }

    /// Where the epics have no story headings, the board is the list.
    fn at_positions(
        &self,
        list: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<usize>, Diagnostic> {
        let ids: Vec<&StoryId> = self.epics.story_ids().collect();
        if ids.is_empty() {
            return Ok(positions(list, self.stories().len())?.into_iter().collect());
        }
        let mut found = Vec::new();
        for id in positions(list, ids.len())?.into_iter().map(|index| ids[index]) {
            let stories = self.with_id(id);
            if stories.is_empty() {
                let cause = format!("story {id} of the epics is not on the board, and is not run");
                warnings.push(self.about_board(cause, "run BMAD's sprint planning to add it"));
            }
            found.extend(stories);
        }
        Ok(found)
    }
}

/// Reads `all`, or numbers and ranges with commas between them, as indexes from 0.
fn positions(list: &str, total: usize) -> Result<BTreeSet<usize>, Diagnostic> {
    if list.trim().eq_ignore_ascii_case("all") {
        return Ok((0..total).collect());
    }
    let number = |text: &str| text.trim().parse().ok().filter(|it| (1..=total).contains(it));
    let mut indexes = BTreeSet::new();
    for part in list.split(',') {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let (from, to): (usize, usize) = number(from).zip(number(to)).ok_or_else(|| {
            Diagnostic::new(format!("`{}` is not a position from 1 to {total}", part.trim()))
                .with_hint("write positions like `1-5,8`, or select stories by id")
        })?;
        indexes.extend(from.min(to) - 1..from.max(to));
    }
    Ok(indexes)
}
