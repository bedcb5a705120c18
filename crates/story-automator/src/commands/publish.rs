use automator_orchestrator::Result;

use crate::app::App;
use crate::exit::Exit;
use crate::publish::publish;
use crate::which_run::WhichRun;

/// Push the branch of a run with --branch, and open or update its pull request
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        app.output.either(&publish(app, &self.which.open(app)?)?, |_| {});
        Ok(Exit::Done)
    }
}
