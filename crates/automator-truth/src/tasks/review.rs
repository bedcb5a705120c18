//! The files under `.reviews/`, and their verdicts.

use std::sync::LazyLock;

use automator_text::Diagnostic;
use automator_text::markdown::Document;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::outline::{from_first_word, strip_words, words};
use super::{REVIEWS_FOLDER, file_problem, pattern, read_text};

static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^R([0-9]{1,9})-([a-z]+)-step([0-9]{1,9})\.md$"));

/// What a review looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ReviewKind {
    /// The plan, before any code.
    Plan,
    /// The changes.
    Code,
    /// The tests of those changes.
    Test,
}

impl ReviewKind {
    /// Every kind, in the order in which a step gets them.
    pub const ALL: &[Self] = &[Self::Plan, Self::Code, Self::Test];

    pub(super) fn parse(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.as_str().eq_ignore_ascii_case(word))
    }

    /// Its word in file names and tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Code => "code",
            Self::Test => "test",
        }
    }
}

/// What a reviewer decided. Only [`Verdict::Approve`] passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Verdict {
    /// Go on.
    Approve,
    /// Fix what the review lists.
    Revise,
    /// Plan again.
    Rethink,
    /// No verdict, or more than one.
    Unknown,
}

const SPELLINGS: [(&[&str], Verdict); 7] = [
    (&["approve"], Verdict::Approve),
    (&["approved"], Verdict::Approve),
    (&["revise"], Verdict::Revise),
    (&["changes", "requested"], Verdict::Revise),
    (&["request", "changes"], Verdict::Revise),
    (&["needs", "revision"], Verdict::Revise),
    (&["rethink"], Verdict::Rethink),
];

/// Right after "approve", these words take the approval back.
const RESERVATIONS: [&str; 11] =
    ["after", "denied", "if", "no", "not", "once", "only", "pending", "unless", "when", "withheld"];

impl Verdict {
    /// Reads a review's Verdict line, or the line after it. The rest of the text has no say.
    pub(super) fn read(review: &str) -> Self {
        let document = Document::parse(review);
        let filled = document.lines().iter().map(|line| line.text.trim());
        let mut filled = filled.filter(|line| !line.is_empty()).peekable();
        let mut verdicts = Vec::new();
        while let Some(line) = filled.next() {
            match after_label(line) {
                Some(rest) if from_first_word(rest).is_empty() => {
                    verdicts.push(filled.peek().map_or(Self::Unknown, |next| Self::stated(next)));
                }
                Some(rest) => verdicts.push(Self::stated(rest)),
                None => {}
            }
        }
        verdicts.dedup();
        match verdicts[..] {
            [verdict] if document.merge_conflict().is_none() => verdict,
            _ => Self::Unknown,
        }
    }

    /// The verdict that opens `text`, if no other follows it.
    fn stated(text: &str) -> Self {
        let words = words(text);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let at = |index: usize| {
            let found = SPELLINGS.iter().find(|(spelling, _)| words[index..].starts_with(spelling));
            found.map(|(_, verdict)| *verdict)
        };
        let Some(verdict) = at(0) else { return Self::Unknown };
        let is_mixed = (1..words.len()).filter_map(at).any(|other| other != verdict);
        let first_word = text.split_whitespace().find(|word| word.contains(char::is_alphabetic));
        let is_doubted = first_word.is_some_and(|word| word.contains(['?', '~']))
            || text.contains(['❌', '🚫'])
            || text.contains("[ ]")
            || words
                .get(1)
                .is_some_and(|next| RESERVATIONS.contains(next) && takes_back(text, next));
        if is_mixed || verdict == Self::Approve && is_doubted { Self::Unknown } else { verdict }
    }

    /// Its word in tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Approve => "APPROVE",
            Self::Revise => "REVISE",
            Self::Rethink => "RETHINK",
            Self::Unknown => "UNKNOWN",
        }
    }
}

/// "Approve — no issues" is an approval and "Approved: no" is not: there, "no" stands alone.
fn takes_back(text: &str, reservation: &str) -> bool {
    reservation != "no" || words(text).len() == 2
}

/// What follows the word Verdict, in a line that is labelled with it.
fn after_label(line: &str) -> Option<&str> {
    let labels = ["verdict", "final verdict", "overall verdict"];
    let rest = labels.iter().find_map(|label| strip_words(from_first_word(line), label))?;
    let is_label = !rest.starts_with(char::is_alphanumeric)
        || line.starts_with('#') && Verdict::stated(rest) != Verdict::Unknown;
    is_label.then_some(rest)
}

/// One review of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// Its place among all the task's reviews.
    pub number: u32,
    /// What it looks at.
    pub kind: ReviewKind,
    /// The step's number.
    pub step: u32,
    /// What it decided.
    pub verdict: Verdict,
}

impl Review {
    /// A review that has no verdict yet.
    pub fn new(number: u32, kind: ReviewKind, step: u32) -> Self {
        Self { number, kind, step, verdict: Verdict::Unknown }
    }

    /// Its short name, such as `R003`.
    pub(super) fn label(&self) -> String {
        format!("R{:03}", self.number)
    }

    /// Its file within the task's folder, such as `.reviews/R003-code-step1.md`.
    pub fn file(&self) -> String {
        format!("{REVIEWS_FOLDER}/{}-{}-step{}.md", self.label(), self.kind.as_str(), self.step)
    }

    /// What a review's text lists under Issues and Suggestions, unless that is nothing.
    pub fn advice_in(text: &str) -> Option<String> {
        let headings = Document::parse(text).headings();
        let is_advice = |title| {
            let title = words(title);
            title.iter().take(2).any(|word| word.starts_with("suggestion") || word == "issues")
        };
        let sections = headings.iter().filter(|heading| is_advice(heading.title));
        let sections = sections.map(|heading| text[heading.section.clone()].trim());
        let is_empty = |section: &str| {
            let words = words(section);
            let first = words.iter().find(|word| word.contains(char::is_alphabetic));
            section.lines().count() <= 1
                && first.is_none_or(|word| ["none", "no", "n", "nothing"].contains(&word.as_str()))
        };
        let advice: Vec<&str> = sections.filter(|section| !is_empty(section)).collect();
        (!advice.is_empty()).then(|| advice.join("\n\n"))
    }

    /// Reads the reviews of the task in `folder`, oldest first.
    pub fn read_all(folder: &Utf8Path) -> Result<Vec<Self>, Diagnostic> {
        Ok(Self::list(folder)?.into_iter().map(|(_, review)| review).collect())
    }

    /// Like [`Review::read_all`], with each file's path as it is spelt on disk.
    pub fn list(folder: &Utf8Path) -> Result<Vec<(Utf8PathBuf, Self)>, Diagnostic> {
        let mut reviews = Vec::new();
        for path in automator_fs::list(&folder.join(REVIEWS_FOLDER)).map_err(file_problem)? {
            let Some(review) = path.file_name().and_then(Self::named) else { continue };
            // A review that cannot be read still holds its number, and passes nothing.
            let text = read_text(&path).ok().flatten().unwrap_or_default();
            reviews.push((path, Self { verdict: Verdict::read(text.as_str()), ..review }));
        }
        reviews.sort_by_key(|(_, review)| review.number);
        Ok(reviews)
    }

    fn named(file_name: &str) -> Option<Self> {
        let parts = FILE_NAME.captures(file_name)?;
        Some(Self::new(
            parts[1].parse().ok()?,
            ReviewKind::parse(&parts[2])?,
            parts[3].parse().ok()?,
        ))
    }
}
