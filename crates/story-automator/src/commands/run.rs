use automator_orchestrator::{Checkup, Ending, Event, Grade, Preview, Record, Result, event_json};

use super::interview;
use super::outlook::plan_in_time;
use crate::app::App;
use crate::ask;
use crate::detach::outlive_terminal;
use crate::drive::drive;
use crate::exit::Exit;
use crate::run_args::{RunArgs, SprintArgs};

/// Take stories from the backlog to verified commits
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator run\n  story-automator run --verify 'npm test' --rehearse\n  story-automator run 2.1-2.4 --agent claude --fallback codex --until 07:30 --yes --detach"
)]
pub struct Args {
    /// Play the run with a scripted agent in a throwaway copy, and report what would stop it
    #[arg(long, conflicts_with = "detach")]
    rehearse: bool,
    #[command(flatten)]
    sprint: SprintArgs,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        if self.sprint.run.yes {
            outlive_terminal();
        }
        let (project, mut selection, mut options) = self.sprint.open(app)?;
        if self.rehearse {
            return super::rehearse::rehearse(app, &project.plan(&selection, &options)?);
        }
        if !self.sprint.run.yes && app.is_interactive() {
            // What would be refused anyway is said before any question.
            if let Ok(preview) = project.plan(&selection, &options) {
                if preview.stories.is_empty() {
                    return start(app, preview, &self.sprint.run);
                }
                preview.check()?;
            }
            if self.sprint.selects_all() {
                interview::stories(&project, &mut selection)?;
            }
            interview::options(&project, &mut options)?;
        }
        let args = &self.sprint.run;
        start(app, plan_in_time(app, args, options, |it| project.plan(&selection, it))?, args)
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
    outlive_terminal();
    // Only now, since these run commands that the plan has just shown.
    let mut has_warned = warn(app, &preview.check_machine())?;
    if !preview.checks.is_empty() {
        app.output.say("Trying the checks before any work.");
    }
    has_warned |= warn(app, &preview.try_checks())?;
    if has_warned && !args.yes && !ask::start_all_the_same()? {
        return Ok(Exit::Done);
    }
    app.output.say("");
    drive(app, preview.start()?, args)
}

/// Refuses on a failure, and says whether there was a warning.
pub fn warn(app: &App, checkup: &Checkup) -> Result<bool> {
    for diagnosis in checkup.checks.iter().filter(|diagnosis| diagnosis.result == Grade::Warn) {
        let fix = diagnosis.fix.as_deref().unwrap_or_default();
        app.output.warn(&format!("{}\nhint: {fix}", diagnosis.message).replace('\n', "\n  "));
    }
    checkup.require_no_failure().map(|()| checkup.result == Grade::Warn)
}
