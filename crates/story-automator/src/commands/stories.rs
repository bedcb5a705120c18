use automator_orchestrator::Result;

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::run_args::BacklogArg;

/// List the backlog, and how far each item is
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    backlog: BacklogArg,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let project = app.project()?;
        let list = project.backlog(&self.backlog.selection(app, &project))?;
        app.output.either(&list.json, |_| {
            let rows = list.rows.iter().map(|row| row.cells.clone());
            app.output.say(format::table(list.columns.iter().copied(), rows));
            let done = list.rows.iter().filter(|row| row.is_done).count();
            app.output.say(format!("\n{done} of {} done in {}", list.rows.len(), list.path));
            list.warnings.iter().for_each(|warning| app.output.warn(warning));
        });
        Ok(Exit::Done)
    }
}
