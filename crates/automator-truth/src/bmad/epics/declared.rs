//! Reads a `Depends on:` line. Only its first sentence counts, without remarks in brackets.

use crate::bmad::StoryId;
use crate::bmad::id::{epic_id, strip_word};

const LABELS: [&str; 5] =
    ["depends on", "dependencies", "dependency", "prerequisites", "prerequisite"];
const JOINERS: [&str; 8] = ["and", "or", "&", "+", "after", "requires", "needs", "on"];
const SEPARATORS: [char; 5] = [',', ';', '，', '、', '/'];
const RANGE_WORDS: [&str; 4] = ["-", "to", "through", "thru"];

/// What a dependencies line names.
#[derive(Clone, Debug, Default)]
pub(in crate::bmad) struct Declared {
    pub says_none: bool,
    pub stories: Vec<Reference>,
    pub epics: Vec<String>,
    /// The parts of the list that name neither.
    pub unread: Vec<String>,
}

/// Words that may name a story, or the first and last of several.
#[derive(Clone, Debug)]
pub(in crate::bmad) struct Reference {
    pub first: String,
    pub last: Option<String>,
    /// It has the form of an id, so it is worth a warning if there is no such story.
    pub is_id: bool,
    /// It follows an epic in the list.
    pub may_be_epic: bool,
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

impl Subject {
    fn after_a_joiner(self) -> Self {
        if self == Self::Other { Self::Open } else { self }
    }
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

/// Brackets hold a remark after a name, as in `Epic 1 (the cart)`, and that is left out. After
/// other words they may hold the name itself, as in `the cart (Story 1.1)`.
fn first_sentence(text: &str) -> String {
    let text = text.replace(['*', '`'], "");
    let (mut sentence, mut depth, mut is_remark) = (String::new(), 0_usize, false);
    for (at, next) in text.char_indices() {
        let rest = &text[at + next.len_utf8()..];
        match next {
            '(' | '（' | '[' if depth > 0 => depth += 1,
            '(' | '（' | '[' => {
                let part = sentence.rsplit(SEPARATORS).next().unwrap_or_default();
                let part = part.rsplit(" and ").next().unwrap_or_default();
                let follows_name = part.contains(|c: char| c.is_ascii_digit());
                let is_link = next == '[' && starts_with_name(rest);
                (depth, is_remark) = (1, (follows_name && !is_link) || says_none(&sentence));
                // A joiner, so that the words before it do not claim a number that follows.
                sentence.push_str(if is_remark { " " } else { " & " });
            }
            ')' | '）' | ']' => depth = depth.saturating_sub(1),
            _ if depth > 0 => sentence.extend((!is_remark).then_some(next)),
            '。' => break,
            '.' | '!' | '?' if rest.chars().next().is_none_or(char::is_whitespace) => break,
            _ => sentence.push(next),
        }
    }
    sentence
}

fn starts_with_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        || ["stor", "epic"].iter().any(|word| strip_word(text, word).is_some())
}

fn says_none(sentence: &str) -> bool {
    let lower = sentence.trim().to_lowercase();
    let opening = lower.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    matches!(opening, Some("none" | "no" | "nothing")) || lower.starts_with("n/a")
}

impl Declared {
    pub(super) fn read(text: &str) -> Self {
        let sentence = first_sentence(text).replace('–', "-").replace([':', '#', '"'], " ");
        let is_dash = |c: char| matches!(c, '-' | '–' | '—') || c.is_whitespace();
        let says_none = says_none(&sentence) || text.chars().all(is_dash);
        let mut declared = Self { says_none, ..Self::default() };
        let mut subject = Subject::Open;
        for part in sentence.split(SEPARATORS) {
            let names =
                |it: &Self| it.epics.len() + it.stories.iter().filter(|it| it.is_id).count();
            let (before, keys_before) = (names(&declared), declared.stories.len());
            subject = declared.add_part(part, subject);
            let words: Vec<_> = part.split_whitespace().filter(|word| *word != "&").collect();
            let is_a_key = words.len() == 1 && declared.stories.len() > keys_before;
            if names(&declared) == before && !is_a_key && !words.is_empty() && !says_none {
                declared.unread.push(words.join(" "));
            }
        }
        declared
    }

    /// Takes in what stands between two commas, and says what a number after them may be.
    fn add_part(&mut self, part: &str, mut subject: Subject) -> Subject {
        let (mut in_range, mut follows_label) = (false, false);
        for word in part.split_whitespace().map(|word| word.trim_matches('_')) {
            let lower = word.to_lowercase();
            let (extends, is_labelled) = (in_range, std::mem::take(&mut follows_label));
            subject = match lower.as_str() {
                "story" | "stories" => Subject::Stories,
                "epic" | "epics" => {
                    follows_label = true;
                    Subject::Epics
                }
                _ if JOINERS.contains(&&*lower) || RANGE_WORDS.contains(&&*lower) => {
                    in_range = RANGE_WORDS.contains(&&*lower) && subject != Subject::Other;
                    follows_label = is_labelled;
                    subject.after_a_joiner()
                }
                _ => {
                    in_range = false;
                    self.add(word, subject, extends, is_labelled)
                }
            };
        }
        subject.after_a_joiner()
    }

    /// Takes in one word, and says what the next one may be. `is_labelled` says that the word
    /// `epic` came just before it.
    fn add(&mut self, word: &str, subject: Subject, extends: bool, is_labelled: bool) -> Subject {
        let word = word.trim_end_matches("'s");
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let joined = strip_word(word, "epic").map(|rest| rest.trim_start_matches('-'));
        if let Some(epic) = joined.filter(|rest| is_number(rest)) {
            self.add_epics(epic, extends);
            return Subject::Epics;
        }
        let is_id = StoryId::from_key(word).is_some();
        // In `Epic 1, 2.1` the list has gone on to a story, unless the board has only such an epic.
        let is_story =
            is_id && !is_labelled && word.contains(|c: char| !c.is_ascii_digit() && c != '-');
        let is_letter = word.len() == 1 && (is_labelled || word != "a");
        if subject == Subject::Epics && !is_story && (is_number(word) || is_letter) {
            self.add_epics(word, extends);
            return subject;
        }
        let may_be_key = word.contains('-') && !is_number(word) && !is_id;
        if !(may_be_key || is_id && subject != Subject::Other) {
            return Subject::Other;
        }
        match self.stories.last_mut().filter(|_| extends && is_id) {
            Some(range) => range.last = Some(word.to_owned()),
            None => {
                let (first, may_be_epic) = (word.to_owned(), subject == Subject::Epics);
                self.stories.push(Reference { first, last: None, is_id, may_be_epic });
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
