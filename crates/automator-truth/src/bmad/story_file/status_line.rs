//! The places where a markdown file states its status.

use std::ops::Range;

use automator_text::markdown::{Document, frontmatter};
use automator_text::yaml::{self, Entry};
use automator_text::{Diagnostic, Line, Text};

use crate::bmad::StoryId;
use crate::bmad::id::strip_word;
use crate::bmad::status::styled_like;

/// A `Status:` line under a heading with one of these words is about something else.
const OTHER_SUBJECTS: [&str; 7] =
    ["review", "result", "record", "notes", "task", "criteria", "log"];

/// A file's frontmatter, which may be absent or invalid.
pub(in crate::bmad) struct Header<'a> {
    text: &'a str,
    entries: Vec<Entry>,
}

impl<'a> Header<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut entries = yaml::scan_within(text, frontmatter(text).map_or(0..0, |it| it.yaml));
        entries.iter_mut().for_each(|entry| entry.key.make_ascii_lowercase());
        Self { text, entries }
    }

    pub fn entry(&self, key: &str) -> Result<Option<&Entry>, Diagnostic> {
        yaml::find(self.text, &self.entries, &[key])
    }

    pub fn scalar(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        let value = self.entry(key)?.and_then(|entry| entry.scalar(self.text));
        Ok(value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    pub fn status(&self) -> Result<Option<String>, Diagnostic> {
        Ok(self.scalar("status")?.map(|value| value[leading_words(&value)].to_lowercase()))
    }

    /// Only a hash counts: not `NO_VCS`, and nothing that git could take for an option.
    pub fn commit(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        Ok(self.scalar(key)?.filter(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }
}

pub(in crate::bmad) fn set_in_frontmatter(text: &mut Text, word: &str) -> Result<(), Diagnostic> {
    let content = text.as_str();
    let Some(found) = frontmatter(content) else {
        let value = styled_like("", word)?;
        text.replace(0..0, &format!("---\nstatus: {value}\n---\n"));
        return Ok(());
    };
    let entry = Header::of(content).entry("status")?.cloned();
    let value = styled_like(entry.as_ref().map_or("", |entry| entry.raw(content)), word)?;
    let key = entry.map_or("status", |entry| content[entry.key_range].trim_matches(['"', '\'']));
    let key = key.to_owned();
    yaml::set_within(text, found.yaml, &[&key], &value)
}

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
            (at..at, format!("{gap}Status: {word}\n"))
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

/// The range of the first words of a value, without markup, emoji and remarks.
pub(in crate::bmad) fn leading_words(value: &str) -> Range<usize> {
    let value = value.split("<!--").next().unwrap_or_default();
    let is_struck = value.trim_start().starts_with("~~");
    let from = value.rfind("~~").filter(|_| is_struck).unwrap_or(0);
    let Some(start) = value[from..].find(char::is_alphabetic).map(|at| from + at) else {
        return 0..0;
    };
    let mut end = start;
    let mut chars = value[start..].char_indices().peekable();
    while let Some((at, next)) = chars.next() {
        let after = chars.peek().map_or(' ', |(_, after)| *after);
        match next {
            _ if next.is_alphanumeric() => end = start + at + next.len_utf8(),
            '-' | '_' if after.is_alphanumeric() => {}
            '.' if after.is_numeric() => {}
            ' ' if after.is_alphabetic() => {}
            _ => break,
        }
    }
    start..end
}
