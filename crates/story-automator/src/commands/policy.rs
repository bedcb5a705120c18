use anstyle::Style;
use automator_orchestrator::{Effective, Origin, Result, Setting, policy_schema};
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;
use crate::output::{BOLD, DIM};
use crate::run_args::RunArgs;

/// Show the policy that a new run would get, and where each value comes from
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator policy --preset suggested\n  story-automator policy --schema > story-automator.schema.json"
)]
pub struct Args {
    /// Print the JSON Schema of the policy file instead
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        if self.schema {
            app.output.either(&policy_schema(), |schema| app.output.say(format!("{schema:#}")));
            return Ok(Exit::Done);
        }
        let (project, options) = (app.project()?, self.run.options());
        let (effective, settings) = (project.policy(&options)?, project.settings(&options)?);
        let warnings: Vec<String> = effective.notices.iter().map(|it| format!("{it:#}")).collect();
        let all = json!({"file": effective.file, "settings": settings, "warnings": warnings});
        app.output.either(&all, |_| {
            show(app, &effective, &settings);
            warnings.iter().for_each(|warning| app.output.warn(warning));
        });
        Ok(Exit::Done)
    }
}

/// Values are never shortened, so this is no table.
fn show(app: &App, effective: &Effective, settings: &[Setting]) {
    let width = settings.iter().map(|setting| setting.key.len()).max().unwrap_or_default();
    for Setting { key, value, origin, .. } in settings {
        let style = if *origin == Origin::Default { DIM } else { BOLD };
        let origin = format!("{:13}", format!("{origin:?}").to_lowercase());
        app.output.styled(&[(style, &origin), (Style::new(), &format!("{key:width$}  {value}"))]);
    }
    app.output.say(match &effective.file {
        Some(file) => format!("\nThe file is {file}."),
        None => "\nThe project has no policy file; `story-automator init` writes one.".to_owned(),
    });
}
