use automator_text::markdown::{Checkbox, Document, Heading};

use super::is_titled;

/// How the heading may start. A project's document language can translate it.
const TASK_TITLES: [&str; 11] = [
    "task",
    "subtask",
    "implementation task",
    "tarefas",
    "tareas",
    "tâches",
    "aufgaben",
    "Задачи",
    "任务",
    "タスク",
    "작업",
];

/// An unticked box under a story's Tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenBox {
    /// Its text.
    pub label: String,
    /// Why it is open.
    pub kind: BoxKind,
}

/// Why a box is open. A nested box is of its open parent's kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxKind {
    /// The work is not finished.
    Task,
    /// A review left it for later.
    ReviewFollowUp,
    /// It is marked `(deferred: reason)`, and this is the reason.
    Deferred(String),
}

pub(super) fn open_boxes(document: &Document, headings: &[Heading]) -> Vec<OpenBox> {
    let under = |wanted: &[&str]| -> Vec<_> {
        let is_wanted = |heading: &&Heading| wanted.iter().any(|words| is_titled(heading, words));
        headings.iter().filter(is_wanted).map(|heading| heading.section.clone()).collect()
    };
    let tasks = under(&TASK_TITLES);
    let reviews = under(&["review follow", "review finding", "code review follow"]);
    let boxes = document.checkboxes();
    let mut open = Vec::new();
    let mut excused: Option<(usize, BoxKind)> = None;
    for (index, item) in boxes.iter().enumerate() {
        excused = excused.filter(|(indent, _)| item.indent > *indent);
        if item.checked || !tasks.iter().any(|section| section.contains(&item.range.start)) {
            continue;
        }
        let label = whole_label(document, item, boxes.get(index + 1));
        let in_review = reviews.iter().any(|section| section.contains(&item.range.start));
        let inherited = || excused.as_ref().map(|(_, kind)| kind.clone());
        let kind = excuse(&label, in_review).or_else(inherited);
        excused = excused.or_else(|| kind.clone().map(|kind| (item.indent, kind)));
        open.push(OpenBox { label, kind: kind.unwrap_or(BoxKind::Task) });
    }
    open
}

/// The label with the lines that it wraps onto.
fn whole_label(document: &Document, item: &Checkbox, next: Option<&Checkbox>) -> String {
    let below = document.lines_in(item.range.end..next.map_or(usize::MAX, |next| next.range.start));
    let wrapped = below.iter().take_while(|line| line.text.starts_with([' ', '\t']));
    let wrapped = wrapped.map(|line| line.text.trim());
    let wrapped = wrapped.take_while(|text| !text.is_empty() && !text.starts_with("- "));
    std::iter::once(item.label).chain(wrapped).collect::<Vec<_>>().join(" ")
}

fn excuse(label: &str, in_review: bool) -> Option<BoxKind> {
    const DEFERRED: &str = "(deferred:";
    let lower = label.to_ascii_lowercase();
    let marked = lower.find(DEFERRED).and_then(|at| label[at + DEFERRED.len()..].rsplit_once(')'));
    let tag = lower.trim_start_matches(['*', '_', '`']);
    match marked.map(|(reason, _)| reason.trim()) {
        Some(reason) if !reason.is_empty() => Some(BoxKind::Deferred(reason.to_owned())),
        _ if in_review || tag.starts_with("[review]") || tag.contains("[ai-review]") => {
            Some(BoxKind::ReviewFollowUp)
        }
        _ => None,
    }
}
