use automator_orchestrator::{Error, Published, Result, StoredRun};
use jiff::tz::TimeZone;

use crate::app::App;
use crate::exit::Exit;
use crate::which_run::WhichRun;

/// A little under GitHub's limit, for what people write above the report.
const REPORT_BYTES: usize = 60_000;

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

/// For a run that has stopped. Agents may have been paid by now, so no error is a refusal.
pub fn publish_if_owed(app: &App, stored: &StoredRun) -> Result<()> {
    if stored.owes_pull_request() {
        publish(app, stored).map_err(Error::after_start)?;
    }
    Ok(())
}

fn publish(app: &App, stored: &StoredRun) -> Result<Published> {
    let published = stored.publish(&automator_report::markdown_within(
        &stored.report()?,
        &TimeZone::system(),
        REPORT_BYTES,
    ))?;
    app.output.say(match &published.url {
        Some(url) => format!("{} is pushed, and its pull request is {url}", published.branch),
        None => format!("{} has no new work, so nothing is pushed.", published.branch),
    });
    Ok(published)
}
