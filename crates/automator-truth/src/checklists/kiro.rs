//! The lists of Kiro and cc-sdd, in which a task's number, and not its indent, says where it belongs.

use std::collections::HashSet;
use std::sync::LazyLock;

use automator_text::Diagnostic;
use automator_text::markdown::{Checkbox, Document};
use camino::Utf8Path;
use regex::Regex;

use super::group::number_of;
use super::grouping::Sorted;
use super::{BoxRole, Group, TaskBox};
use crate::bmad::disk;

/// A star straight after the box or the number. A formatter may have escaped it.
static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\\?\*\s*\d|\\?\*\s|\d+(?:\.\d+)*\.?\\?\*(?:[^*]|$))").expect("a valid pattern")
});
static BLOCKED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[_*]Blocked:(.*)[_*]").expect("a valid pattern"));

pub(super) fn groups(text: &str, document: &Document<'_>) -> Sorted {
    let mut sorted = Sorted::default();
    let (headings, boxes) = (document.headings(), document.checkboxes_with_any_mark());
    let mut numbered = headings.iter().filter(|it| top_number(it.title).is_some()).peekable();
    // The group of the last numbered box, and that box's indent.
    let mut last: Option<(usize, usize)> = None;
    for checkbox in &boxes {
        while let Some(heading) = numbered.next_if(|it| it.range.start < checkbox.range.start) {
            sorted.groups.push(new_group(heading.title, heading.range.start));
        }
        if top_number(checkbox.label).is_some() {
            sorted.groups.push(new_group(checkbox.label, checkbox.range.start));
        }
        let owner = match number_of(checkbox.label) {
            Some(number) => {
                let top = number.split('.').next();
                let owner = sorted.groups.iter().rposition(|it| Some(it.id.as_str()) == top);
                last = owner.map(|owner| (owner, checkbox.indent));
                owner
            }
            None => last.filter(|(_, indent)| checkbox.indent > *indent).map(|(owner, _)| owner),
        };
        match owner {
            Some(owner) => sorted.groups[owner].boxes.push(task_box(text, checkbox)),
            None => sorted.loose.push(task_box(text, checkbox)),
        }
    }

    let starts = sorted.groups.iter().map(|group| group.section.start);
    let mut borders: Vec<usize> = starts.chain(headings.iter().map(|it| it.range.start)).collect();
    borders.sort_unstable();
    for group in &mut sorted.groups {
        let last_line = group.boxes.last().map_or(group.section.start, |it| it.line.start);
        let next = borders.get(borders.partition_point(|border| *border <= last_line));
        group.section.end = next.copied().unwrap_or(text.len());
        settle_roles(group);
        group.blocked = blocked(text, group);
    }
    sorted
}

fn top_number(label: &str) -> Option<&str> {
    number_of(label).filter(|number| !number.contains(['.', 'T']))
}

fn new_group(label: &str, start: usize) -> Group {
    let id = top_number(label).unwrap_or_default().to_owned();
    Group { id, heading: label.to_owned(), section: start..start, ..Group::default() }
}

fn task_box(text: &str, checkbox: &Checkbox<'_>) -> TaskBox {
    let role = if OPTIONAL.is_match(checkbox.label) { BoxRole::Optional } else { BoxRole::Task };
    TaskBox { role, ..TaskBox::of(text, checkbox) }
}

/// The numbers above this one: `2` and `2.1` for `2.1.3`.
fn ancestors(task: &TaskBox) -> impl Iterator<Item = &str> {
    let number = task.number().unwrap_or_default();
    number.match_indices('.').map(|(at, _)| &number[..at])
}

/// An optional task takes its children with it, and a task with a required child is a heading.
fn settle_roles(group: &mut Group) {
    let is_all_optional = OPTIONAL.is_match(&group.heading);
    let optional = group.boxes.iter().filter(|it| it.role == BoxRole::Optional);
    let optional: HashSet<String> = optional.filter_map(TaskBox::number).map(Into::into).collect();
    for task in &mut group.boxes {
        if is_all_optional || ancestors(task).any(|number| optional.contains(number)) {
            task.role = BoxRole::Optional;
        }
    }
    let parents: HashSet<String> = group.tasks().flat_map(ancestors).map(Into::into).collect();
    for task in &mut group.boxes {
        if task.role == BoxRole::Task && task.number().is_some_and(|it| parents.contains(it)) {
            task.role = BoxRole::Parent;
        }
    }
}

/// A note that was left below a finished or optional task holds nothing.
fn blocked(text: &str, group: &Group) -> Option<String> {
    BLOCKED.captures_iter(&text[group.section.clone()]).find_map(|note| {
        let offset = group.section.start + note.get(0)?.start();
        let above = group.boxes.iter().rfind(|it| it.line.start <= offset);
        let holds = above.is_none_or(|it| it.is_left() || it.role == BoxRole::Parent);
        holds.then(|| note[1].trim_matches(['_', '*', ' ']).to_owned())
    })
}

/// Refuses a list of cc-sdd that its owner has not approved. Kiro itself keeps no such record.
pub fn check_approval(root: &Utf8Path, list: &Utf8Path) -> Result<(), Diagnostic> {
    let path = list.with_file_name("spec.json");
    let Some(text) = disk::read_if_present(root, &path)? else { return Ok(()) };
    automator_text::json::check_size(text.as_str()).map_err(|it| it.in_file(&path))?;
    let spec: serde_json::Value = serde_json::from_str(text.as_str()).map_err(|cause| {
        Diagnostic::new(format!("invalid JSON: {cause}")).in_file(&path).with_hint("correct it")
    })?;
    if spec.get("approvals").is_none() || spec["approvals"]["tasks"]["approved"] == true {
        return Ok(());
    }
    Err(Diagnostic::new("the tasks are not approved yet")
        .in_file(path)
        .with_hint("read them, and set `approvals.tasks.approved` to true"))
}
