//! Gives a change to an item that is done to a run that is still unfinished.

use automator_core::{Event, ItemId, Phase};
use automator_engine::{Entry, ItemEntry};
use shell_words::quote;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::writer::RunWriter;
use crate::runs::edit::{Applied, Edit};

/// The run takes the item in if it does not have it.
pub(crate) fn join(
    writer: &mut RunWriter,
    live: Option<&Context>,
    (item, kind): (ItemId, &str),
    entry: ItemEntry,
) -> Result<Applied> {
    let (name, mut applied) = (writer.stored.state_file(), Applied::default());
    if writer.stored.ending().is_some() {
        return Err(Error::refused(
            format!("{name} has just ended"),
            "give the same command again",
        ));
    }
    let run = &writer.run_state.progress.run;
    let phase = run.item(&item).filter(|_| run.is_planned(&item)).map(|state| state.phase.clone());
    if writer.run_state.work()?.kind != kind || (phase.is_none() && writer.spec()?.ranges.is_none())
    {
        return Err(cannot_take(&writer.stored, &item));
    }
    match phase {
        Some(Phase::Done | Phase::Waiting) => {}
        Some(_) => {
            let hint =
                format!("`story-automator tell {} TEXT` reaches its agents", quote(item.as_str()));
            return Err(Error::refused(format!("{name} has taken up {item} already"), hint));
        }
        None => {
            let range = format!("{},{item}", writer.run_state.controls.range.join(","));
            applied = Edit { range: Some(range), ..Edit::default() }.apply(writer, live)?;
        }
    }
    writer.record(asked(&item, &entry));
    writer.note(Entry::Item(item.clone(), entry));
    writer.record(Event::ItemReopened { item });
    Ok(applied)
}

pub(super) fn cannot_take(unfinished: &RunFiles, item: &ItemId) -> Error {
    Error::refused(
        format!(
            "{} is unfinished, and cannot take in {item} of another run",
            unfinished.state_file()
        ),
        "finish it with `story-automator resume`, or end it with `abort`; then ask again",
    )
}

pub(super) fn asked(item: &ItemId, entry: &ItemEntry) -> Event {
    let note = if let ItemEntry::Redo { note, .. } = entry { note.as_str() } else { "" };
    Event::ChangeAsked { item: item.clone(), note: note.to_owned() }
}
