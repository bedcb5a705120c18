//! The line in a story file's body that states its status.

use std::ops::Range;

use automator_text::markdown::{Document, frontmatter};
use automator_text::{Line, Text};

use crate::bmad::StoryId;
use crate::bmad::id::strip_word;
use crate::bmad::status::leading_words;

/// A `Status:` line under a heading with one of these words is about something else.
const OTHER_SUBJECTS: [&str; 7] =
    ["review", "result", "record", "notes", "task", "criteria", "log"];

pub(super) fn set_in_body(text: &mut Text, word: &str, add_if_missing: bool) {
    let content = text.as_str();
    let document = Document::parse(content);
    let (range, with) = match find(&document) {
        Some(range) if range.is_empty() => (range, format!(" {word}")),
        Some(range) => (range, word.to_owned()),
        None if add_if_missing => {
            let body = frontmatter(content).map_or(0, |found| found.body);
            let title = document.headings().into_iter().next().filter(|first| first.level == 1);
            let at = title.map_or(body, |title| title.range.end);
            let gap = if at == 0 { "" } else { "\n" };
            // A rule right below would make a heading of the line.
            let next = content[at..].trim_start_matches([' ', '\t']);
            let below = if next.starts_with("---") || next.starts_with("===") { "\n" } else { "" };
            (at..at, format!("{gap}Status: {word}\n{below}"))
        }
        None => return,
    };
    text.replace(range, &with);
}

/// The words of the body's status. The range is empty if the status is blank.
pub(super) fn find(document: &Document) -> Option<Range<usize>> {
    let (mut in_preamble, mut muted_below) = (true, None);
    let mut lines = document.lines().iter().filter(|line| !line.text.trim().is_empty()).peekable();
    while let Some(line) = lines.next() {
        let level = line.text.bytes().take_while(|byte| *byte == b'#').count();
        muted_below = muted_below.filter(|muted| level == 0 || level > *muted);
        let label =
            after_label(line.text, in_preamble, level > 0).filter(|_| muted_below.is_none());
        match label {
            Some(rest) if level > 0 && leading_words(rest).is_empty() => {
                let below = lines.peek().filter(|next| !next.text.starts_with('#'));
                if let Some(next) = below {
                    return Some(words_in(
                        next,
                        after_label(next.text, false, false).unwrap_or(next.text),
                    ));
                }
            }
            Some(rest) => return Some(words_in(line, rest)),
            None if level > 2 || level == 2 && !is_story_title(line.text) => {
                let title = line.text.to_lowercase();
                let mut words = title.split(|c: char| !c.is_alphabetic());
                let is_other =
                    words.any(|word| OTHER_SUBJECTS.iter().any(|it| word.starts_with(it)));
                muted_below = muted_below.or(is_other.then_some(level));
                in_preamble = false;
            }
            None => {}
        }
    }
    None
}

/// `## Story 1.1: Review page` opens the file, where `## Review 2` opens a section.
fn is_story_title(heading: &str) -> bool {
    let words = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_named = ["story", "epic"].iter().any(|word| strip_word(words, word).is_some());
    is_named && words.contains(char::is_numeric) || StoryId::from_key(words).is_some()
}

/// `rest` is the end of `line`.
fn words_in(line: &Line, rest: &str) -> Range<usize> {
    let (start, words) = (line.end() - rest.len(), leading_words(rest));
    start + words.start..start + words.end
}

/// What follows `Status:`. Before the first section, it may be indented or follow other fields.
fn after_label(line: &str, in_preamble: bool, is_heading: bool) -> Option<&str> {
    let is_indented = line.starts_with([' ', '\t']);
    // A finding in a nested list ends like a sentence, as in `**Status:** It is fixed.`
    if is_indented && (!in_preamble || line.trim_end().ends_with('.')) {
        return None;
    }
    let marked = line.match_indices(['|', '·', '•', '*', '—', ';']).take(32);
    // These marks are common in prose too, so only a capital makes a field of what follows.
    let is_apart = |at: usize| {
        [", ", ". ", "  ", "\t", " - ", " / "].iter().any(|gap| line[..at].ends_with(gap))
    };
    let spaced = line.match_indices("Status").filter(|(at, _)| is_apart(*at)).take(1);
    let later = marked.chain(spaced).filter(|_| in_preamble && !is_heading);
    std::iter::once(0).chain(later.map(|(at, _)| at)).find_map(|at| {
        let words = line[at..].trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
        let rest = strip_word(words, "status")?.trim_start_matches(['*', '_', ' ', '\t']);
        let bare = (is_heading && rest.is_empty()).then_some(rest);
        rest.strip_prefix([':', '：']).or(bare).map(|rest| rest.trim_start_matches(['*', '_']))
    })
}
