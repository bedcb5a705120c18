//! The boxes of a story file or a spec.

use automator_text::markdown::{Document, Heading};
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

use super::tasks::{
    BoxKind, OpenBox, TaskBox, has_unboxed_task, task_boxes, tasks_heading, whole_label,
};
use crate::bmad::disk;
use crate::boxes::{is_ticked, reworded_in, reworded_line};

/// The boxes of a story file or a spec. Any text can be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checklist {
    under_tasks: Vec<TaskBox>,
    has_unboxed_task: bool,
    /// The label of each ticked box, in any section.
    pub ticked: Vec<String>,
    /// The old labels that [`Checklist::put_back`] has kept.
    pub reworded: Vec<String>,
}

impl Checklist {
    /// Reads a file's text.
    pub fn parse(text: &str) -> Self {
        let document = Document::parse(text);
        Self::read(text, &document, &document.headings())
    }

    pub(super) fn read(text: &str, document: &Document, headings: &[Heading]) -> Self {
        let boxes = document.checkboxes();
        let ticked = boxes.iter().enumerate().filter(|(_, item)| is_ticked(item));
        let ticked = ticked.map(|(at, item)| whole_label(document, item, boxes.get(at + 1)));
        Self {
            under_tasks: task_boxes(text, document, headings),
            has_unboxed_task: has_unboxed_task(document, headings),
            ticked: ticked.collect(),
            reworded: reworded_in(text),
        }
    }

    /// The label of each box under Tasks, ticked or not, that is no review's follow-up.
    pub fn tasks(&self) -> impl Iterator<Item = &str> {
        self.task_boxes().map(|task| task.label.as_str())
    }

    /// The open boxes under Tasks.
    pub fn open(&self) -> impl Iterator<Item = OpenBox> {
        let open = self.under_tasks.iter().filter(|it| !it.ticked);
        open.map(|it| OpenBox { label: it.label.clone(), kind: it.kind.clone() })
    }

    /// Whether there are tasks, and each is deferred. A task without a box counts too.
    pub fn is_all_deferred(&self) -> bool {
        !self.has_unboxed_task
            && self.task_boxes().next().is_some()
            && self.task_boxes().all(|task| matches!(task.kind, BoxKind::Deferred(_)))
    }

    /// Adds an open box under Tasks for each of `open`, and a line that keeps each of `reworded`.
    pub fn put_back(
        root: &Utf8Path,
        path: &Utf8Path,
        open: &[&str],
        reworded: &[&str],
    ) -> Result<(), Diagnostic> {
        let boxes = open.iter().map(|label| format!("- [ ] {label}\n"));
        let lines: String = boxes.chain(reworded.iter().map(|it| reworded_line(it))).collect();
        let change = |text: &mut Text| {
            let (at, lead) = top_of_tasks(text.as_str());
            text.replace(at..at, &format!("{lead}{lines}"));
            Ok(())
        };
        disk::edit(root, path, change, |text| lines.lines().all(|line| text.contains(line)))
    }

    /// Opens every box that is ticked.
    pub fn untick_all(root: &Utf8Path, path: &Utf8Path) -> Result<(), Diagnostic> {
        let ticks = |text: &str| -> Vec<_> {
            let boxes = Document::parse(text).checkboxes();
            boxes.iter().filter(|item| item.checked).map(|item| item.mark.clone()).collect()
        };
        let change = |text: &mut Text| {
            ticks(text.as_str()).into_iter().rev().for_each(|mark| text.replace(mark, "[ ]"));
            Ok(())
        };
        disk::edit(root, path, change, |text| ticks(text).is_empty())
    }

    fn task_boxes(&self) -> impl Iterator<Item = &TaskBox> {
        self.under_tasks.iter().filter(|it| it.kind != BoxKind::ReviewFollowUp)
    }
}

/// Where a new box counts as a task, and what must stand before it there. The end of the section
/// would not do, since a review's follow-ups may be there.
fn top_of_tasks(text: &str) -> (usize, &'static str) {
    if let Some(heading) = tasks_heading(&Document::parse(text).headings()) {
        let end = heading.range.end;
        return (end, if text[..end].ends_with('\n') { "\n" } else { "\n\n" });
    }
    // The title may be a bold line. A new heading would then hide the boxes under that.
    let checklist = Checklist::parse(text);
    let first = checklist.tasks().next().unwrap_or_default();
    let boxes = Document::with_nothing_hidden(text).checkboxes();
    match boxes.iter().find(|item| !item.label.is_empty() && first.starts_with(item.label)) {
        Some(item) => (item.range.start, ""),
        None => (text.len(), "\n\n## Tasks\n\n"),
    }
}
