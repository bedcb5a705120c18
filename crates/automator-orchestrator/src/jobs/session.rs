//! Runs one process under a supervisor, or takes up one that an earlier owner started.

use std::cell::Cell;

use automator_core::{AttemptId, Phase};
use automator_runs::{RunFolder, safe_name};
use automator_supervisor::{Launch, Outcome, Session, SessionError};
use camino::Utf8Path;

use super::Errand;
use crate::{Error, Project, Result};

/// Holds one folder for each check that an attempt runs.
pub(super) const CHECKS: &str = "checks";
/// Tells an attempt with several sessions to start no more.
pub(super) const STOPPED: &str = "stop-requested";

/// Unique for the project, the run and the attempt.
pub(crate) fn session_name(
    project: &Project,
    run: &RunFolder,
    attempt: AttemptId,
    item: &str,
    step: &str,
) -> String {
    format!("sa-{}-{}-{attempt}-{}-{step}", project.store().slug(), run.tag(), safe_name(item))
}

/// An agent's session, or those of the checks so far.
pub(crate) fn sessions_of(attempt: &Utf8Path) -> Vec<Session> {
    let checks = automator_fs::list(&attempt.join(CHECKS)).unwrap_or_default();
    if checks.is_empty() {
        vec![Session::at(attempt)]
    } else {
        checks.into_iter().map(Session::at).collect()
    }
}

/// Ends what an attempt runs, and keeps it from starting anything.
pub(crate) fn stop_attempt(attempt: &Utf8Path) -> Result<()> {
    automator_fs::create_private_dir(attempt)?;
    automator_fs::write_private(&attempt.join(STOPPED), b"")?;
    sessions_of(attempt).iter().try_for_each(|session| session.stop().map_err(Error::failed))
}

impl Project {
    /// Starts a session unless it has begun, in tmux if that works. Returns why it did not.
    pub(crate) fn start_session(
        &self,
        session: &Session,
        name: &str,
        launch: &Launch,
        is_cleared: impl Fn() -> bool,
    ) -> Result<Option<SessionError>> {
        let session = session.clone().tagged(self.root().as_str());
        let (host, tmux) = (self.host().supervisor(), self.host().tmux());
        let start = |tmux| session.start_when(&host, tmux, name, launch, &is_cleared);
        match start(tmux.as_ref()) {
            Err(error @ (SessionError::Tmux(_) | SessionError::NeverAppeared { .. }))
                if tmux.is_some() =>
            {
                start(None).map(|()| Some(error))
            }
            other => other.map(|()| None),
        }
        .map_err(Error::failed)
    }
}

impl Errand<'_> {
    /// Starts the session unless it has begun. Its process runs only once `clear` has succeeded.
    pub(super) fn start(
        &self,
        session: &Session,
        suffix: &str,
        launch: &Launch,
        clear: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let (project, item) = (&self.context.project, self.state.item.id.as_str());
        let attempt = match &self.state.phase {
            Phase::Running(attempt) => attempt.id,
            _ => AttemptId::default(),
        };
        let name =
            session_name(project, &self.context.folder, attempt, item, self.step_name()) + suffix;
        let refusal = Cell::new(None);
        let is_cleared = || clear().map_err(|error| refusal.set(Some(error))).is_ok();
        let started = project.start_session(session, &name, launch, is_cleared);
        if let Some(error) = started.map_err(|error| refusal.take().unwrap_or(error))? {
            self.remark(format!("this step runs without tmux: {error}"));
        }
        Ok(())
    }
}

pub(super) fn wait(session: &Session) -> Result<Outcome> {
    session.wait().map_err(Error::failed)
}
