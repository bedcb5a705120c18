//! The menu by which `edit` and `resume` change a run's settings.

use automator_orchestrator::{Edit, Result, StoredRun};

use crate::app::App;
use crate::ask;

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
    while let Some(field) = ask::choose("What to change", &fields)? {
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
            edit.max_parallel = ask::text("How many at once")?.map(|text| text.parse().unwrap_or(0))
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
