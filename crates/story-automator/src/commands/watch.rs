use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use automator_orchestrator::{Diagnostic, Error, Result};
use jiff::tz::TimeZone;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use crate::app::App;
use crate::exit::Exit;
use crate::which_run::WhichRun;

/// Open the dashboard of a run; closing it never touches the run
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        if app.output.is_json {
            app.output.json(&stored.report_without_git()?);
            return Ok(Exit::Done);
        }
        if !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
            let hint = "`story-automator status` and `logs --follow` need none";
            return Err(Diagnostic::new("the dashboard needs a terminal").with_hint(hint).into());
        }
        // A signal must not end the process while the terminal is taken over.
        let quit = Arc::new(AtomicBool::new(false));
        let listen = |signal| signal_hook::flag::register(signal, Arc::clone(&quit)).map(drop);
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM]
            .into_iter()
            .try_for_each(listen)
            .and_then(|()| automator_dashboard::watch(&stored, TimeZone::system(), &quit))
            .map_err(|cause| {
                Error::Failed(Diagnostic::new(format!("the terminal failed: {cause}")))
            })?;
        if stored.is_live() {
            app.output.say("The run goes on.");
        }
        Ok(Exit::Done)
    }
}
