use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A story's number, such as `1.10`, `2.6a`, `3.5.1` or `S.1`.
///
/// Ids compare without regard to letter case, and sort by the value of their numbers.
#[derive(Clone, Debug)]
pub struct StoryId {
    text: String,
    epic_length: usize,
}

impl StoryId {
    /// Reads an id alone, in any spelling: `3.2`, `3-2`, `E3-S2`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::leading(text.trim(), |_| true).filter(|(_, rest)| rest.is_empty()).map(|(id, _)| id)
    }

    /// Reads the id at the start of a key such as `3-2-pay-by-card`. Only a board can tell that
    /// `3-5-1-store` is in an epic `3.5`, so prefer the id of its [`Row`](super::Row).
    pub fn from_key(key: &str) -> Option<Self> {
        Self::leading(key, |_| false).map(|(id, _)| id)
    }

    /// The id at the start of `text`, and what follows. `is_epic` says whether `3.5` is an epic.
    pub(super) fn leading(text: &str, is_epic: impl Fn(&str) -> bool) -> Option<(Self, &str)> {
        let (first, rest) = segment(text);
        let (second, after) = segment(rest.strip_prefix(['.', '-'])?);
        let (epic, story) = match (numbered(first, 'e'), numbered(second, 's')) {
            (Some(epic), Some(story)) => (epic.to_owned(), story.to_ascii_lowercase()),
            _ => (epic_segment(first)?, story_segment(second)?),
        };
        let pair = format!("{epic}.{story}");
        let (third, tail) = segment(after.strip_prefix(['.', '-', '·']).unwrap_or_default());
        // In `1.1-1.3`, the third number starts another id.
        let ends_range = after.starts_with('-') && is_number(segment(after_dot(tail)).0);
        let is_deeper = !after.starts_with('-') || rest.starts_with('.') || is_epic(&pair);
        if !is_number(third) || ends_range || !is_deeper {
            return Some((Self { epic_length: epic.len(), text: pair }, after));
        }
        let epic_length = if after.starts_with('·') { epic.len() } else { pair.len() };
        Some((Self { text: format!("{pair}.{}", third.to_ascii_lowercase()), epic_length }, tail))
    }

    /// The id with dots.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The id of its epic.
    pub fn epic(&self) -> &str {
        &self.text[..self.epic_length]
    }

    /// The story that this one was split from: `5.2` for `5.2a`.
    pub(super) fn unsplit(&self) -> Option<Self> {
        let text = self.text.strip_suffix(|c: char| c.is_ascii_alphabetic())?;
        Some(Self { text: text.to_owned(), epic_length: self.epic_length })
    }
}

fn after_dot(text: &str) -> &str {
    text.strip_prefix('.').unwrap_or_default()
}

fn segment(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()))
}

/// Digits, perhaps with one letter after them.
fn is_number(segment: &str) -> bool {
    let letters = segment.trim_start_matches(|c: char| c.is_ascii_digit());
    letters.len() < segment.len() && letters.len() <= 1
}

fn numbered(segment: &str, letter: char) -> Option<&str> {
    segment.strip_prefix([letter, letter.to_ascii_uppercase()]).filter(|rest| is_number(rest))
}

fn epic_segment(segment: &str) -> Option<String> {
    match segment.len() {
        1 => Some(segment.to_ascii_uppercase()),
        _ => is_number(segment).then(|| segment.to_owned()),
    }
}

fn story_segment(segment: &str) -> Option<String> {
    match segment.strip_prefix(|c: char| c.is_ascii_alphabetic()) {
        Some(number) => is_number(number).then(|| segment.to_owned()),
        None => is_number(segment).then(|| segment.to_ascii_lowercase()),
    }
}

/// One spelling for an epic's id: `epic-3-5` gives `3.5`, and a name stays a name.
pub(super) fn epic_id(written: &str) -> String {
    let written = written.trim();
    let name = strip_word(written, "epic-").unwrap_or(written);
    match name.len() {
        1 => name.to_ascii_uppercase(),
        _ if name.split(['-', '.']).all(is_number) => name.replace('-', "."),
        _ => name.to_owned(),
    }
}

/// Like `strip_prefix`, whatever the letter case.
pub(super) fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// Sorts runs of digits by value, so that `9` comes before `10`.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            other => (other.to_ascii_lowercase(), 0, &run[..0]),
        })
    }
    parts(a).cmp(parts(b))
}

impl Ord for StoryId {
    fn cmp(&self, other: &Self) -> Ordering {
        natural_order(&self.text, &other.text)
    }
}

impl PartialOrd for StoryId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for StoryId {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for StoryId {}

/// Zeros are left out, since `1.02` equals `1.2`.
impl Hash for StoryId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for byte in self.text.bytes().filter(|byte| *byte != b'0') {
            state.write_u8(byte.to_ascii_lowercase());
        }
    }
}

impl fmt::Display for StoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl serde::Serialize for StoryId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
