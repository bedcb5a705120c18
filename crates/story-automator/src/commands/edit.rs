use automator_orchestrator::{Diagnostic, Edit, Result, StoredRun};
use clap::builder::BoolishValueParser;
use serde_json::json;

use crate::app::App;
use crate::ask;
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
    match ask::choose("What now?", &choices)? {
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

#[derive(Clone, Copy)]
enum Field {
    Status,
    Range,
    SkipAutomate,
    MaxParallel,
    Instructions,
    AiCommand,
    Document,
}

/// Collects changes, shows them, and says whether they were saved.
pub fn menu(app: &App, stored: &StoredRun) -> Result<bool> {
    let fields = [
        ("Status", Some(Field::Status)),
        ("Range of stories", Some(Field::Range)),
        ("Skip automate", Some(Field::SkipAutomate)),
        ("Max parallel", Some(Field::MaxParallel)),
        ("Instructions", Some(Field::Instructions)),
        ("AI command", Some(Field::AiCommand)),
        ("Project document", Some(Field::Document)),
        ("Finish", None),
    ];
    let mut edit = Edit::default();
    while let Some(field) = ask::choose("Change what?", &fields)? {
        let mut changed = edit.clone();
        ask_value(field, &mut changed)?;
        match stored.preview_edit(&changed) {
            Ok(_) => edit = changed,
            Err(error) => app.output.warn(&error.to_string()),
        }
    }
    let changes = stored.preview_edit(&edit)?;
    changes.iter().for_each(|change| app.output.say(change));
    if changes.is_empty() || !ask::confirm("Save?", true)? {
        app.output.say("Nothing changed.");
        return Ok(false);
    }
    stored.edit(&edit)?;
    app.output.say("Saved.");
    Ok(true)
}

fn ask_value(field: Field, edit: &mut Edit) -> Result<()> {
    match field {
        Field::Status => {
            edit.status = Some(
                ask::choose(
                    "Status",
                    &["PAUSED", "READY", "IN_PROGRESS"].map(|word| (word, word)),
                )?
                .to_owned(),
            )
        }
        Field::Range => edit.range = ask::text("Stories, such as 1.2-2.3")?,
        Field::SkipAutomate => {
            edit.skip_automate =
                Some(ask::confirm("Leave out the step that writes end-to-end tests?", false)?)
        }
        Field::MaxParallel => {
            edit.max_parallel =
                ask::text("How many at once?")?.map(|text| text.parse().unwrap_or(0))
        }
        Field::Instructions => {
            edit.instructions = Some(ask::text("Text for every prompt")?.unwrap_or_default())
        }
        Field::AiCommand => {
            edit.ai_command =
                Some(ask::text("Command, or nothing for the installed agent")?.unwrap_or_default())
        }
        Field::Document => {
            let name = ask::text("Name, such as prd or architecture")?.unwrap_or_default();
            edit.documents
                .insert(name, ask::text("Path, or nothing to remove it")?.unwrap_or_default());
        }
    }
    Ok(())
}
