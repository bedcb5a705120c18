//! `tell`, `redo` and `undo`.

use automator_orchestrator::{Diagnostic, Redo, Result};

use crate::app::App;
use crate::ask;
use crate::drive::advise;
use crate::exit::Exit;
use crate::run_args::RunArgs;
use crate::which_run::WhichItem;

/// Give an item's agents a note, also while the run is live
#[derive(clap::Args)]
pub struct TellArgs {
    #[command(flatten)]
    which: WhichItem,
    /// What they are to know
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    note: String,
    /// End its running agent, and start that step again with the note; the work so far stays
    #[arg(long)]
    now: bool,
}

impl TellArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        let told = self.which.open(app)?.tell(&self.which.item, &self.note, self.now)?;
        app.output.either(&told, |told| {
            app.output.say(match &told.restarted {
                Some(step) => format!("{} {step} starts again with your note.", told.item),
                None => {
                    format!("Each agent that starts on {} from now on gets your note.", told.item)
                }
            });
        });
        Ok(Exit::Done)
    }
}

/// Have an item that has landed changed, reviewed and landed again
///
/// It joins the unfinished run, with that run's settings. Without one, it starts a run with the last
/// run's settings, `--permissions` aside, and the flags that are given here.
#[derive(clap::Args)]
pub struct RedoArgs {
    #[command(flatten)]
    which: WhichItem,
    /// What to change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: String,
    #[command(flatten)]
    run: RunArgs,
}

impl RedoArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        let item = &self.which.item;
        match self.which.open(app)?.redo(item, &self.note, &self.run.options())? {
            Redo::Planned(preview) => super::run::start(app, *preview, &self.run),
            Redo::Joined(stored) => {
                app.output.either(&stored.status()?, |status| {
                    app.output.say(format!(
                        "{item} has joined {}, with that run's settings.",
                        status.state_file
                    ));
                    advise(app, status);
                });
                Ok(Exit::Done)
            }
        }
    }
}

/// Take an item's code out by a new commit, and reopen the item
#[derive(clap::Args)]
pub struct UndoArgs {
    #[command(flatten)]
    which: WhichItem,
    /// Ask nothing
    #[arg(short, long)]
    yes: bool,
}

impl UndoArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        let item = stored.check_undo(&self.which.item)?;
        if !self.yes && !app.is_interactive() {
            let problem =
                Diagnostic::new("this would make a commit, and there is no terminal to ask on");
            return Err(problem.with_hint("add `--yes`").into());
        }
        if !self.yes
            && !ask::confirm(&format!("Take the code of {item} out by a new commit?"), false)?
        {
            return Ok(Exit::Done);
        }
        app.output.either(&stored.undo(&item)?, |undone| {
            let branch = undone.branch.as_deref().unwrap_or("HEAD");
            app.output.say(format!(
                "{:.8} on {branch} takes out the code of {item}, which is open again.",
                undone.commit
            ));
            match stored.ending() {
                None if stored.is_live() => app.output.say("The run goes on, and builds it again."),
                None => app.output.next("story-automator resume"),
                Some(_) => app.output.next("story-automator report"),
            }
        });
        Ok(Exit::Done)
    }
}
