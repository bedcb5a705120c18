//! Sorts the boxes of a list into groups, where headings make the groups.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use automator_text::markdown::{Document, Heading};
use regex::Regex;

use super::group::number_of;
use super::{Group, TaskBox};

static PHASE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\bphase\s+(\d+(?:\.\d+)*[a-z]?)").expect("a valid pattern"));
const LOOSE_ID: &str = "ungrouped";
const MAX_SLUG_CHARS: usize = 40;

/// The boxes of a list, each in one of three places.
#[derive(Default)]
pub(super) struct Sorted {
    pub groups: Vec<Group>,
    /// Those that count, and are in no group.
    pub loose: Vec<TaskBox>,
    /// Those that the tool does not take for tasks.
    pub uncounted: Vec<TaskBox>,
}

/// As in OpenSpec itself, a box counts in a fence or a comment too.
pub(super) fn openspec(text: &str, document: &Document<'_>) -> Sorted {
    let mut headings = at_level(document.headings(), 2);
    let ends: Vec<usize> = headings.iter().skip(1).map(|next| next.range.start).collect();
    for (heading, end) in headings.iter_mut().zip(ends.into_iter().chain([text.len()])) {
        heading.section.end = end;
    }
    let boxes = Document::with_nothing_hidden(text).checkboxes_with_any_mark();
    under(&headings, boxes.iter().map(|it| TaskBox::of(text, it)), group_number)
}

pub(super) fn spec_kit(text: &str, document: &Document<'_>) -> Sorted {
    let phases = |level| -> Vec<_> {
        let headings = at_level(document.headings(), level).into_iter();
        headings.filter(|heading| PHASE.is_match(heading.title)).collect()
    };
    let headings = Some(phases(2)).filter(|found| !found.is_empty()).unwrap_or_else(|| phases(3));
    let mut boxes = document.checkboxes_with_any_mark();
    // The template's legend explains the mark `[P]` in a line that looks like a box.
    boxes.retain(|it| &text[it.mark.clone()] != "[P]");
    let mut sorted = under(&headings, boxes.iter().map(|it| TaskBox::of(text, it)), phase_number);
    let has_id = |it: &TaskBox| it.number().is_some_and(|number| number.starts_with('T'));
    (sorted.loose, sorted.uncounted) = sorted.loose.into_iter().partition(has_id);
    sorted
}

fn phase_number(title: &str) -> Option<&str> {
    Some(PHASE.captures(title)?.get(1)?.as_str())
}

/// That of `2. Pay`, and that of `Phase 2: Pay`.
fn group_number(title: &str) -> Option<&str> {
    let starts_as_phase = PHASE.find(title).is_some_and(|found| found.start() == 0);
    number_of(title).or_else(|| phase_number(title).filter(|_| starts_as_phase))
}

/// The groups are the highest headings that part the boxes, so a file's one title is none.
pub(super) fn plain(text: &str, document: &Document<'_>) -> Sorted {
    let boxes: Vec<_> = document.checkboxes().iter().map(|it| TaskBox::of(text, it)).collect();
    let mut headings = document.headings();
    headings.retain(|heading| !within(&boxes, &heading.section).is_empty());
    let levels: BTreeSet<usize> = headings.iter().map(|heading| heading.level).collect();
    let parts_them = |level: &usize| {
        let first = headings.iter().find(|heading| heading.level == *level);
        first.is_some_and(|first| within(&boxes, &first.section).len() < boxes.len())
    };
    let level = levels.iter().copied().find(parts_them).or(levels.last().copied());
    under(&at_level(headings, level.unwrap_or_default()), boxes.into_iter(), group_number)
}

fn within<'a>(boxes: &'a [TaskBox], section: &Range<usize>) -> &'a [TaskBox] {
    let index = |offset| boxes.partition_point(|it| it.line.start < offset);
    &boxes[index(section.start)..index(section.end)]
}

fn at_level(mut headings: Vec<Heading<'_>>, level: usize) -> Vec<Heading<'_>> {
    headings.retain(|heading| heading.level == level);
    headings
}

fn under(
    headings: &[Heading<'_>],
    boxes: impl Iterator<Item = TaskBox>,
    number: fn(&str) -> Option<&str>,
) -> Sorted {
    let group = |heading: &Heading<'_>| Group {
        id: number(heading.title).map_or_else(|| slug(heading.title), str::to_owned),
        heading: heading.title.to_owned(),
        section: heading.range.start..heading.section.end,
        ..Group::default()
    };
    let mut sorted = Sorted { groups: headings.iter().map(group).collect(), ..Sorted::default() };
    for task in boxes {
        let begun = sorted.groups.partition_point(|it| it.section.start <= task.line.start);
        match sorted.groups[..begun].last_mut() {
            Some(group) if group.section.contains(&task.line.start) => group.boxes.push(task),
            _ => sorted.loose.push(task),
        }
    }
    sorted
}

fn slug(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MAX_SLUG_CHARS).collect();
    if slug.is_empty() { "group".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

impl Sorted {
    /// The groups that have a task, in the file's order and with unique ids. The loose boxes make
    /// one more, which stands where the first of them does.
    pub fn into_groups(self) -> Vec<Group> {
        let mut groups = self.groups;
        let (id, heading) = (LOOSE_ID.to_owned(), "The boxes outside any group".to_owned());
        groups.push(Group { id, heading, boxes: self.loose, ..Group::default() });
        groups.retain(|group| group.tasks().next().is_some());
        groups.sort_by_key(|group| group.boxes[0].line.start);
        let mut taken = HashSet::new();
        for group in &mut groups {
            let (wanted, mut count) = (group.id.clone(), 1);
            while !taken.insert(group.id.clone()) {
                count += 1;
                group.id = format!("{wanted}_{count}");
            }
        }
        groups
    }
}
