use automator_orchestrator::{Cleaning, Leftover, LeftoverKind, Result};
use serde_json::json;

use crate::app::App;
use crate::ask;
use crate::exit::Exit;

/// List and remove the worktrees, logs and saved refs of finished runs
#[derive(clap::Args)]
#[command(after_help = "A worktree's work is saved under a git ref before the worktree goes.")]
pub struct Args {
    /// Remove them without asking
    #[arg(short, long)]
    yes: bool,
    /// Also remove saved work that never landed
    #[arg(long)]
    saved_work: bool,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (project, mut cleaning) = (app.project()?, Cleaning::default());
        (cleaning.remove, cleaning.saved_work) = (self.yes, self.saved_work);
        let mut leftovers = project.clean(cleaning)?;
        show(app, &leftovers, cleaning.remove);
        let going = leftovers.iter().filter(|it| it.stays_because.is_none()).count();
        if !self.yes && going > 0 {
            let question = format!("Remove the {going} that can go?");
            if !app.is_interactive() {
                app.output.next("`story-automator clean --yes` removes them.");
            } else if ask::confirm(&question, false)? {
                cleaning.remove = true;
                leftovers = project.clean(cleaning)?;
                show(app, &leftovers, true);
            }
        }
        let is_kept_work = |it: &Leftover| {
            it.saved_ref.is_some()
                || it.kind == LeftoverKind::SavedRef && it.stays_because.is_some()
        };
        if leftovers.iter().any(is_kept_work) {
            app.output.say("`git show REF` shows saved work, and `clean --saved-work` removes it.");
        }
        app.output.either(&json!({"removed": cleaning.remove, "leftovers": leftovers}), |_| {});
        Ok(Exit::Done)
    }
}

fn show(app: &App, leftovers: &[Leftover], removed: bool) {
    if leftovers.is_empty() {
        app.output.say("Nothing to clean: no finished run has left anything.");
    }
    for leftover in leftovers {
        let kind = match leftover.kind {
            LeftoverKind::Worktree => "worktree",
            LeftoverKind::Logs => "logs",
            LeftoverKind::KeptFiles => "kept files",
            _ => "saved ref",
        };
        let (fate, note) = match (&leftover.stays_because, &leftover.saved_ref) {
            (Some(reason), _) => ("stays", format!(" ({reason})")),
            (None, Some(reference)) => ("removed", format!(" (its work is saved as {reference})")),
            (None, None) if removed => ("removed", String::new()),
            (None, None) if leftover.holds_work => {
                ("can go", " (its work is saved first)".to_owned())
            }
            (None, None) => ("can go", String::new()),
        };
        app.output.say(format!("{fate:<8} {kind:<10} {}{note}", leftover.name));
    }
}
