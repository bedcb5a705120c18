//! Task ids, and references to them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An id such as `PAY-014`: letters, a hyphen and digits. It is kept in upper case.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct TaskId(String);

impl TaskId {
    /// Reads a whole id, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::leading(text).filter(|id| id.0.len() == text.len())
    }

    /// The id that opens a text, such as a folder's name.
    pub(super) fn leading(text: &str) -> Option<Self> {
        let (prefix, rest) = text.split_once('-')?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_id = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && prefix.chars().all(|c| c.is_ascii_alphanumeric())
            && after.len() < rest.len()
            && !after.starts_with(char::is_alphanumeric);
        is_id.then(|| Self(text[..text.len() - after.len()].to_ascii_uppercase()))
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The prefix and the number. As a sort key, it puts `AB-9` before `AB-10`.
    pub(super) fn parts(&self) -> (&str, u64) {
        let (prefix, digits) = self.0.split_once('-').unwrap_or_default();
        (prefix, digits.parse().unwrap_or(u64::MAX))
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A dependency as a prompt names it: `PAY-012` or `billing/PAY-012`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// The area, in lower case.
    pub area: Option<String>,
    /// The task.
    pub id: TaskId,
}

impl Reference {
    /// Reads a whole reference.
    pub fn parse(text: &str) -> Option<Self> {
        let (area, id) = text.split_once('/').map_or((None, text), |(area, id)| (Some(area), id));
        let is_name = |area: &str| {
            !area.is_empty() && area.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        let id = TaskId::parse(id).filter(|_| area.is_none_or(is_name))?;
        Some(Self { area: area.map(str::to_lowercase), id })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.area {
            Some(area) => write!(f, "{area}/{}", self.id),
            None => self.id.fmt(f),
        }
    }
}
