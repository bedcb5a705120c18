use std::collections::HashSet;
use std::ops::Range;

use automator_text::markdown::{Checkbox, Document, Heading};
use automator_text::{lines, shortened};

use super::{is_titled, starts_with};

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

/// A missed box would let unfinished work pass, so where the markdown is in doubt, a second and
/// cruder reading adds what it finds.
pub(super) fn open_boxes(text: &str, document: &Document, headings: &[Heading]) -> Vec<OpenBox> {
    let mut open = open_in(document, headings);
    if document.stray_mark().is_some() || Sections::titled(headings, &TASK_TITLES).0.is_empty() {
        let text = with_plain_headings(text);
        let all = Document::with_nothing_hidden(&text);
        let known: HashSet<String> = open.iter().map(|it| it.label.clone()).collect();
        let more = open_in(&all, &all.headings());
        open.extend(more.into_iter().filter(|it| !known.contains(&it.label)));
    }
    open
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

fn open_in(document: &Document, headings: &[Heading]) -> Vec<OpenBox> {
    let tasks = Sections::titled(headings, &TASK_TITLES);
    let reviews = Sections::titled(headings, &REVIEW_TITLES);
    let boxes = document.checkboxes();
    let mut open = Vec::new();
    let mut excused: Option<(usize, BoxKind)> = None;
    for (index, item) in boxes.iter().enumerate() {
        excused = excused.filter(|(indent, _)| item.indent > *indent);
        if item.checked || !tasks.hold(item) {
            continue;
        }
        let label = whole_label(document, item, boxes.get(index + 1));
        let inherited = || excused.as_ref().map(|(_, kind)| kind.clone());
        let kind = excuse(&label, reviews.hold(item)).or_else(inherited);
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
        Some(reason) if !reason.is_empty() => {
            Some(BoxKind::Deferred(shortened(reason, MAX_REASON_CHARS)))
        }
        _ if in_review || tag.starts_with("[review]") || tag.contains("[ai-review]") => {
            Some(BoxKind::ReviewFollowUp)
        }
        _ => None,
    }
}
