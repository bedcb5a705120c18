//! Pushes a run's branch, with the report as the text of its pull request.

use automator_orchestrator::{Error, Published, Result, StoredRun};
use jiff::tz::TimeZone;

use crate::app::App;

/// A little under GitHub's limit, for what people write above the report.
const REPORT_BYTES: usize = 60_000;

/// For a run that has stopped. Agents may have been paid by now, so no error is a refusal.
pub fn publish_if_owed(app: &App, stored: &StoredRun) -> Result<()> {
    if stored.owes_pull_request() {
        publish(app, stored).map_err(Error::after_start)?;
    }
    Ok(())
}

pub fn publish(app: &App, stored: &StoredRun) -> Result<Published> {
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
