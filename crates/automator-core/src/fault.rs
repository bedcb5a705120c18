use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Trouble that is not the item's own, and so costs it no attempt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "class", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// An outage, an overload or a dropped connection. Trying again soon may work.
    Passing {
        /// The agent's own words.
        reason: String,
    },
    /// A usage limit, which lifts by itself.
    Timed {
        /// The agent's own words.
        reason: String,
        /// When it lifts, if the agent said.
        #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
        resets_at: Option<Timestamp>,
    },
    /// A usage limit of the model that was asked for. The agent's other models still answer.
    ModelLimit {
        /// The agent's own words.
        reason: String,
        /// When it lifts, if the agent said.
        #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
        resets_at: Option<Timestamp>,
    },
    /// A lost login, no credit or an unknown model. Waiting cannot help.
    Permanent {
        /// The agent's own words.
        reason: String,
    },
    /// The machine is at fault: a program cannot start, or refuses its flags.
    Environment {
        /// What could not be done.
        reason: String,
    },
    /// The conversation outgrew the model. A fresh one can go on from the partial work.
    ContextFull {
        /// The agent's own words.
        reason: String,
    },
}

impl Fault {
    /// What happened, in the words of whoever reported it.
    pub fn reason(&self) -> &str {
        let (Self::Passing { reason }
        | Self::Timed { reason, .. }
        | Self::ModelLimit { reason, .. }
        | Self::Permanent { reason }
        | Self::Environment { reason }
        | Self::ContextFull { reason }) = self;
        reason
    }
}
