//! `flow new` and `flow save`.

use automator_orchestrator::Result;
use automator_orchestrator::flows::{Export, Flow, Flows, NewFlow, Scope};
use serde_json::json;

use super::Named;
use crate::app::App;
use crate::ask;

/// Write a flow's definition
#[derive(clap::Args)]
pub struct New {
    /// The flow's name
    name: String,
    /// One quoted command for each step; {{input}} and other {{names}} are its parameters
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Write it in your home folder, for every project
    #[arg(short, long)]
    global: bool,
    /// Replace a flow of that name, and its step files
    #[arg(long)]
    replace: bool,
    #[arg(long, hide = true)]
    set: Vec<String>,
    #[arg(short, long, hide = true)]
    yes: bool,
    /// Flags to add to every step; so is any flag that is not listed here
    #[arg(last = true, value_name = "FLAGS")]
    forwarded: Vec<String>,
}

impl New {
    pub fn run(self, app: &App, flows: &Flows) -> Result<()> {
        let mut flow = NewFlow::new(self.name, self.steps);
        flow.scope = if self.global { Scope::Global } else { Scope::Local };
        (flow.flags, flow.replace) = (self.forwarded, self.replace);
        if app.is_interactive() && !self.yes {
            if !flow.replace && flows.get(&flow.name, Some(flow.scope)).is_ok() {
                flow.replace = ask::confirm("A flow of that name exists. Replace it?", false)?;
                if !flow.replace {
                    return Ok(());
                }
            }
            if flow.steps.is_empty() {
                flow.steps = ask_steps()?;
            }
        }
        if !self.set.is_empty() {
            app.output.warn("`--set` is left out: parameters get their values at `flow go`");
        }
        app.output.either(&flows.create(&flow)?, |flow| show(app, flow));
        Ok(())
    }
}

fn ask_steps() -> Result<Vec<String>> {
    let mut steps = Vec::new();
    while let Some(step) = ask::text(&format!("Step {}, or Enter to end", steps.len() + 1))? {
        steps.push(step);
    }
    Ok(steps)
}

fn show(app: &App, Flow { summary, contents, .. }: &Flow) {
    app.output
        .say(format!("Wrote the {} flow `{}` in {}", summary.scope, summary.name, contents.folder));
    summary.steps.iter().for_each(|step| app.output.say(step.to_string()));
    let values = summary.parameters.iter().map(|name| match name.as_str() {
        "input" => " INPUT".to_owned(),
        name => format!(" --set {name}=VALUE"),
    });
    let name = shell_words::quote(&summary.name);
    app.output.next(&format!("story-automator flow go {name}{}", values.collect::<String>()));
}

/// Write a flow as a skill, in skills/
#[derive(clap::Args)]
pub struct Save {
    #[command(flatten)]
    flow: Named,
    /// The skill's name
    #[arg(long, value_name = "NAME")]
    skill: String,
    /// What the skill is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    desc: Option<String>,
    /// Replace a skill of that name
    #[arg(long)]
    replace: bool,
}

impl Save {
    pub fn run(self, app: &App, flows: &Flows) -> Result<()> {
        let mut export = Export::new(self.skill);
        (export.description, export.replace) = (self.desc, self.replace);
        let file = flows.export(&self.flow.name, self.flow.scope(), &export)?;
        app.output.either(&json!({"file": file}), |_| app.output.say(format!("Wrote {file}")));
        Ok(())
    }
}
