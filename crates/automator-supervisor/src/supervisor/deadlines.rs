//! Says when an agent's time is up. Times count from its start, and are passed in.

use std::time::Duration;

use crate::{Ending, Launch};

/// How long a process may stay after its final result.
const LINGER_GRACE: Duration = Duration::from_secs(10);

pub(super) struct Deadlines {
    idle: Option<Duration>,
    total: Duration,
    progressed_at: Duration,
    finished_at: Option<Duration>,
}

impl Deadlines {
    pub fn new(launch: &Launch) -> Self {
        let (idle, total) = (launch.idle_timeout, launch.total_timeout);
        Self { idle, total, progressed_at: Duration::ZERO, finished_at: None }
    }

    pub fn observe(&mut self, now: Duration, progress: bool, has_final_result: bool) {
        if progress {
            self.progressed_at = now;
        }
        self.finished_at = has_final_result.then(|| self.finished_at.unwrap_or(now));
    }

    /// Life that only a look has found, at the time `at`.
    pub fn found_life(&mut self, at: Duration) {
        self.progressed_at = self.progressed_at.max(at);
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.progressed_at)
    }

    pub fn is_idle(&self, now: Duration) -> bool {
        matches!(self.next(), (at, Ending::IdleTimeout) if now >= at)
    }

    /// The next deadline, and what reaching it means.
    pub fn next(&self) -> (Duration, Ending) {
        let idle = self.idle.map_or(Duration::MAX, |idle| self.progressed_at.saturating_add(idle));
        match self.finished_at {
            Some(at) => ((at + LINGER_GRACE).min(idle).min(self.total), Ending::Lingered),
            None if idle < self.total => (idle, Ending::IdleTimeout),
            None => (self.total, Ending::TotalTimeout),
        }
    }
}
