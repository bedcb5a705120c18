use automator_orchestrator::{Result, Status, StoredRun};
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;
use crate::format;

/// List the project's runs, the latest first
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (runs, warnings) = app.project()?.runs()?;
        let runs: Vec<Status> = runs.iter().map(StoredRun::status).collect::<Result<_>>()?;
        let row = |run: &Status| {
            let done = super::status::done(run);
            let status = format!(
                "{}{}",
                run.status.as_deref().unwrap_or("-"),
                if run.live { " (live)" } else { "" }
            );
            let updated =
                run.last_updated.map(|time| format::local(time, "%F %H:%M")).unwrap_or_default();
            [
                run.state_file.file_name().unwrap_or_default().to_owned(),
                run.kind.clone(),
                status,
                format!("{done}/{}", run.stories.len()),
                updated,
            ]
        };
        app.output.either(&json!({"runs": runs, "warnings": warnings}), |_| {
            match runs.is_empty() {
                true => app.output.say("No runs yet. `story-automator run` starts one."),
                false => app.output.say(format::table(
                    ["state document", "kind", "status", "done", "updated"],
                    runs.iter().map(row),
                )),
            }
            warnings.iter().for_each(|warning| app.output.warn(warning));
        });
        Ok(Exit::Done)
    }
}
