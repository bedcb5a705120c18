use automator_orchestrator::{Ending, Options, Result, Resumed, Review, Stop, StoredRun};
use serde_json::json;

use crate::app::App;
use crate::detach::{leave_terminal, outlive_terminal};
use crate::drive::drive;
use crate::exit::Exit;
use crate::publish::publish_if_owed;
use crate::run_args::RunArgs;
use crate::which_run::WhichRun;
use crate::{ask, edit_menu, format};

const LOG_ENTRIES_SHOWN: usize = 20;

/// Go on with a run, adopting any agent that is still at work
#[derive(clap::Args, Default)]
#[command(
    after_help = "Examples:\n  story-automator resume\n  story-automator resume --yes --max-cost 80\n  story-automator resume --adopt-changes 2.3"
)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
    /// Only show the summary and the end of the log
    #[arg(long, conflicts_with_all = ["start_over", "abort"])]
    view: bool,
    /// Keep the state document as a backup, and start a new run of its stories
    #[arg(long, conflicts_with = "abort")]
    start_over: bool,
    /// End the run for good; its work stays
    #[arg(long)]
    abort: bool,
    /// Pin today's policy and prompts in a new snapshot, and go on under those
    #[arg(long, conflicts_with_all = ["view", "start_over", "abort"])]
    reload_policy: bool,
    #[arg(long, hide = true)]
    own_session: bool,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Clone, Copy)]
enum Choice {
    Resume,
    View,
    Modify,
    StartOver,
    Abort,
}

impl Args {
    pub fn of(which: WhichRun) -> Self {
        Self { which, ..Self::default() }
    }

    pub fn run(self, app: &App) -> Result<Exit> {
        if self.own_session {
            leave_terminal();
        }
        if self.run.yes {
            outlive_terminal();
        }
        let stored = self.which.open(app)?;
        match () {
            () if self.view => view(app, &stored),
            () if self.abort => super::control::stop(app, &stored, Stop::Abort),
            () if self.start_over => self.start_over(app, &stored),
            () if stored.ending() == Some(Ending::Complete) => complete(app, &stored),
            () => self.offer(app, &stored),
        }
    }

    fn offer(&self, app: &App, stored: &StoredRun) -> Result<Exit> {
        let mut options = self.run.options();
        options.reload_policy = self.reload_policy;
        loop {
            let review = stored.review(&options)?;
            super::status::summarize(app, &stored.status()?);
            show(app, &review, &options);
            if self.run.yes {
                break;
            }
            ask::require_a_person(app)?;
            let menu = [
                ("Resume", Choice::Resume),
                ("View the log", Choice::View),
                ("Modify", Choice::Modify),
                ("Start over, with a backup", Choice::StartOver),
                ("Abort the run", Choice::Abort),
            ];
            match ask::choose("What to do now", &menu)? {
                Choice::Resume => break ask_whose(&review, &mut options)?,
                Choice::View => log(app, stored)?,
                Choice::Modify => drop(edit_menu::menu(app, stored)?),
                Choice::StartOver => return self.start_over(app, stored),
                Choice::Abort => return super::control::stop(app, stored, Stop::Abort),
            }
        }
        outlive_terminal();
        match stored.resume(&options)? {
            Resumed::Running(runner) => drive(app, *runner, &self.run),
            _ => complete(app, stored),
        }
    }

    fn start_over(&self, app: &App, stored: &StoredRun) -> Result<Exit> {
        super::run::start(app, stored.start_over(self.run.options())?, &self.run)
    }
}

fn complete(app: &App, stored: &StoredRun) -> Result<Exit> {
    // A kill may have come between the end of the run and its push.
    publish_if_owed(app, stored)?;
    app.output.say(format!("{} is complete; there is nothing to resume.", stored.state_file()));
    app.output.either(&json!({"state_file": stored.state_file(), "status": "COMPLETE"}), |_| {});
    Ok(Exit::Done)
}

fn view(app: &App, stored: &StoredRun) -> Result<Exit> {
    let (status, review) = (stored.status()?, stored.review(&Options::default()));
    if app.output.is_json {
        app.output.json(&json!({"status": status, "review": review.ok(), "log": stored.log(LOG_ENTRIES_SHOWN)?}));
        return Ok(Exit::Done);
    }
    super::status::summarize(app, &status);
    match review {
        Ok(review) => show(app, &review, &Options::default()),
        Err(error) => app.output.warn(&format!("it cannot be resumed now: {error}")),
    }
    log(app, stored).map(|()| Exit::Done)
}

fn log(app: &App, stored: &StoredRun) -> Result<()> {
    for (time, text) in stored.log(LOG_ENTRIES_SHOWN)? {
        app.output.say(format!("{} {text}", format::local(time, "%F %H:%M:%S")));
    }
    Ok(())
}

fn show(app: &App, review: &Review, options: &Options) {
    review
        .mismatches
        .iter()
        .for_each(|mismatch| app.output.warn(&format!("{mismatch}; the workflow's files win")));
    review.notices.iter().for_each(|notice| app.output.warn(notice));
    let item = options
        .adopt_changes
        .as_ref()
        .or(review.current_item.as_ref())
        .map_or("the open item", String::as_str);
    let others = if options.adopt_changes.is_some() {
        format!("now the work of {item}")
    } else {
        "taken as yours".to_owned()
    };
    for (paths, whose) in [
        (&review.items_changes, format!("still the work of {item}")),
        (&review.other_changes, others),
    ] {
        if !paths.is_empty() {
            app.output.say(format!("Changed since the run stopped, and {whose}:"));
            paths.iter().for_each(|path| app.output.say(format!("  {path}")));
        }
    }
}

fn ask_whose(review: &Review, options: &mut Options) -> Result<()> {
    let Some(item) = review
        .current_item
        .as_ref()
        .filter(|_| !review.other_changes.is_empty() && options.adopt_changes.is_none())
    else {
        return Ok(());
    };
    let choices = [
        ("Mine: leave them alone".to_owned(), false),
        (format!("The work of {item}: all uncommitted changes go into its commit"), true),
    ];
    match ask::choose("The changed files are", &choices)? {
        true => options.adopt_changes = Some(item.clone()),
        false => options.allow_dirty = Some(true),
    }
    Ok(())
}
