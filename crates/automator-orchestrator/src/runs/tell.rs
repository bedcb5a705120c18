//! A person's note for one item's agents.

use automator_core::{Event, Phase};
use automator_engine::{Entry, ItemEntry, stop_attempt};
use serde::Serialize;
use shell_words::quote;

use crate::error::{Error, Result};
use crate::record::items::item_in;
use crate::record::writer::RunWriter;

/// A note that is on record. As JSON, it is what `tell --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Told {
    /// The item.
    pub item: String,
    /// The step whose agent was ended, so that it starts again with the note.
    pub restarted: Option<String>,
}

pub(crate) fn require_words(note: &str) -> Result<String> {
    match note.trim() {
        "" => Err(Error::refused("the note is empty", "say in it what is to be done")),
        note => Ok(note.to_owned()),
    }
}

/// Gives the step that it has ended, if any.
pub(crate) fn tell(
    writer: &mut RunWriter,
    name: &str,
    note: String,
    now: bool,
) -> Result<Option<String>> {
    let state = item_in(&writer.run_state, &writer.spec()?, name)?.clone();
    let item = state.item.id.clone();
    let is_undone = writer.run_state.progress.record_of(&item).undone_by.is_some();
    if state.phase == Phase::Done && is_undone {
        let hint = "`story-automator run --instructions TEXT` builds it again with your note";
        return Err(Error::refused(format!("{item} was taken out, and its run is over"), hint));
    }
    if state.phase == Phase::Done {
        let hint =
            format!("`story-automator redo {} --note TEXT` has it changed", quote(item.as_str()));
        return Err(Error::refused(
            format!("{item} is done, so no agent would read the note"),
            hint,
        ));
    }
    if state.phase == Phase::Skipped || writer.stored.ending().is_some() {
        let hint = "start a new run of it, with `--instructions TEXT`";
        return Err(Error::refused(format!("this run will not work on {item} again"), hint));
    }
    if state.item.extra && state.item.expected.is_empty() {
        let hint = "`story-automator plan` says what releases it";
        return Err(Error::refused(
            format!("{item} is held, so no agent would read the note"),
            hint,
        ));
    }
    let message = format!("a note for its agents: {note}");
    writer.note(Entry::Item(item.clone(), ItemEntry::Told(note)));
    writer.record(Event::Noted { item: Some(item.clone()), message });
    let running = state.running().filter(|(attempt, _)| now && attempt.worker.is_some());
    let Some((attempt, current)) = running else { return Ok(None) };
    // The note first, or a kill could leave the step to start again without it.
    writer.sync()?;
    let step = current.step.name.as_str();
    stop_attempt(&writer.stored.folder.attempt(attempt.id, item.as_str(), step))?;
    Ok(Some(step.to_owned()))
}

/// What to say when an item ends before any agent has read its last note.
pub(crate) fn unread_note(writer: &RunWriter, event: &Event) -> Option<Event> {
    let Event::ItemDone { item } = event else { return None };
    writer.run_state.progress.record_of(item).has_unread_note.then(|| {
        let redo = format!("story-automator redo {} --note TEXT", quote(item.as_str()));
        let message =
            format!("your note came after its last agent had started; `{redo}` has it changed");
        Event::Noted { item: Some(item.clone()), message }
    })
}
