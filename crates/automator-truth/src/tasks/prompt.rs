//! `PROMPT.md`: the definition of a task.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use automator_text::Diagnostic;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::outline::{self, Outline, Section, from_first_word, labelled, list_item, strip_words};
use super::{Reference, ReviewKind, TaskId, dependencies, pattern};

const DEFAULT_REVIEW_LEVEL: u32 = 2;

static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern("`([^`]+)`"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let checkpoint = r"(plan|code|test)[- ]review\s+checkpoint";
    let added = r"review\s+override:[\s*]*(plan|code|test)";
    pattern(&format!(r"(?i)(?:^(?:[^\pL\pN]|\[x\])*|\*\*)(?:{checkpoint}|{added})"))
});

/// What a `PROMPT.md` says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prompt {
    /// From the heading, else from the folder's name.
    pub(super) id: Option<TaskId>,
    /// From the heading, else the folder's name.
    pub name: String,
    /// The author's estimate.
    pub(super) size: Size,
    /// 0 is no review; 1 adds plan reviews, 2 code reviews and 3 test reviews.
    pub(super) review_level: u32,
    /// The tasks that must be done first.
    pub dependencies: Vec<Reference>,
    /// The paths and patterns that the task expects to change.
    pub file_scope: Vec<String>,
    /// The steps, in the order of the file.
    pub steps: Vec<PromptStep>,
    /// The boxes under Completion Criteria.
    pub criteria: Vec<String>,
    /// The repositories that its execution target and its segments name.
    pub(super) repositories: BTreeSet<String>,
    /// What stops the task from running.
    pub(super) errors: Vec<Diagnostic>,
    /// What may not be read as its author meant.
    pub(super) warnings: Vec<Diagnostic>,
}

/// One step of a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PromptStep {
    /// Its number. There may be gaps.
    pub number: u32,
    /// Its title.
    pub title: String,
    /// The first line of each box.
    pub(super) boxes: Vec<String>,
    /// The reviews that it must pass, in order, by the review level and the prompt's markers.
    pub reviews: Vec<ReviewKind>,
}

/// How large a task is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Size {
    /// Small.
    S,
    /// Medium.
    #[default]
    M,
    /// Large.
    L,
}

impl Size {
    /// Reads the first letter of a word, in either case.
    pub fn parse(word: &str) -> Option<Self> {
        let first = word.get(..1)?;
        [Self::S, Self::M, Self::L]
            .into_iter()
            .find(|size| size.as_str().eq_ignore_ascii_case(first))
    }

    /// Its letter.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::S => "S",
            Self::M => "M",
            Self::L => "L",
        }
    }
}

impl Prompt {
    /// Reads the prompt of the folder called `folder_name`. Problems are collected, never fatal.
    pub fn parse(text: &str, folder_name: &str) -> Self {
        let outline = Outline::parse(text);
        let mut warnings = outline.near_misses();
        let (id, name) = identity(&outline, folder_name, &mut warnings);
        let (dependencies, guessed) = dependencies::read(&outline, id.as_ref());
        warnings.extend(guessed);
        let review_level = review_level(&outline, &mut warnings);
        let mut sizes = outline.document.lines().iter().filter_map(|line| labelled(line, "Size"));
        let criteria = outline.section("Completion Criteria").into_iter();
        let criteria = criteria.flat_map(|heading| outline.boxes(&heading.section));
        Self {
            errors: errors(&outline, id.as_ref()),
            id,
            name,
            size: sizes.find_map(|size| Size::parse(size.value)).unwrap_or_default(),
            review_level,
            dependencies,
            file_scope: file_scope(&outline),
            steps: steps(&outline, review_level),
            criteria: criteria.map(|checkbox| checkbox.label.to_owned()).collect(),
            repositories: repositories(&outline),
            warnings,
        }
    }
}

fn errors(outline: &Outline, id: Option<&TaskId>) -> Vec<Diagnostic> {
    if let Some(damage) = outline.damage() {
        return vec![damage];
    }
    let no_id = id.is_none().then(|| {
        Diagnostic::new("the task has no id").with_hint("start with `# Task: AB-1 - Name`")
    });
    let no_steps = outline.steps.is_empty().then(|| {
        let problem = Diagnostic::new("the task has no steps")
            .with_hint("head each step `### Step 1: Title`, with its checkboxes below");
        match outline.section("Step").or_else(|| outline.section("Steps")) {
            Some(heading) => problem.at(outline.text, heading.range.start),
            None => problem,
        }
    });
    no_id.into_iter().chain(no_steps).chain(outline.repeated_steps()).collect()
}

fn identity(
    outline: &Outline,
    folder_name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> (Option<TaskId>, String) {
    let folder_id = TaskId::leading(folder_name);
    let mut titles = outline.headings.iter().filter(|heading| heading.level == 1);
    let Some((heading, (id, name))) = titles.find_map(|found| Some((found, title(found.title)?)))
    else {
        return (folder_id, folder_name.to_owned());
    };
    if let Some(other) = folder_id.filter(|other| *other != id) {
        let warning = format!("the heading says {id}, but the folder says {other}");
        let hint = "make them agree; a finished task is known by its folder's name";
        warnings
            .push(Diagnostic::new(warning).at(outline.text, heading.range.start).with_hint(hint));
    }
    (Some(id), if name.is_empty() { folder_name } else { name }.to_owned())
}

fn title(heading: &str) -> Option<(TaskId, &str)> {
    let heading = outline::trim(heading);
    let labelled = strip_words(heading, "task").and_then(|rest| rest.strip_prefix(':'));
    let rest = labelled.unwrap_or(heading).trim_start();
    let id = TaskId::leading(rest)?;
    let name = rest[id.as_str().len()..].trim_start();
    Some((id, name.strip_prefix(['-', '–', '—', ':']).or(name.is_empty().then_some(""))?.trim()))
}

fn review_level(outline: &Outline, warnings: &mut Vec<Diagnostic>) -> u32 {
    let heading = outline.section("Review Level");
    let written =
        heading.and_then(|heading| strip_words(outline::trim(heading.title), "Review Level"));
    let digits = written.map(|rest| outline::leading_digits(from_first_word(rest)));
    if let Some(level) = digits.and_then(|digits| digits.parse().ok()) {
        return level;
    }
    let mut lines = outline.document.lines().iter();
    let bold = lines.find(|line| labelled(line, "Review Level").is_some_and(|it| it.opens_line));
    let unread = heading.map(|heading| heading.range.start).or(bold.map(|line| line.start));
    warnings.extend(unread.map(|offset| {
        Diagnostic::new(format!("this review level is not read, so it is {DEFAULT_REVIEW_LEVEL}"))
            .at(outline.text, offset)
            .with_hint("write a heading such as `## Review Level: 1`")
    }));
    DEFAULT_REVIEW_LEVEL
}

fn file_scope(outline: &Outline) -> Vec<String> {
    let items = outline.section_lines("File Scope").iter().filter_map(|line| list_item(line.text));
    let paths = items.filter_map(|item| match CODE_SPAN.captures(item) {
        Some(span) => span.get(1).map(|path| path.as_str().trim()),
        None => item.split_whitespace().next(),
    });
    paths.map(str::to_owned).collect()
}

/// The review markers within one step.
#[derive(Default)]
struct Markers {
    /// Reviews of these kinds happen here and not in every step.
    checkpoints: Vec<ReviewKind>,
    /// These happen here whatever the level.
    added: Vec<ReviewKind>,
}

fn markers(outline: &Outline, step: &Section) -> Markers {
    let mut markers = Markers::default();
    for line in outline.document.lines_in(step.body.clone()) {
        for found in MARKER.captures_iter(&CODE_SPAN.replace_all(line.text, "code")) {
            let kind = |group| ReviewKind::parse(found.get(group)?.as_str());
            markers.checkpoints.extend(kind(1));
            markers.added.extend(kind(2));
        }
    }
    markers
}

fn steps(outline: &Outline, level: u32) -> Vec<PromptStep> {
    let marked: Vec<Markers> = outline.steps.iter().map(|step| markers(outline, step)).collect();
    let is_moved = |kind| marked.iter().any(|markers| markers.checkpoints.contains(&kind));
    let own_checkpoint = |kind| is_moved(kind).then_some(kind);
    let checkpoints = [
        own_checkpoint(ReviewKind::Plan),
        own_checkpoint(ReviewKind::Code),
        own_checkpoint(ReviewKind::Test).or(own_checkpoint(ReviewKind::Code)),
    ];
    let build = |(index, (step, markers)): (usize, (&Section, &Markers))| {
        let is_exempt = step.number == 0 || index + 1 == marked.len();
        let kinds = ReviewKind::ALL.iter().copied().zip(checkpoints).zip(1..);
        let reviews = kinds.filter(|((kind, checkpoint), from_level)| {
            let is_here = checkpoint.map_or(!is_exempt, |at| markers.checkpoints.contains(&at));
            markers.added.contains(kind) || level >= *from_level && is_here
        });
        PromptStep {
            number: step.number,
            title: step.title.to_owned(),
            boxes: outline.boxes(&step.body).map(|found| found.label.to_owned()).collect(),
            reviews: reviews.map(|((kind, _), _)| kind).collect(),
        }
    };
    outline.steps.iter().zip(&marked).enumerate().map(build).collect()
}

fn repositories(outline: &Outline) -> BTreeSet<String> {
    let after = |text, label| strip_words(from_first_word(text), label).map(from_first_word);
    let target = outline.section_lines("Execution Target").iter();
    let target =
        target.filter_map(|line| after(line.text, "repo").or(after(line.text, "workspace")));
    let inline = outline.document.lines().iter().filter_map(|line| labelled(line, "Repo"));
    let inline = inline.filter(|found| found.opens_line).map(|found| found.value);
    let segments = outline.headings.iter().filter(|heading| heading.level == 4);
    let segments = segments.filter(|heading| heading.title.contains(':'));
    let segments = segments.filter_map(|heading| after(heading.title, "segment"));
    let graph = outline.section_lines("Segment DAG").iter().filter_map(|line| list_item(line.text));
    let named = target.chain(inline).chain(segments).chain(graph.flat_map(|edge| edge.split("->")));
    let ids = named.filter_map(|text| Some(text.split_whitespace().next()?.trim_matches('`')));
    let ids = ids.filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
    ids.filter(|id| !id.is_empty()).map(str::to_lowercase).collect()
}
