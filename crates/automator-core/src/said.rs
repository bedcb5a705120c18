//! What agents tell people. None of it proves anything.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The closing lines of one agent's reply. Each text is one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Said {
    /// `SUMMARY:` what it did.
    pub summary: Option<String>,
    /// `ASSUMED:` each choice that the item left open.
    pub assumed: Vec<String>,
    /// `FOR_A_PERSON:` each job that only a person can do.
    pub for_a_person: Vec<String>,
    /// `NEEDS_INPUT:` what it must know to do the work rightly.
    pub question: Option<String>,
    /// `ALREADY_DONE:` why there is nothing to do.
    pub already_done: Option<String>,
    /// `WAITS_FOR:` the items that it needs first, in its own words, which may add a reason.
    pub waits_for: Option<String>,
}

impl Said {
    /// Whether the reply had no closing line.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Something that an agent wrote in an item's files and left for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemFinding {
    /// What sort of thing it is.
    pub kind: FindingKind,
    /// How bad its writer thinks it is, if they said.
    pub severity: Option<FindingSeverity>,
    /// The file and line that it is about, if its writer gave them apart from the text.
    pub place: Option<String>,
    /// The finding, in a line.
    pub text: String,
}

impl ItemFinding {
    /// A finding without a severity or a place.
    pub fn new(kind: FindingKind, text: impl Into<String>) -> Self {
        Self { kind, severity: None, place: None, text: text.into() }
    }

    /// Its text, and its place in brackets.
    pub fn with_place(&self) -> String {
        match &self.place {
            Some(place) => format!("{} ({place})", self.text),
            None => self.text.clone(),
        }
    }
}

/// Such as `high: Any user can read any cart. (src/auth.js:7)`.
impl fmt::Display for ItemFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(severity) = self.severity {
            write!(formatter, "{}: ", severity.as_str())?;
        }
        formatter.write_str(&self.with_place())
    }
}

/// What sort of thing an [`ItemFinding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A fault that a review found and did not mend.
    Review,
    /// What may still go wrong, though no fault is known.
    Risk,
    /// Something that a look back at the work says to do.
    ActionItem,
    /// A part of the item that only a person can do.
    ForAPerson,
}

impl FindingKind {
    /// For people.
    pub fn words(self) -> &'static str {
        match self {
            Self::Review => "finding",
            Self::Risk => "risk",
            Self::ActionItem => "action item",
            Self::ForAPerson => "job for a person",
        }
    }
}

/// How bad an [`ItemFinding`] is, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the whole meaning")]
pub enum FindingSeverity {
    Low,
    Medium,
    High,
    Critical,
}

impl FindingSeverity {
    /// Reads one of the words by which reviewers grade a finding, in any case.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word.trim().to_ascii_lowercase().as_str() {
            "critical" | "crit" | "blocker" => Self::Critical,
            "high" | "major" | "important" => Self::High,
            "medium" | "med" | "moderate" => Self::Medium,
            "low" | "minor" | "nit" => Self::Low,
            _ => return None,
        })
    }

    /// Its name, in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}
