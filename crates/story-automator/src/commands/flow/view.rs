//! `flow list`, `flow status` and `flow get`.

use automator_orchestrator::Result;
use automator_orchestrator::flows::{self, Flows, RunStatus, Scope, Summary};
use serde_json::json;

use super::{Named, joined};
use crate::app::App;
use crate::format;

/// List the project's flows and yours
#[derive(clap::Args)]
pub struct List {
    /// Only those in your home folder
    #[arg(short, long, conflicts_with = "local")]
    global: bool,
    /// Only the project's
    #[arg(long)]
    local: bool,
}

impl List {
    pub fn run(self, app: &App, flows: &Flows) -> Result<()> {
        let only = self.global.then_some(Scope::Global).or(self.local.then_some(Scope::Local));
        let found = flows.list(only)?;
        let mut rows = Vec::new();
        for scope in only.map_or(vec![Scope::Local, Scope::Global], |scope| vec![scope]) {
            let own: Vec<_> = found.iter().filter(|flow| flow.scope == scope).map(row).collect();
            let none = [&scope.to_string(), "(none)", "", "", ""].map(str::to_owned);
            rows.extend(if own.is_empty() { vec![none] } else { own });
        }
        app.output.either(&json!({"flows": found}), |_| {
            app.output.say(format::table(["scope", "name", "steps", "status", "params"], rows));
            found
                .iter()
                .filter_map(|flow| flow.problem.as_ref())
                .for_each(|problem| app.output.warn(problem));
        });
        Ok(())
    }
}

fn row(flow: &Summary) -> [String; 5] {
    let done = flow.steps.iter().filter(|step| step.done).count();
    let status = flow.status.clone().unwrap_or_else(|| "-".to_owned());
    let steps = format!("{done}/{}", flow.steps.len());
    [flow.scope.to_string(), flow.name.clone(), steps, status, joined(&flow.parameters)]
}

/// Show how a flow's latest run stands
#[derive(clap::Args)]
pub struct Status {
    #[command(flatten)]
    flow: Named,
}

impl Status {
    pub fn run(self, app: &App, flows: &Flows) -> Result<()> {
        let status = flows.status(&self.flow.name, self.flow.scope())?;
        app.output.either(&status, |status| show(app, status));
        Ok(())
    }
}

fn show(app: &App, status: &flows::Status) {
    let (output, run) = (&app.output, status.run.as_ref());
    let with_value = |name: &String| match run.and_then(|run| run.values.get(name)) {
        Some(value) => format!("{name} = {value}"),
        None => name.clone(),
    };
    output.say(format!("Flow: {}\nScope: {}", status.name, status.scope));
    output.say(format!("Status: {}", status.status.as_deref().unwrap_or("unknown")));
    output.say(format!(
        "Parameters: {}",
        joined(&status.parameters.iter().map(with_value).collect::<Vec<_>>())
    ));
    match run {
        Some(run) => show_run(app, run),
        None => output.say("Run: none yet"),
    }
    if !status.other_runs.is_empty() {
        output.say(format!("Other runs: {}", joined(&status.other_runs)));
    }
    output.say("");
    status.steps.iter().for_each(|step| output.say(step.to_string()));
    output.say(format!("\n{}/{} steps complete", status.done, status.steps.len()));
    status.notices.iter().for_each(|notice| output.warn(notice));
}

fn show_run(app: &App, run: &RunStatus) {
    app.output.say(format!("Run: {}{}", run.folder, if run.live { " (running)" } else { "" }));
    if !run.flags.is_empty() {
        app.output.say(format!("Flags: {}", shell_words::join(&run.flags)));
    }
    if let Some(question) = &run.question {
        app.output.say(format!("Question: {question}"));
    }
}

/// Print a flow's definition
#[derive(clap::Args)]
pub struct Get {
    #[command(flatten)]
    flow: Named,
    /// Only the step lines
    #[arg(long)]
    steps: bool,
}

impl Get {
    pub fn run(self, app: &App, flows: &Flows) -> Result<()> {
        let output = &app.output;
        output.either(&flows.get(&self.flow.name, self.flow.scope())?, |flow| {
            flow.notice.iter().for_each(|notice| output.warn(notice));
            if self.steps {
                return flow.summary.steps.iter().for_each(|step| output.say(step.to_string()));
            }
            for (index, file) in flow.contents.files.iter().enumerate() {
                if index > 0 {
                    output.say(format!("--- {} ---", file.path));
                }
                output.say(format!("{}\n", file.text.trim_end()));
            }
            output.say(format!("Location: {} ({})", flow.contents.folder, flow.summary.scope));
        });
        Ok(())
    }
}
