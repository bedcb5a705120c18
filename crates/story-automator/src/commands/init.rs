use automator_orchestrator::Result;

use crate::app::App;
use crate::exit::Exit;

/// Write a short policy file from what the project shows; `run` works without one
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let project = app.project()?;
        app.output.either(&project.init()?, |made| {
            // The root may lie well above the folder in which the user stands.
            let (policy, schema) = (project.root().join(&made.policy_file), &made.schema_file);
            app.output.say(format!("Wrote {policy}, and beside it {schema} for editors."));
            app.output.say(match &made.agents[..] {
                [] => {
                    "No agent was found on PATH. Install one, or set `agents.command`.".to_owned()
                }
                [agent] => format!("Agent: {agent}"),
                [agent, fallback, ..] => format!("Agent: {agent}, with {fallback} as its fallback"),
            });
            app.output.say(match &made.checks[..] {
                [] => "No test command was found. Add yours to `verify.commands`.".to_owned(),
                checks => super::plan::checks(checks),
            });
            app.output.next("commit both files, then `story-automator doctor`");
        });
        Ok(Exit::Done)
    }
}
