use std::fmt;

use automator_agents::{Exit, Report};
use automator_core::Fault;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Why a session ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The process exited by itself, with this code.
    Exited(i32),
    /// The process died of this signal, which was not ours.
    Signalled(i32),
    /// It stayed after its final result and was ended. The report says how it went.
    Lingered,
    /// It made no progress for too long.
    IdleTimeout,
    /// It ran for too long.
    TotalTimeout,
    /// It reached its cap, and was ended by us or by itself.
    OverBudget,
    /// It began to be billed beyond its subscription, which was not allowed.
    PaidUse,
    /// [`Session::stop`](crate::Session::stop) was called, or someone pressed Ctrl-C in the pane.
    Stopped,
    /// Its tmux session was killed, or the machine is shutting down.
    HungUp,
    /// The supervisor died without a result. The report comes from the log.
    Lost,
    /// The process never ran, for this reason. The report holds it as the environment's fault.
    CouldNotStart(String),
}

impl Ending {
    pub(crate) fn exit(&self) -> Exit {
        match self {
            Self::Exited(code) => Exit::Code(*code),
            Self::Lingered => Exit::Lingered,
            Self::IdleTimeout | Self::TotalTimeout => Exit::Deadline,
            _ => Exit::Interrupted,
        }
    }
}

/// Completes the sentence "The agent …".
impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Exited(code) => return write!(formatter, "exited with code {code}"),
            Self::Signalled(signal) => return write!(formatter, "died of signal {signal}"),
            Self::CouldNotStart(why) => return write!(formatter, "could not start: {why}"),
            Self::Lingered => "stayed after its final result and was ended",
            Self::IdleTimeout => "made no progress within the idle timeout",
            Self::TotalTimeout => "ran past its timeout",
            Self::OverBudget => "reached its spending cap",
            Self::PaidUse => "began to be billed beyond its subscription",
            Self::Stopped => "was stopped on request",
            Self::HungUp => "was ended with its session",
            Self::Lost => "lost its supervisor",
        })
    }
}

/// All that is known of a session that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// What the agent said.
    pub report: Report,
    /// When it began.
    pub started_at: Timestamp,
    /// When it ended, or for a lost one when it last printed. Never before `started_at`.
    pub ended_at: Timestamp,
    /// The last 16 KiB of stdout and stderr together, in readable form.
    pub tail: String,
}

impl Outcome {
    /// The outcome of a process that never ran.
    pub(crate) fn unstarted(ending: Ending) -> Self {
        let mut report = Report::default();
        if let Ending::CouldNotStart(reason) = &ending {
            report.fault = Some(Fault::Environment { reason: reason.clone() });
        }
        let now = Timestamp::now();
        Self { ending, report, started_at: now, ended_at: now, tail: String::new() }
    }
}
