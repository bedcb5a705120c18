//! Runs one process under a supervisor, or takes up one that an earlier owner started.

use std::cell::OnceCell;

use automator_core::AttemptId;
use automator_runs::{RunFolder, safe_name};
use automator_supervisor::{Host, Launch, Session, SessionError, State};
use automator_tmux::Server;
use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;

/// Holds one folder for each command that an attempt runs.
pub(crate) const CHECKS: &str = "checks";
/// Tells an attempt with several sessions to start no more.
const STOPPED: &str = "stop-requested";

/// Starts a project's sessions.
#[derive(Clone)]
pub struct Sessions {
    /// The program that supervises.
    pub host: Host,
    /// Without it, processes run detached.
    pub tmux: Option<Server>,
    /// The project's root, with which each session is tagged.
    pub project: Utf8PathBuf,
    /// The project's name in the names of sessions.
    pub slug: String,
}

impl Sessions {
    /// Starts a session unless it has begun, in tmux if that works. Returns why it did not.
    pub fn start(
        &self,
        session: &Session,
        name: &str,
        prepare: impl Fn() -> Result<Launch>,
    ) -> Result<Option<SessionError>> {
        let (session, prepared) = (session.clone().tagged(self.project.as_str()), OnceCell::new());
        let launch = || prepared.get_or_init(&prepare).as_ref().ok();
        let started = match session.start_with(&self.host, self.tmux.as_ref(), name, launch) {
            Err(error @ (SessionError::Tmux(_) | SessionError::NeverAppeared { .. }))
                if self.tmux.is_some() =>
            {
                session.start_with(&self.host, None, name, launch).map(|()| Some(error))
            }
            other => other.map(|()| None),
        };
        prepared.into_inner().transpose()?;
        Ok(started?)
    }
}

/// Unique for the project, the run and the attempt.
pub fn session_name(
    slug: &str,
    run: &RunFolder,
    attempt: AttemptId,
    item: &str,
    step: &str,
) -> String {
    format!("sa-{slug}-{}-{attempt}-{}-{step}", run.tag(), safe_name(item))
}

/// The session of an attempt's agent, or those of its commands so far.
pub fn sessions_of(attempt: &Utf8Path) -> Vec<Session> {
    let checks = automator_fs::list(&attempt.join(CHECKS)).unwrap_or_default();
    let agent = Session::at(attempt);
    // Commands may have readied the tree for the agent.
    if checks.is_empty() || !matches!(agent.state(), State::Nothing) {
        vec![agent]
    } else {
        checks.into_iter().map(Session::at).collect()
    }
}

/// Ends what an attempt runs, and keeps it from starting anything.
pub fn stop_attempt(attempt: &Utf8Path) -> Result<()> {
    forbid_launches(attempt)?;
    Ok(sessions_of(attempt).iter().try_for_each(Session::stop)?)
}

pub(crate) fn forbid_launches(attempt: &Utf8Path) -> Result<()> {
    automator_fs::create_private_dir(attempt)?;
    Ok(automator_fs::write_private(&attempt.join(STOPPED), b"")?)
}

pub(crate) fn was_stopped(attempt: &Utf8Path) -> bool {
    attempt.join(STOPPED).exists()
}
