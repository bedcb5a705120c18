//! Reads a `Depends on:` line. Only its first sentence counts, outside parentheses.

use crate::bmad::StoryId;
use crate::bmad::id::{epic_id, strip_word};

const LABELS: [&str; 5] =
    ["depends on", "dependencies", "dependency", "prerequisites", "prerequisite"];
const JOINERS: [&str; 8] = ["and", "or", "&", "+", "after", "requires", "needs", "on"];
const RANGE_WORDS: [&str; 4] = ["-", "to", "through", "thru"];

/// What a dependencies line names.
#[derive(Clone, Debug, Default)]
pub(in crate::bmad) struct Declared {
    pub says_none: bool,
    pub stories: Vec<Reference>,
    pub epics: Vec<String>,
}

/// Words that may name a story, or the first and last of several.
#[derive(Clone, Debug)]
pub(in crate::bmad) struct Reference {
    pub first: String,
    pub last: Option<String>,
    /// The line calls it a story, so it is worth a warning if there is no such story.
    pub is_certain: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// Nothing says what a number would stand for.
    Open,
    Stories,
    Epics,
    /// Some other word came last, as in `React 18.2`.
    Other,
}

/// What follows the label, if the line has one.
pub(super) fn after_label(line: &str) -> Option<&str> {
    let words = line.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '~');
    let rest = LABELS.iter().find_map(|label| strip_word(words, label))?;
    let rest = rest.trim_start_matches(['*', '_', ' ', '\t']);
    let heading_end = (rest.is_empty() && line.starts_with('#')).then_some(rest);
    Some(rest.strip_prefix([':', '：']).or(heading_end)?.trim_start_matches(['*', '_']).trim())
}

/// The text of the first dependencies line, with its wrapped lines or the list below it.
pub(super) fn text_in(body: &[&str]) -> Option<String> {
    let (at, first) = body.iter().enumerate().find_map(|(at, it)| Some((at, after_label(it)?)))?;
    let mut below = body[at + 1..].iter().map(|line| line.trim()).peekable();
    let mut text = first.to_owned();
    if first.is_empty() {
        while below.next_if(|line| line.is_empty()).is_some() {}
        let plain = below.next_if(|line| line.starts_with(char::is_alphanumeric));
        let items = below.map_while(|line| line.strip_prefix(['-', '*', '+'])?.strip_prefix(' '));
        let parts: Vec<String> = plain.into_iter().chain(items).map(first_sentence).collect();
        text = parts.join(", ");
    } else {
        while let Some(more) = below.next_if(|_| text.ends_with(',') || text.ends_with(" and")) {
            text.extend([" ", more]);
        }
    }
    Some(text).filter(|text| !text.is_empty())
}

fn first_sentence(text: &str) -> String {
    let (mut sentence, mut depth) = (String::new(), 0_usize);
    let mut chars = text.chars().filter(|c| !matches!(c, '*' | '`')).peekable();
    while let Some(next) = chars.next() {
        match next {
            '(' | '（' => depth += 1,
            ')' | '）' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '。' => break,
            '.' | '!' | '?' if chars.peek().is_none_or(|after| after.is_whitespace()) => break,
            _ => sentence.push(next),
        }
    }
    sentence
}

impl Declared {
    pub(super) fn read(text: &str) -> Self {
        let sentence = first_sentence(text)
            .replace([',', ';', '，', '、', '/'], " , ")
            .replace('–', "-")
            .replace(['[', ']', ':', '#', '"'], " ");
        let lower = sentence.trim().to_lowercase();
        let opening = lower.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
        let says_none =
            matches!(opening, Some("none" | "no" | "nothing")) || lower.starts_with("n , a");
        let mut declared = Self { says_none, ..Self::default() };
        let (mut subject, mut in_range) = (Subject::Open, false);
        for word in sentence.split_whitespace().map(|word| word.trim_matches('_')) {
            let lower = word.to_lowercase();
            let extends = in_range;
            subject = match lower.as_str() {
                "story" | "stories" => Subject::Stories,
                "epic" | "epics" => Subject::Epics,
                _ if lower == ","
                    || JOINERS.contains(&&*lower)
                    || RANGE_WORDS.contains(&&*lower) =>
                {
                    in_range = RANGE_WORDS.contains(&&*lower) && subject != Subject::Other;
                    if subject == Subject::Other { Subject::Open } else { subject }
                }
                _ => {
                    in_range = false;
                    declared.add(word, subject, extends)
                }
            };
        }
        declared
    }

    /// Takes in one word, and says what the next one may be.
    fn add(&mut self, word: &str, subject: Subject, extends: bool) -> Subject {
        let word = word.trim_end_matches("'s");
        let is_numbered = word.starts_with(|c: char| c.is_ascii_digit());
        if subject == Subject::Epics && (is_numbered || word.len() == 1) {
            self.add_epics(word, extends);
            return subject;
        }
        let is_id = StoryId::from_key(word).is_some();
        let may_be_key = word.contains('-') && !is_numbered && !is_id;
        if !(may_be_key || is_id && subject != Subject::Other) {
            return Subject::Other;
        }
        match self.stories.last_mut().filter(|_| extends && is_id) {
            Some(range) => range.last = Some(word.to_owned()),
            None => {
                let is_certain = is_id && subject == Subject::Stories;
                self.stories.push(Reference { first: word.to_owned(), last: None, is_certain });
            }
        }
        if is_id { subject } else { Subject::Other }
    }

    fn add_epics(&mut self, word: &str, extends: bool) {
        let previous = self.epics.last().filter(|_| extends).map(|first| (first.as_str(), word));
        let bounds = word.split_once('-').or(previous);
        match bounds.and_then(|(low, high)| low.parse::<u8>().ok().zip(high.parse::<u8>().ok())) {
            // No range goes past 255, so any more are repeats.
            Some(_) if self.epics.len() > 1000 => {}
            Some((low, high)) => self.epics.extend((low..=high).map(|epic| epic.to_string())),
            None => self.epics.push(epic_id(word)),
        }
    }
}
