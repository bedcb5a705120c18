use std::fmt;

/// Where a run is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifecycle {
    /// Its settings are being chosen.
    Initializing,
    /// It is planned and has not begun.
    Ready,
    /// It is running, or its owner died.
    InProgress,
    /// It stopped with work left.
    Paused,
    /// The last story is finished, and wrap-up is left.
    ExecutionComplete,
    /// It is wrapped up.
    Complete,
    /// The operator ended it.
    Aborted,
}

impl Lifecycle {
    pub(crate) const ALL: [Self; 7] = [
        Self::Initializing,
        Self::Ready,
        Self::InProgress,
        Self::Paused,
        Self::ExecutionComplete,
        Self::Complete,
        Self::Aborted,
    ];

    /// Reads a status in any letter case. `STOPPED` and `AWAITING_DECISION` are paused, and
    /// whatever starts with `ABORTED` is aborted.
    pub fn parse(status: &str) -> Option<Self> {
        let status = status.trim().to_ascii_uppercase().replace(['-', ' '], "_");
        match status.as_str() {
            "STOPPED" | "AWAITING_DECISION" => Some(Self::Paused),
            _ if status.starts_with("ABORTED") => Some(Self::Aborted),
            _ => Self::ALL.into_iter().find(|known| known.as_str() == status),
        }
    }

    /// The status as it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Initializing => "INITIALIZING",
            Self::Ready => "READY",
            Self::InProgress => "IN_PROGRESS",
            Self::Paused => "PAUSED",
            Self::ExecutionComplete => "EXECUTION_COMPLETE",
            Self::Complete => "COMPLETE",
            Self::Aborted => "ABORTED",
        }
    }

    /// Whether nothing is left to resume.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Complete | Self::Aborted)
    }
}

impl fmt::Display for Lifecycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
