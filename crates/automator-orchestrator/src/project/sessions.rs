//! The processes of attempts, each under a supervisor: their names, their start and their end.

use std::cell::OnceCell;

use automator_core::AttemptId;
use automator_runs::{RunFolder, safe_name};
use automator_supervisor::{Launch, Session, SessionError};
use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;

/// Holds one folder for each check that an attempt runs.
pub(crate) const CHECKS: &str = "checks";

/// Tells an attempt with several sessions to start no more.
pub(crate) const STOPPED: &str = "stop-requested";

/// Unique for the project, the run and the attempt.
pub(crate) fn session_name(
    project: &ProjectDir,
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

/// Starts a session unless it has begun, in tmux if that works. Returns why it did not.
pub(crate) fn start_session(
    project: &ProjectDir,
    session: &Session,
    name: &str,
    prepare: impl Fn() -> Result<Launch>,
) -> Result<Option<SessionError>> {
    let session = session.clone().tagged(project.root().as_str());
    let (host, tmux, prepared) =
        (project.host().supervisor(), project.host().tmux(), OnceCell::new());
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

pub(crate) const BRIEF: &str = "brief.json";
