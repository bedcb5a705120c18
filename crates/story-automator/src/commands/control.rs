//! `pause`, `abort` and `decide`.

use automator_orchestrator::{Answer, Result, Stop, StoredRun};

use crate::app::App;
use crate::exit::Exit;
use crate::which_run::{WhichRun, as_flag};

/// Pause a run once its running steps have ended
#[derive(clap::Args)]
pub struct PauseArgs {
    #[command(flatten)]
    which: WhichRun,
    /// End the agents now; their work stays
    #[arg(long)]
    now: bool,
}

impl PauseArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        stop(app, &self.which.open(app)?, if self.now { Stop::PauseNow } else { Stop::Pause })
    }
}

/// End a run for good; its work stays
#[derive(clap::Args)]
pub struct AbortArgs {
    #[command(flatten)]
    which: WhichRun,
    /// Accepted for scripts; this command asks nothing
    #[arg(short, long, hide = true)]
    yes: bool,
}

impl AbortArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        stop(app, &self.which.open(app)?, Stop::Abort)
    }
}

pub fn stop(app: &App, stored: &StoredRun, stop: Stop) -> Result<Exit> {
    let was_over = stored.ending().is_some() && !stored.is_live();
    stored.stop(stop)?;
    let saved = if stop == Stop::Abort { stored.saved_work()? } else { Vec::new() };
    app.output.either(&stored.status()?, |status| {
        app.output.say(match stop {
            _ if was_over => {
                format!("{} is over already; there is nothing to stop.", status.state_file)
            }
            Stop::Abort => {
                format!("{} is aborted. None of its work is removed.", status.state_file)
            }
            _ if status.live => {
                "The run pauses once its running steps have ended; `pause --now` ends them."
                    .to_owned()
            }
            _ => "The run is paused; `story-automator resume` goes on.".to_owned(),
        });
        saved.iter().for_each(|name| app.output.say(format!("Saved work: {name}")));
    });
    Ok(Exit::Done)
}

/// Answer a pending decision, also while the run is live
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator decide 2.3 retry --note 'Euros only.'\n  story-automator decide 2.3 skip"
)]
#[command(mut_arg("state", as_flag))]
pub struct DecideArgs {
    /// The story, task or flow step
    item: String,
    /// retry brings its saved work back; accept lands it with no further agent; skip leaves it undone and releases what it held
    #[arg(value_parser = ["retry", "accept", "skip"])]
    answer: String,
    /// What to tell the agent
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    #[command(flatten)]
    which: WhichRun,
}

impl DecideArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        stored.decide(
            &self.item,
            match self.answer.as_str() {
                "retry" => Answer::Retry,
                "accept" => Answer::Accept,
                _ => Answer::Skip,
            },
            self.note.as_deref(),
        )?;
        app.output.either(&stored.status()?, |status| {
            let note = if self.note.is_some() { ", with your note" } else { "" };
            let live = if status.live { " The run goes on." } else { "" };
            app.output.say(format!("{}: {}{note}.{live}", self.item, self.answer));
            crate::drive::advise(app, status);
        });
        Ok(Exit::Done)
    }
}
