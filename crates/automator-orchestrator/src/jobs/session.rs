//! Runs one process under a supervisor, or takes up one that an earlier owner started.

use std::cell::OnceCell;

use automator_core::AttemptId;
use automator_runs::{RunFolder, safe_name};
use automator_supervisor::{Launch, Outcome, Session, SessionError};
use camino::Utf8Path;

use super::Errand;
use crate::{Error, Project, Result};

/// Holds one folder for each check that an attempt runs.
pub(super) const CHECKS: &str = "checks";
/// Tells an attempt with several sessions to start no more.
const STOPPED: &str = "stop-requested";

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
        prepare: impl Fn() -> Result<Launch>,
    ) -> Result<Option<SessionError>> {
        let session = session.clone().tagged(self.root().as_str());
        let (host, tmux, prepared) =
            (self.host().supervisor(), self.host().tmux(), OnceCell::new());
        let start = |tmux| {
            session.start_with(&host, tmux, name, || prepared.get_or_init(&prepare).as_ref().ok())
        };
        let started = match start(tmux.as_ref()) {
            Err(error @ (SessionError::Tmux(_) | SessionError::NeverAppeared { .. }))
                if tmux.is_some() =>
            {
                start(None).map(|()| Some(error))
            }
            other => other.map(|()| None),
        };
        prepared.into_inner().transpose()?;
        started.map_err(Error::failed)
    }
}

impl Errand<'_> {
    /// Starts the session unless it has begun.
    pub(super) fn start(
        &self,
        session: &Session,
        suffix: &str,
        prepare: impl Fn() -> Result<Launch>,
    ) -> Result<()> {
        let (project, item) = (&self.context.project, self.state.item.id.as_str());
        let attempt = self.state.running().map(|(attempt, _)| attempt.id).unwrap_or_default();
        let name =
            session_name(project, &self.context.folder, attempt, item, self.step_name()) + suffix;
        let prepare = || {
            let launch = prepare()?;
            self.wait_for_go_ahead()?;
            if self.was_stopped() { Err(Error::failed("it was stopped")) } else { Ok(launch) }
        };
        match project.start_session(session, &name, prepare) {
            Ok(None) => {}
            Ok(Some(error)) => self.remark(format!("this step runs without tmux: {error}")),
            Err(_) if self.was_stopped() => session.stop().map_err(Error::failed)?,
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub(super) fn was_stopped(&self) -> bool {
        self.folder().join(STOPPED).exists()
    }
}

pub(super) fn wait(session: &Session) -> Result<Outcome> {
    session.wait().map_err(Error::failed)
}
