use automator_orchestrator::{PlannedAgent, PlannedCheck, PlannedItem, Preview, Result};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{outlook, plan_views};
use crate::app::App;
use crate::ask;
use crate::exit::Exit;
use crate::format;
use crate::run_args::SprintArgs;

/// Show what a run would do: complexity, agents, steps and order
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator plan --epic 2 --preset suggested\n  story-automator plan --agent codex --fallback claude --save-preset night\n  story-automator plan --infer --max-parallel 4\n  story-automator plan 2.1 --prompts"
)]
pub struct Args {
    /// Save this choice of agents for --preset
    #[arg(long, value_name = "NAME")]
    save_preset: Option<String>,
    /// Have an agent draft the dependency file from the epics; this costs one launch
    #[arg(long)]
    infer: bool,
    /// Print the dependencies as a Mermaid flowchart
    #[arg(long, conflicts_with = "prompts")]
    mermaid: bool,
    /// Print each step's command line and prompt
    #[arg(long)]
    prompts: bool,
    #[command(flatten)]
    sprint: SprintArgs,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (project, selection, options) = self.sprint.open(app)?;
        let mut preview = project.plan(&selection, &options)?;
        let mut more = Map::new();
        if self.infer {
            more.insert("draft".to_owned(), infer(app, &preview, self.sprint.run.yes)?);
            preview = project.plan(&selection, &options)?;
        }
        if let Some(obstacle) = preview.check().err().filter(|_| !preview.stories.is_empty()) {
            preview.warnings.push(format!("`run` would refuse: {obstacle}"));
        }
        let prompts = self.prompts.then(|| preview.prompts()).transpose()?;
        let mermaid = self.mermaid.then(|| plan_views::mermaid(&preview));
        if app.output.is_json {
            more.insert("payers".to_owned(), json!(preview.payers()));
        }
        more.extend(prompts.iter().map(|prompts| ("prompts".to_owned(), json!(prompts))));
        more.extend(mermaid.iter().map(|chart| ("mermaid".to_owned(), json!(chart))));
        app.output.either(&Shown { preview: &preview, more }, |_| match (&prompts, &mermaid) {
            (Some(prompts), _) if !prompts.is_empty() => plan_views::prompts(app, prompts),
            (_, Some(chart)) => app.output.say(chart),
            _ => show(app, &preview),
        });
        if let Some(name) = &self.save_preset {
            app.output.say(format!("Saved `{name}` in {}", project.save_preset(name, &options)?));
        }
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    preview: &'a Preview,
    #[serde(flatten)]
    more: Map<String, Value>,
}

/// Gets a draft of the dependency file, and writes it if the user agrees.
fn infer(app: &App, preview: &Preview, yes: bool) -> Result<Value> {
    if !yes {
        ask::require_a_person(app)?;
    }
    app.output.say("An agent is reading the epics. This can take some minutes.");
    let draft = preview.infer_dependencies()?;
    app.output.say(format!("\n{}\nUsage: {}", draft.text, format::usage(&draft.usage)));
    draft.warnings.iter().for_each(|warning| app.output.warn(warning));
    let accepted = yes || ask::confirm(&format!("Write this to {}?", draft.file), true)?;
    if accepted {
        draft.accept()?;
        app.output.say(format!("Wrote {}; edit it as you like.\n", draft.file));
    } else {
        app.output.say(format!("Not written. The draft is kept as {}\n", draft.kept_as));
    }
    let mut shown = json!(draft);
    shown["accepted"] = accepted.into();
    Ok(shown)
}

/// The matrix, what follows from it, and the warnings.
pub fn show(app: &App, preview: &Preview) {
    if preview.stories.is_empty() {
        app.output.say("Nothing to do: no selected item has work left.");
    } else {
        app.output.say(format::table(
            ["item", "complexity", "steps", "agent", "after", "title"],
            preview.stories.iter().map(row),
        ));
        app.output.say(format!("\n{}", summary(preview).join("\n")));
    }
    preview.warnings.iter().for_each(|warning| app.output.warn(warning));
}

fn row(item: &PlannedItem) -> [String; 6] {
    let or_dash = |text: String| if text.is_empty() { "-".to_owned() } else { text };
    let complexity =
        item.complexity.as_ref().map(|score| format!("{} ({})", score.level, score.score));
    let crew = |agent: &PlannedAgent| {
        let model = agent.model.as_ref().map(|model| format!("/{model}")).unwrap_or_default();
        format!(
            "{}{model}{}",
            agent.primary,
            agent.fallback.as_ref().map(|other| format!(" or {other}")).unwrap_or_default()
        )
    };
    let mut crews: Vec<String> = item.agents.iter().map(crew).collect();
    if crews.iter().all(|other| Some(other) == crews.first()) {
        crews.truncate(1);
    }
    [
        item.item.clone(),
        complexity.unwrap_or_default(),
        item.steps.join(" "),
        crews.join(", "),
        plan_views::needs(item),
        item.title.clone(),
    ]
    .map(or_dash)
}

/// Each check on a line of its own, with where it came from.
pub fn checks(checks: &[PlannedCheck]) -> String {
    let line = |check: &PlannedCheck| format!("\n  {}  ({})", check.command, check.source());
    format!(
        "Before each commit, outside any sandbox:{}",
        checks.iter().map(line).collect::<String>()
    )
}

fn summary(preview: &Preview) -> Vec<String> {
    let lanes = match preview.in_place {
        true => "your checkout".to_owned(),
        false => format::count(preview.lanes, "lane", "lanes"),
    };
    let mut lines = vec![format!(
        "{} by the {} pipeline, in {lanes}.",
        format::count(preview.stories.len(), "item", "items"),
        preview.pipeline
    )];
    lines.extend(plan_views::lanes(preview));
    lines.extend(outlook::lines(&preview.outlook));
    lines.extend(preview.branch.iter().map(|branch| match preview.pull_request {
        true => format!("The work lands on {branch}, which is pushed and gets a pull request."),
        false => format!("The work lands on {branch}."),
    }));
    lines.extend(preview.payers().iter().map(|payer| format!("{payer}.")));
    if !preview.retrospectives.is_empty() {
        lines.push(format!(
            "A retrospective follows each epic that ends up done: {}.",
            preview.retrospectives.join(", ")
        ));
    }
    if !preview.installs.is_empty() {
        lines.push(format!(
            "A lane keeps its packages current with: {}",
            preview.installs.join("; ")
        ));
    }
    if !preview.checks.is_empty() {
        lines.push(checks(&preview.check_sources));
    } else if preview.finds_checks {
        lines.push(
            "Test commands that an item brings will run before each commit, outside any sandbox."
                .to_owned(),
        );
    }
    lines.extend(plan_views::order(preview));
    lines
}
