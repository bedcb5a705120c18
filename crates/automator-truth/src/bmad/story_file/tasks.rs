use std::collections::HashSet;
use std::ops::Range;

use automator_text::markdown::{Checkbox, Document, Heading};
use automator_text::{lines, shortened};

use super::{is_titled, starts_with};
use crate::boxes::{deferral, is_ticked, reworded_in};

/// Each nested box holds a copy of its parent's reason.
const MAX_REASON_CHARS: usize = 500;
const REVIEW_TITLES: [&str; 3] = ["review follow", "review finding", "code review follow"];

/// How the heading may start. A project's document language can translate it.
const TASK_TITLES: [&str; 13] = [
    "task",
    "subtask",
    "implementation task",
    "development task",
    "technical task",
    "tarefas",
    "tareas",
    "tâches",
    "aufgaben",
    "задачи",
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

/// A box under Tasks. A ticked one is a task or a follow-up, and never deferred.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TaskBox {
    pub label: String,
    pub kind: BoxKind,
    pub ticked: bool,
}

/// The first heading of tasks.
pub(super) fn tasks_heading<'a>(headings: &'a [Heading<'a>]) -> Option<&'a Heading<'a>> {
    headings.iter().find(|heading| TASK_TITLES.iter().any(|words| is_titled(heading, words)))
}

/// A missed box would let unfinished work pass, so where the markdown is in doubt, a second and
/// cruder reading adds what it finds.
pub(super) fn task_boxes(text: &str, document: &Document, headings: &[Heading]) -> Vec<TaskBox> {
    let mut found = boxes_in(document, headings);
    if document.stray_mark().is_some() || tasks_heading(headings).is_none() {
        let text = with_plain_headings(text);
        let all = Document::with_nothing_hidden(&text);
        let known: HashSet<_> = found.iter().map(|it| (it.label.clone(), it.ticked)).collect();
        let more = boxes_in(&all, &all.headings());
        found.extend(more.into_iter().filter(|it| !known.contains(&(it.label.clone(), it.ticked))));
    }
    found
}

/// Whether a task is listed without a box, as in the template of BMAD's build skill. Nested items
/// are details, and the criteria, notes and findings that follow the tasks are no tasks.
pub(super) fn has_unboxed_task(document: &Document, headings: &[Heading]) -> bool {
    let Some(heading) = tasks_heading(headings) else { return false };
    let ends_tasks = |line: &str| {
        let mut titles = ["acceptance", "note"].iter().chain(&REVIEW_TITLES);
        !line.starts_with([' ', '\t']) && titles.any(|words| starts_with(line, words))
    };
    let lines = document.lines_in(heading.section.clone()).iter().map(|line| line.text);
    let lines = lines.take_while(|line| !ends_tasks(line));
    lines.filter(|line| reworded_in(line).is_empty()).any(|line| {
        let Some((mark, words)) = line.split_once(' ') else { return false };
        let is_number = mark.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
        (is_number || matches!(mark, "-" | "*" | "+"))
            && words.contains(char::is_alphabetic)
            && !words.trim_start().starts_with('[')
            && deferral(words).is_none()
    })
}

/// Makes headings of bold and underlined lines, and drops `#` lines, which in code are comments.
fn with_plain_headings(text: &str) -> String {
    let below = lines(text).map(|line| line.text.trim()).skip(1).chain([""]);
    let (mut plain, mut is_bold_style) = (String::new(), false);
    for (line, below) in lines(text).map(|line| line.text).zip(below) {
        let is_tasks = || TASK_TITLES.iter().any(|words| starts_with(line, words));
        let is_underlined = line.starts_with(char::is_alphabetic)
            && (below.starts_with("---") || below.starts_with("==="));
        let is_bold =
            line.starts_with("**") && line.trim_end().trim_end_matches(':').ends_with("**");
        let is_cramped =
            line.starts_with('#') && !line.trim_start_matches('#').starts_with([' ', '\t']);
        is_bold_style |= is_bold && is_tasks();
        let mark = match line {
            _ if line.starts_with("# ") && !is_tasks() => continue,
            _ if is_underlined || (is_bold || is_cramped) && is_tasks() => "## ",
            // Such a line may only group tasks, so it does not end them.
            _ if is_bold && is_bold_style => "### ",
            _ => "",
        };
        plain.extend([mark, line, "\n"]);
    }
    plain
}

/// Sections in order, without those that lie within another.
struct Sections(Vec<Range<usize>>);

impl Sections {
    fn titled(headings: &[Heading], titles: &[&str]) -> Self {
        let is_wanted = |heading: &&Heading| titles.iter().any(|words| is_titled(heading, words));
        let mut all: Vec<_> =
            headings.iter().filter(is_wanted).map(|it| it.section.clone()).collect();
        all.dedup_by(|inner, outer| inner.end <= outer.end);
        Self(all)
    }

    fn hold(&self, item: &Checkbox) -> bool {
        let at = self.0.partition_point(|section| section.end <= item.range.start);
        self.0.get(at).is_some_and(|section| section.contains(&item.range.start))
    }
}

fn boxes_in(document: &Document, headings: &[Heading]) -> Vec<TaskBox> {
    let tasks = Sections::titled(headings, &TASK_TITLES);
    let reviews = Sections::titled(headings, &REVIEW_TITLES);
    let boxes = document.checkboxes();
    let mut found = Vec::new();
    let mut excused: Option<(usize, BoxKind)> = None;
    for (index, item) in boxes.iter().enumerate() {
        excused = excused.filter(|(indent, _)| item.indent > *indent);
        if !tasks.hold(item) {
            continue;
        }
        let label = whole_label(document, item, boxes.get(index + 1));
        if is_ticked(item) {
            let is_follow_up = reviews.hold(item) || is_tagged_by_review(&label);
            let kind = if is_follow_up { BoxKind::ReviewFollowUp } else { BoxKind::Task };
            found.push(TaskBox { label, kind, ticked: true });
            continue;
        }
        let inherited = || excused.as_ref().map(|(_, kind)| kind.clone());
        let kind = excuse(&label, reviews.hold(item)).or_else(inherited);
        excused = excused.or_else(|| kind.clone().map(|kind| (item.indent, kind)));
        found.push(TaskBox { label, kind: kind.unwrap_or(BoxKind::Task), ticked: false });
    }
    found
}

/// The label with the lines that it wraps onto.
pub(super) fn whole_label(document: &Document, item: &Checkbox, next: Option<&Checkbox>) -> String {
    let below = document.lines_in(item.range.end..next.map_or(usize::MAX, |next| next.range.start));
    let wrapped = below.iter().take_while(|line| line.text.starts_with([' ', '\t']));
    let wrapped = wrapped.map(|line| line.text.trim());
    let wrapped = wrapped.take_while(|text| !text.is_empty() && !text.starts_with("- "));
    std::iter::once(item.label).chain(wrapped).collect::<Vec<_>>().join(" ")
}

fn excuse(label: &str, in_review: bool) -> Option<BoxKind> {
    match deferral(label) {
        Some(reason) => Some(BoxKind::Deferred(shortened(reason, MAX_REASON_CHARS))),
        None if in_review || is_tagged_by_review(label) => Some(BoxKind::ReviewFollowUp),
        None => None,
    }
}

fn is_tagged_by_review(label: &str) -> bool {
    let lower = label.to_ascii_lowercase();
    lower.trim_start_matches(['*', '_', '`', '~']).starts_with("[review]")
        || lower.contains("[ai-review]")
}
