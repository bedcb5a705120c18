use automator_orchestrator::{Diagnostic, Edit, Result, StoredRun};
use clap::builder::BoolishValueParser;
use serde_json::json;

use crate::app::App;
use crate::ask;
use crate::edit_menu::menu;
use crate::exit::Exit;
use crate::which_run::WhichRun;

/// Change a run's settings, also while it is live; without flags, by a menu
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator edit --range 1.1-2.4\n  story-automator edit --instructions 'Use tabs.' --doc architecture=docs/design.md"
)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
    /// READY, IN_PROGRESS or PAUSED
    #[arg(long)]
    status: Option<String>,
    /// The run's stories: ids, keys and ranges, or all
    #[arg(long, value_name = "SELECTION")]
    range: Option<String>,
    /// Leave out the step that writes end-to-end tests
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    skip_automate: Option<bool>,
    /// Work on up to N independent items at once
    #[arg(long, value_name = "N")]
    max_parallel: Option<u32>,
    /// Text for every prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// Any command as the agent; an empty one goes back to the installed agent
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    ai_command: Option<String>,
    /// A document that every prompt names; an empty path removes it; repeatable
    #[arg(long, value_name = "NAME=PATH", value_parser = document)]
    doc: Vec<(String, String)>,
    /// Ask nothing after the edit
    #[arg(short, long)]
    yes: bool,
}

fn document(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, path)| (name.trim().to_owned(), path.trim().to_owned()))
        .ok_or("give NAME=PATH")
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        let mut edit = Edit::default();
        (edit.status, edit.range, edit.skip_automate, edit.max_parallel) =
            (self.status, self.range, self.skip_automate, self.max_parallel);
        (edit.instructions, edit.ai_command, edit.documents) =
            (self.instructions, self.ai_command, self.doc.into_iter().collect());
        if edit != Edit::default() {
            save(app, &stored, &edit)?;
            return Ok(Exit::Done);
        }
        if !app.is_interactive() || self.yes {
            return Err(Diagnostic::new("nothing to change was given")
                .with_hint("see `story-automator edit --help` for the flags")
                .into());
        }
        if !menu(app, &stored)? {
            return Ok(Exit::Done);
        }
        go_on(app, &stored)
    }
}

#[derive(Clone, Copy)]
enum Next {
    Exit,
    Validate,
    Resume,
}

fn go_on(app: &App, stored: &StoredRun) -> Result<Exit> {
    let which = WhichRun { state: Some(app.project()?.root().join(stored.state_file())) };
    let mut choices = vec![("Exit", Next::Exit), ("Validate", Next::Validate)];
    choices.extend((!stored.is_live()).then_some(("Resume", Next::Resume)));
    match ask::choose("What to do now", &choices)? {
        Next::Exit => Ok(Exit::Done),
        Next::Validate => super::validate::Args { which }.run(app),
        Next::Resume => super::resume::Args::of(which).run(app),
    }
}

fn save(app: &App, stored: &StoredRun, edit: &Edit) -> Result<()> {
    let changes = stored.edit(edit)?;
    app.output.either(&json!({"state_file": stored.state_file(), "changes": changes}), |_| {
        changes.iter().for_each(|change| app.output.say(change));
        match (changes.is_empty(), stored.is_live()) {
            (true, _) => app.output.say("Nothing changed."),
            (false, true) => app.output.say("Saved. It applies from the next launch."),
            (false, false) => app.output.say("Saved. `story-automator validate` checks it, and `story-automator resume` goes on."),
        }
    });
    Ok(())
}
