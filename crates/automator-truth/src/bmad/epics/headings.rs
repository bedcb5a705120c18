//! Cuts an epics document into the sections of its epics and stories.

use std::collections::HashSet;

use automator_text::markdown::Document;
use automator_text::{Diagnostic, lines};

use crate::bmad::id::{epic_id, strip_word};
use crate::bmad::{Board, StoryId};

const COLONS: [char; 2] = [':', '：'];
/// A bold line that stands for a heading ends where a story's usual heading would.
const BOLD_LEVEL: usize = 3;

pub(super) enum Kind {
    Epic(String),
    Story { id: Option<StoryId>, key_prefix: String },
}

pub(super) struct Section<'a> {
    pub kind: Kind,
    pub title: String,
    pub line: usize,
    pub body: Vec<&'a str>,
    level: usize,
}

/// The stories on the board.
pub(super) struct Known {
    ids: HashSet<StoryId>,
    keys: HashSet<String>,
}

impl Known {
    pub fn on(board: Option<&Board>) -> Self {
        let rows = board.map(Board::stories).unwrap_or_default();
        Self {
            ids: rows.iter().filter_map(|row| row.id.clone()).collect(),
            keys: rows.iter().map(|row| row.key.to_lowercase()).collect(),
        }
    }
}

/// The sections, and a merge conflict if the text has one.
///
/// A stray fence can hide half a document. So a hidden heading counts, and with it the lines
/// after it, when the board has that story and no visible heading does.
pub(super) fn sections<'a>(text: &'a str, known: &Known) -> (Vec<Section<'a>>, Option<Diagnostic>) {
    let flattened = without_nested_fences(text);
    let document = Document::parse(&flattened);
    let visible: HashSet<usize> = document.lines().iter().map(|line| line.start).collect();
    let shown = document.lines().iter().filter_map(|line| opening(line.text, known)?.into_id());
    let shown: HashSet<StoryId> = shown.collect();
    let is_lost = |section: &Section| {
        matches!(&section.kind, Kind::Story { id: Some(id), .. }
            if known.ids.contains(id) && !shown.contains(id))
    };
    let (mut sections, mut is_open, mut in_stray_fence) = (Vec::<Section>::new(), false, false);
    let mut in_gherkin = false;
    for (number, line) in (1..).zip(lines(text)) {
        let is_visible = visible.contains(&line.start);
        let fence = line.text.trim().strip_prefix("```");
        in_gherkin =
            !is_visible && fence.map_or(in_gherkin, |info| info.to_lowercase().contains("gherkin"));
        // Criteria are often fenced. Other fenced text is an example.
        let is_criterion = in_gherkin && fence.is_none() && level_of(line.text) == 0;
        let opened = opening(line.text, known).filter(|it| {
            is_visible || is_lost(it) || in_stray_fence && matches!(it.kind, Kind::Epic(_))
        });
        in_stray_fence = !is_visible && (in_stray_fence || opened.is_some());
        if let Some(section) = opened {
            sections.push(Section { line: number, ..section });
            is_open = true;
        } else if let Some(section) = sections.last_mut()
            && (is_visible || in_stray_fence || is_criterion)
        {
            is_open &= !section.ends_at(line.text);
            section.body.extend(is_open.then_some(line.text));
        }
    }
    (sections, document.merge_conflict())
}

impl Section<'_> {
    fn into_id(self) -> Option<StoryId> {
        match self.kind {
            Kind::Story { id, .. } => id,
            Kind::Epic(_) => None,
        }
    }

    fn ends_at(&self, line: &str) -> bool {
        (1..=self.level).contains(&level_of(line))
            && criteria_label(line).is_none()
            && super::declared::after_label(line).is_none()
    }
}

/// Authors nest a fence that names a language inside another. Blanking the inner pair makes
/// CommonMark see the one block that they meant.
fn without_nested_fences(text: &str) -> String {
    let mut flattened = String::with_capacity(text.len());
    let (mut depth, mut outer) = (0_usize, 0);
    for line in text.split_inclusive('\n') {
        let info = line.trim().trim_start_matches('`');
        let ticks = line.trim().len() - info.len();
        let before = depth;
        if ticks >= 3 && !info.contains('`') {
            match depth {
                0 => (depth, outer) = (1, ticks),
                _ if ticks < outer => {}
                _ if info.is_empty() => depth -= 1,
                _ => depth += 1,
            }
        }
        match depth != before && depth.max(before) > 1 {
            true => flattened.push_str(&line.replace('`', " ")),
            false => flattened.push_str(line),
        }
    }
    flattened
}

pub(super) fn level_of(line: &str) -> usize {
    let marked = line.trim_start_matches(' ');
    let rest = marked.trim_start_matches('#');
    let is_heading = rest.starts_with(char::is_whitespace) && !line.starts_with("    ");
    if is_heading { marked.len() - rest.len() } else { 0 }
}

fn opening<'a>(line: &str, known: &Known) -> Option<Section<'a>> {
    let level = level_of(line);
    if level == 0 && !line.starts_with("**") {
        return None;
    }
    let words = line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '~');
    let after =
        |word| strip_word(words, word).filter(|rest| !rest.starts_with(char::is_alphabetic));
    let (kind, rest) = match (level, after("epic"), after("story")) {
        (1..=3, Some(rest), _) => epic(rest.trim_start())?,
        (2..=4, _, Some(rest)) => story(rest.trim_start(), |name| name.contains(char::is_numeric))?,
        (0, _, Some(rest)) => story(rest.trim_start(), |_| false).filter(|it| has_colon(it.1))?,
        (2..=4, None, None) => {
            story(words, |name| known.keys.contains(name)).filter(|it| has_colon(it.1))?
        }
        _ => return None,
    };
    let (title, level) = (title(rest, level == 0), if level == 0 { BOLD_LEVEL } else { level });
    Some(Section { kind, title, line: 0, body: Vec::new(), level })
}

fn epic(words: &str) -> Option<(Kind, &str)> {
    let end = words.find(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-' | '_'));
    let (name, rest) = words.split_at(end.unwrap_or(words.len()));
    let is_id =
        name.starts_with(|c: char| c.is_ascii_digit()) || !name.is_empty() && has_colon(rest);
    is_id.then(|| (Kind::Epic(epic_id(name.trim_end_matches(['.', '-']))), rest))
}

/// A story's id, or else a name before a colon that `is_name` accepts.
fn story(words: &str, is_name: impl Fn(&str) -> bool) -> Option<(Kind, &str)> {
    if let Some((id, rest)) = StoryId::leading(words, |_| true) {
        let key_prefix = id.as_str().to_lowercase().replace('.', "-");
        return Some((Kind::Story { id: Some(id), key_prefix }, rest));
    }
    let (name, rest) = words.split_at(words.find(COLONS)?);
    let key_prefix = name.trim().to_lowercase().replace('.', "-");
    let is_named = !key_prefix.contains(' ') && is_name(&key_prefix);
    is_named.then_some((Kind::Story { id: None, key_prefix }, rest))
}

/// What follows an id, past a remark such as `(Extra)`.
fn past_remark(rest: &str) -> &str {
    let rest = rest.trim_start_matches([' ', '\t', '*']);
    let past = rest.strip_prefix('(').and_then(|remark| remark.split_once(')'));
    past.map_or(rest, |(_, past)| past.trim_start())
}

fn has_colon(rest: &str) -> bool {
    past_remark(rest).starts_with(COLONS)
}

fn title(rest: &str, is_bold: bool) -> String {
    let title =
        past_remark(rest).trim_start_matches([':', '：', '-', '–', '—', '.', ' ', '\t', '*']);
    let title = title.split_once("**").filter(|_| is_bold).map_or(title, |(bold, _)| bold);
    title.trim_end().trim_end_matches(" #").replace("**", "").trim().to_owned()
}

/// What follows the label, if this line opens the criteria.
pub(super) fn criteria_label(line: &str) -> Option<&str> {
    let rest = strip_word(plain(line), "acceptance criteria")?;
    Some(rest.split_once([':', '：']).map_or("", |(_, rest)| rest.trim_matches(['*', '_', ' '])))
}

/// A line from its first word on, past bullets, numbers and emphasis.
pub(super) fn plain(line: &str) -> &str {
    line.trim_start_matches(|c: char| !c.is_alphabetic())
}
