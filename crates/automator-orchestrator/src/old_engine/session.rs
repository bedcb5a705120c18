//! Runs one process under a supervisor, or takes up one that an earlier owner started.

use automator_supervisor::{Launch, Outcome, Session};

use super::Errand;
use crate::error::{Error, Result};
use crate::project::sessions::{STOPPED, session_name, start_session};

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
        match start_session(project, session, &name, prepare) {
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
