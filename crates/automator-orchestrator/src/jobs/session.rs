//! Runs one process under a supervisor, or takes up one that an earlier owner started.

use automator_core::AttemptId;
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

impl Errand<'_> {
    /// Starts the session unless it has begun.
    pub(super) fn start(&self, session: &Session, suffix: &str, launch: &Launch) -> Result<()> {
        self.wait_for_go_ahead()?;
        let (project, item) = (&self.context.project, self.state.item.id.as_str());
        let attempt = match &self.state.phase {
            automator_core::Phase::Running(attempt) => attempt.id,
            _ => AttemptId::default(),
        };
        let name =
            session_name(project, &self.context.folder, attempt, item, self.step_name()) + suffix;
        let session = session.clone().tagged(project.root().as_str());
        let (host, tmux) = (project.host().supervisor(), project.host().tmux());
        match session.start(&host, tmux.as_ref(), &name, launch) {
            Err(error @ (SessionError::Tmux(_) | SessionError::NeverAppeared { .. }))
                if tmux.is_some() =>
            {
                self.remark(format!("this step runs without tmux: {error}"));
                session.start(&host, None, &name, launch).map_err(Error::failed)
            }
            other => other.map_err(Error::failed),
        }
    }
}

pub(super) fn wait(session: &Session) -> Result<Outcome> {
    session.wait().map_err(Error::failed)
}
