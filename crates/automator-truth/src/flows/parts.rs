//! The parts that a `flow.md` is made of.

use std::fmt;

use serde::Serialize;

/// One line of a flow's checklist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// Its number, as written.
    pub number: u32,
    /// Its command, with placeholders unresolved.
    pub command: String,
    /// Whether it is ticked.
    pub done: bool,
}

impl Step {
    /// A step line.
    pub fn new(number: u32, command: impl Into<String>, done: bool) -> Self {
        Self { number, command: command.into(), done }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. [{}] {}", self.number, if self.done { 'x' } else { ' ' }, self.command)
    }
}

/// Something that every `flow.md` should have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Slug,
    Scope,
    Created,
    Status,
    Parameters,
    Steps,
}

impl Part {
    pub(super) const FIELDS: [Self; 4] = [Self::Slug, Self::Scope, Self::Created, Self::Status];

    /// Its name in the file.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Slug => "Slug",
            Self::Scope => "Scope",
            Self::Created => "Created",
            Self::Status => "Status",
            Self::Parameters => "Parameters",
            Self::Steps => "Steps",
        }
    }
}
