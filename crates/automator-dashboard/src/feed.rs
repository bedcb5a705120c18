//! Reads the run and the chosen log, each only when it has changed.

use std::time::Instant;

use automator_orchestrator::{AttemptId, Revision, StoredRun};

use crate::state::{Source, State};

/// After a reading it rests this many times as long, so that a large, busy run stays cheap.
const REST: u32 = 9;
const RUN_LOG_LINES: usize = 200;

pub struct Feed<'a> {
    run: &'a StoredRun,
    revision: Option<Revision>,
    rests_until: Instant,
    /// Whose output was read last, and how it stood.
    output: Option<(Option<AttemptId>, Revision)>,
}

impl<'a> Feed<'a> {
    pub fn new(run: &'a StoredRun) -> Self {
        Self { run, revision: None, rests_until: Instant::now(), output: None }
    }

    /// Says whether anything was read.
    pub fn refresh(&mut self, state: &mut State) -> bool {
        self.read_report(state) | self.read_output(state)
    }

    fn read_report(&mut self, state: &mut State) -> bool {
        let (revision, began) = (Some(self.run.revision()), Instant::now());
        if revision == self.revision || began < self.rests_until {
            return false;
        }
        // A file that is being rewritten, or is gone for now, leaves the last good view.
        match self.run.report_without_git() {
            Ok(report) => state.set_report(report),
            Err(error) => state.unreadable = Some(error.diagnostic().to_string()),
        }
        (self.revision, self.rests_until) = (revision, Instant::now() + began.elapsed() * REST);
        true
    }

    fn read_output(&mut self, state: &mut State) -> bool {
        let (id, log) = match state.source() {
            Source::Item | Source::Page { .. } => return false,
            Source::RunLog => (None, None),
            Source::Attempt(attempt) => (Some(attempt.id), Some(self.run.log_of(attempt))),
        };
        let revision = log.as_ref().map(|log| log.revision()).or_else(|| self.revision.clone());
        let output = revision.map(|revision| (id, revision));
        if output == self.output {
            return false;
        }
        // An agent that has outlived the run's owner ends without a word in the journal.
        let is_orphan = !state.report.condition.is_live() && state.running_attempt().is_some();
        if is_orphan && log.as_ref().is_some_and(|log| !log.is_running()) {
            self.revision = None;
        }
        state.output = log.map_or_else(|| self.run_log(state), |log| log.tail());
        self.output = output;
        true
    }

    fn run_log(&self, state: &State) -> String {
        let entries = self.run.log(RUN_LOG_LINES).unwrap_or_default();
        entries.iter().map(|(time, text)| format!("{}  {text}\n", state.clock(*time))).collect()
    }
}
