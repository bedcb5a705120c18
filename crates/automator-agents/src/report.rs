use automator_core::{Fault, Said, Usage};
use serde::{Deserialize, Serialize};

use crate::closing;

/// How an agent's process ended, as far as that bears on its report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// By itself, with this code.
    Code(i32),
    /// It was ended because it stayed after its final result.
    Lingered,
    /// It was ended at a deadline.
    Deadline,
    /// It was ended for any other reason, or nobody saw its end.
    Interrupted,
}

/// What an agent says of its own run. It is no proof of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Report {
    /// It exited with 0, or only lingered, and its last result was a success.
    pub ended_well: bool,
    /// The last 64 KiB of its final message, or of a plain agent's stdout, safe to show.
    pub text: String,
    /// The text is all that a plain agent printed, and not one message.
    pub is_transcript: bool,
    /// What it consumed.
    pub usage: Usage,
    /// Trouble that is not the item's own.
    pub fault: Option<Fault>,
    /// The CLI's words for a failure, whether or not that is a fault.
    pub error: Option<String>,
    /// The CLI stopped itself at the cost cap that it was given.
    pub over_budget: bool,
    /// The limit of its subscription, if it went on past that at a price.
    pub paid_past: Option<Fault>,
    /// The first tool calls that were denied.
    pub denials: Vec<String>,
    /// The CLI's id for the conversation.
    pub conversation: Option<String>,
    /// The question after `NEEDS_INPUT:`. [`Report::said`] gives it with the other closing lines.
    pub question: Option<String>,
}

impl Report {
    /// The closing lines of [`Report::text`]. Take secrets out of the text first, since a long
    /// line is cut.
    pub fn said(&self) -> Said {
        closing::read(&self.text, self.is_transcript)
    }
}
