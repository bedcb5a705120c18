//! The beginning of a journal for a run that has only a state document.

use automator_state::key;
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::record::document::kind_of;
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, RunState, Setup};
use crate::record::run_policy::named_snapshot;
use crate::record::work::Work;
use crate::settings::controls::Controls;

/// The run's state, or for a document without a journal the one that a resume would begin with.
pub(crate) fn state_or_adopted(stored: &RunFiles) -> Result<RunState> {
    if let Some(run_state) = stored.run_state()? {
        return Ok(run_state);
    }
    let mut run_state = RunState::default();
    run_state.apply(&first_entry_of_adopted(stored)?);
    Ok(run_state)
}

/// The first entry of a journal for a document that has none.
pub(crate) fn first_entry_of_adopted(stored: &RunFiles) -> Result<Entry> {
    let document = stored.sound_document()?;
    let Some(adoption) = stored.spec(&document).adoption else {
        return Err(Error::refused(
            format!("the journal of {} is gone", stored.state_file()),
            "abort it and start anew: its own files hold its progress",
        ));
    };
    let setup = Setup {
        document: stored.state_file(),
        created_at: document.created_at().unwrap_or_else(Timestamp::now),
        label: document.scalar(key::EPIC).unwrap_or_default(),
        title: document.scalar(key::EPIC_NAME).unwrap_or_default(),
        // A run whose pin is broken can still be edited and aborted; a resume checks it.
        snapshot: named_snapshot(stored, &document).ok().flatten(),
        ..Setup::default()
    };
    let work = Work { kind: kind_of(&document), data: adoption.work_of(&document)? };
    Ok(Entry::Began { setup, work, controls: Controls::read(&document) })
}
