//! What a step's status line means.

use serde::Serialize;

use crate::tasks::outline::words;

/// Where a step stands, by its status line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepState {
    /// Also blocked, failed, or not understood.
    #[default]
    NotStarted,
    /// Begun.
    InProgress,
    /// Marked as done.
    Complete,
}

/// With one of these, "complete" or "progress" somewhere in a remark does not mean it.
const QUALIFIERS: [&str; 16] = [
    "almost",
    "before",
    "cannot",
    "half",
    "incomplete",
    "mostly",
    "nearly",
    "never",
    "no",
    "not",
    "partial",
    "partially",
    "partly",
    "t",
    "to",
    "until",
];

impl StepState {
    /// `None` is a text that is not understood.
    pub(super) fn read(text: &str) -> Option<Self> {
        match text.trim_start_matches(['*', '_', '`', ' ']).chars().next() {
            Some('✅') => return Some(Self::Complete),
            Some('🟨' | '🟡') => return Some(Self::InProgress),
            Some('⬜') | None => return Some(Self::NotStarted),
            Some(_) => {}
        }
        let words = words(text);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["complete" | "completed" | "done", ..] => Some(Self::Complete),
            ["in", "progress", ..] => Some(Self::InProgress),
            ["not", "started", ..] | ["blocked" | "failed" | "pending", ..] => {
                Some(Self::NotStarted)
            }
            _ if words.iter().any(|word| QUALIFIERS.contains(word)) => None,
            _ if text.contains('✅') || words.iter().any(|word| word.starts_with("complete")) => {
                Some(Self::Complete)
            }
            _ if text.contains('🟨') || words.contains(&"progress") => Some(Self::InProgress),
            _ => None,
        }
    }

    /// Its name in JSON and in listings.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotStarted => "not-started",
            Self::InProgress => "in-progress",
            Self::Complete => "complete",
        }
    }

    pub(super) fn written(self) -> &'static str {
        match self {
            Self::NotStarted => "⬜ Not Started",
            Self::InProgress => "🟨 In Progress",
            Self::Complete => "✅ Complete",
        }
    }
}
