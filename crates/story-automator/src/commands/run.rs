use automator_orchestrator::{
    Checkup, Ending, Event, Grade, Options, Preview, Project, Record, Result, Selection, event_json,
};

use crate::app::App;
use crate::ask;
use crate::drive::drive;
use crate::exit::Exit;
use crate::run_args::{RunArgs, SelectionArgs};

/// Take stories from the backlog to verified commits
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator run --verify 'npm test'\n  story-automator run --verify 'npm test' --rehearse\n  story-automator run 2.1-2.4 --agent claude --fallback codex --until 07:30 --yes --detach"
)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Play the run with a scripted agent in a throwaway copy, and report what would stop it
    #[arg(long, conflicts_with = "detach")]
    rehearse: bool,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (project, mut options) = (app.project()?, self.run.options());
        let mut selection = self.selection.selection(app, project.root());
        if self.rehearse {
            return super::rehearse::rehearse(app, &project.plan(&selection, &options)?);
        }
        if !self.run.yes && app.is_interactive() {
            // What would be refused anyway is said before any question.
            if let Ok(preview) = project.plan(&selection, &options) {
                if preview.stories.is_empty() {
                    return start(app, preview, &self.run);
                }
                preview.check()?;
            }
            if self.selection.is_empty() {
                ask_selection(&project, &mut selection)?;
            }
            ask_options(&project, &mut options)?;
        }
        start(app, project.plan(&selection, &options)?, &self.run)
    }
}

/// Shows the plan, gets the go-ahead, and runs it.
pub fn start(app: &App, preview: Preview, args: &RunArgs) -> Result<Exit> {
    if preview.stories.is_empty() {
        // An unfinished run may be why there seems to be nothing left.
        preview.check_no_unfinished_run()?;
        super::plan::show(app, &preview);
        let end = Event::RunEnded { ending: Ending::Complete, reason: "nothing to do".to_owned() };
        app.output.either(&event_json(&Record::new(jiff::Timestamp::now(), end)), |_| {});
        return Ok(Exit::Done);
    }
    preview.check()?;
    if !args.yes {
        ask::require_a_person(app)?;
    }
    super::plan::show(app, &preview);
    if !args.yes && !ask::confirm("Start?", true)? {
        return Ok(Exit::Done);
    }
    // Only now, since these run commands that the plan has just shown.
    let mut has_warned = warn(app, &preview.check_machine())?;
    if !preview.checks.is_empty() {
        app.output.say("Trying the checks before any work.");
        has_warned |= warn(app, &preview.try_checks())?;
    }
    if has_warned && !args.yes && !ask::confirm("Start all the same?", false)? {
        return Ok(Exit::Done);
    }
    app.output.say("");
    drive(app, preview.start()?, args)
}

/// Refuses on a failure, and says whether there was a warning.
fn warn(app: &App, checkup: &Checkup) -> Result<bool> {
    for diagnosis in checkup.checks.iter().filter(|diagnosis| diagnosis.result == Grade::Warn) {
        let fix = diagnosis.fix.as_deref().unwrap_or_default();
        app.output.warn(&format!("{}\nhint: {fix}", diagnosis.message).replace('\n', "\n  "));
    }
    checkup.require_no_failure().map(|()| checkup.result == Grade::Warn)
}

fn ask_selection(project: &Project, selection: &mut Selection) -> Result<()> {
    let board = project.stories()?;
    let left = board
        .stories
        .iter()
        .filter(|story| story.status != "done")
        .filter_map(|story| story.id.as_deref())
        .collect::<Vec<_>>();
    let span = left
        .first()
        .zip(left.last())
        .map(|(first, last)| format!(", such as {first}-{last}"))
        .unwrap_or_default();
    let answer = ask::text(&format!("Which stories{span}? Enter takes all that are unfinished"))?;
    selection.stories = answer
        .iter()
        .flat_map(|answer| answer.split([' ', ',']))
        .filter(|term| !term.is_empty())
        .map(str::to_owned)
        .collect();
    Ok(())
}

/// Asks for what neither a flag nor the policy gives.
fn ask_options(project: &Project, options: &mut Options) -> Result<()> {
    let policy = project.policy(options)?.policy;
    let installed = project.installed_agents();
    if policy.agents.config.is_empty() && policy.agents.command.is_none() && installed.len() > 1 {
        let alone =
            installed.iter().map(|agent| (agent.clone(), (Some(agent.clone()), None, None)));
        let pair = (
            format!("{}, with {} at a limit", installed[0], installed[1]),
            (Some(installed[0].clone()), Some(installed[1].clone()), None),
        );
        let presets = project.presets()?;
        let presets = ["suggested"]
            .into_iter()
            .chain(presets.names())
            .map(|name| (format!("the preset `{name}`"), (None, None, Some(name.to_owned()))));
        let (agent, fallback, preset) =
            ask::choose("Which agent?", &alone.chain([pair]).chain(presets).collect::<Vec<_>>())?;
        (options.agent, options.fallback, options.preset) = (agent, fallback, preset);
    }
    if policy.verify.commands.is_empty() {
        options.verify = ask::text("Which command tests the project? Enter for none")?
            .map(|command| vec![command]);
    }
    if policy.workflow.instructions.is_empty() {
        options.instructions = ask::text("Any instructions for every agent? Enter for none")?;
    }
    Ok(())
}
