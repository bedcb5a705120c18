//! The one writer of a run: it appends to the journal, syncs, and then brings the document in line.
//!
//! Every event passes through it on its way to a record, a display or a notice, so secrets are taken
//! out here. Only the journal's settings keep theirs, for a resume.

use automator_core::{Event, Record, Stop};
use automator_engine::learn_remembered;
use automator_runs::{Journal, Ownership};
use automator_secrets::Secrets;
use automator_state::{Lifecycle, StateDocument, key};
use automator_workflows::kind::KindSpec;
use jiff::Timestamp;

use crate::error::Result;
use crate::record::adopted::first_entry_of_adopted;
use crate::record::document::{self, Found, POSITION, Projection};
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, RunState};
use crate::record::redact::redact_record;
use crate::record::work::Work;
use crate::settings::controls::Controls;
use crate::settings::layers::Layer;

type Amendment = Box<dyn FnOnce(&mut StateDocument) -> Result<()> + Send>;

pub(crate) struct RunWriter {
    pub stored: RunFiles,
    pub ownership: Ownership,
    pub run_state: RunState,
    pub secrets: Secrets,
    /// A process runs the engine, and so is the judge of the document's status.
    pub is_live: bool,
    journal: Journal,
    unsaved: Vec<Entry>,
    /// In the journal, and not yet in the document.
    unshown: Vec<Record>,
    amendments: Vec<Amendment>,
    /// A direct change to the document that has been reported already.
    reported: Option<Controls>,
    /// The last save left the document at `IN_PROGRESS`.
    was_in_progress: bool,
    /// The document as it was last written, to save parsing it again.
    written: Option<StateDocument>,
}

impl RunWriter {
    /// Replays the journal. Where there is none, the run begins with `beginning`.
    pub fn open(
        stored: RunFiles,
        ownership: Ownership,
        beginning: impl FnOnce() -> Result<Entry>,
    ) -> Result<Self> {
        let mut run_state = RunState::default();
        let journal = Journal::open(&ownership, |entry: Entry| run_state.apply(&entry))?;
        let mut writer = Self {
            secrets: stored.secrets(&run_state),
            stored,
            ownership,
            run_state,
            is_live: false,
            journal,
            unsaved: Vec::new(),
            unshown: Vec::new(),
            amendments: Vec::new(),
            reported: None,
            was_in_progress: false,
            written: None,
        };
        if writer.run_state.work.is_none() {
            writer.note(beginning()?);
        }
        Ok(writer)
    }

    /// Opens a run that exists. A document without a journal is adopted.
    pub fn take_over(stored: &RunFiles, ownership: Ownership) -> Result<Self> {
        let mut writer = Self::open(stored.clone(), ownership, || first_entry_of_adopted(stored))?;
        if !writer.unsaved.is_empty() {
            document::settled_events(&stored.document()?)
                .into_iter()
                .for_each(|event| writer.record(event));
        }
        Ok(writer)
    }

    pub fn spec(&self) -> Result<KindSpec> {
        Ok(self.stored.project.kinds().spec(&self.run_state.work()?.kind))
    }

    /// Puts a layer of flags in force for the rest of the run.
    pub fn add_flags(&mut self, layer: &Layer) {
        let layer = layer.without_controls();
        if !layer.is_empty() {
            self.note(Entry::Flags(layer));
        }
    }

    pub fn note(&mut self, entry: impl Into<Entry>) {
        let entry = match entry.into() {
            Entry::Engine(automator_engine::Entry::Record(record)) => {
                automator_engine::Entry::Record(redact_record(&self.secrets, record)).into()
            }
            other => other,
        };
        entry.teach(&mut self.secrets);
        // A checkpoint keeps the env files that an agent wrote, and later events may quote them.
        if let Entry::Engine(automator_engine::Entry::Checkpointed { .. }) = entry {
            learn_remembered(&mut self.secrets, &self.stored.folder);
        }
        self.run_state.apply(&entry);
        self.unsaved.push(entry);
    }

    pub fn record(&mut self, event: Event) {
        self.note(automator_engine::Entry::from(event));
    }

    pub fn remark(&mut self, message: impl Into<String>) {
        self.record(Event::Noted { item: None, message: message.into() });
    }

    /// Changes the document at the next save, beyond what the events do.
    pub fn amend(
        &mut self,
        change: impl FnOnce(&mut StateDocument) -> Result<()> + Send + 'static,
    ) {
        self.amendments.push(Box::new(change));
    }

    /// Puts new controls in force, in the journal and in the document.
    pub fn change(&mut self, work: Work, controls: Controls) {
        let (was, now) = (self.run_state.controls.clone(), controls.clone());
        self.amend(move |document| now.write(&was, document));
        self.note(Entry::Changed { work, controls });
    }

    /// Makes the noted entries outlast a power cut.
    pub fn sync(&mut self) -> Result<()> {
        if !self.unsaved.is_empty() {
            self.journal.append(&self.unsaved)?;
            self.unshown.extend(self.unsaved.drain(..).filter_map(Entry::into_record));
        }
        Ok(())
    }

    /// Syncs, and brings the document in line. Returns the events that are new in it.
    pub fn save(&mut self) -> Result<Vec<Record>> {
        self.sync()?;
        let records = std::mem::take(&mut self.unshown);
        if !records.is_empty() || !self.amendments.is_empty() {
            self.update_document(&records)?;
        }
        Ok(records)
    }

    fn update_document(&mut self, fresh: &[Record]) -> Result<()> {
        let mut document = self.sound_document()?;
        // An older copy that someone has put back says nothing new.
        let is_current =
            document::position(&document) + fresh.len() as u64 == self.run_state.position;
        let asks_to_pause =
            self.was_in_progress && is_current && document.lifecycle() == Some(Lifecycle::Paused);
        for amend in self.amendments.drain(..) {
            amend(&mut document)?;
        }
        document::redact_controls(&mut document, &self.run_state.controls, &self.secrets)?;
        let (folder, shown) = (self.ownership.folder(), document::position(&document));
        // A kill, or a file that was put back, leaves the document further behind than one save.
        let is_behind = shown + (fresh.len() as u64) < self.run_state.position;
        let missed = is_behind.then(|| RunState::history(folder, shown)).transpose()?;
        let projection = Projection {
            project: &self.stored.project,
            folder,
            run: &self.run_state.progress.run,
            spec: &self.spec()?,
        };
        projection.apply(&mut document, missed.as_deref().unwrap_or(fresh), self.is_live)?;
        document.set(POSITION, self.run_state.position)?;
        document.touch(Timestamp::now())?;
        if document.scalar(key::FORMAT_VERSION).is_none() {
            document.set(key::FORMAT_VERSION, 1)?;
        }
        self.stored.project.write(&self.stored.path, &document.text().encode())?;
        self.report_direct_change(&document);
        self.was_in_progress = self.is_live && document.lifecycle() == Some(Lifecycle::InProgress);
        self.written = Some(document);
        if asks_to_pause && self.was_in_progress {
            self.record(Event::StopRequested {
                stop: Stop::Pause,
                reason: "the state document was set to PAUSED".to_owned(),
            });
        }
        Ok(())
    }

    /// The document on disk, or a new one in place of one that is gone or wrecked.
    fn sound_document(&mut self) -> Result<StateDocument> {
        let path = &self.stored.path;
        let is_untouched = |document: &StateDocument| {
            automator_fs::read(path).is_ok_and(|bytes| bytes == document.text().encode())
        };
        if let Some(document) = self.written.take().filter(is_untouched) {
            return Ok(document);
        }
        match document::read(path)? {
            Found::Document(document) if document.damage().is_none() => return Ok(*document),
            Found::Nothing => {}
            Found::Document(_) | Found::Unreadable(_) => {
                let kept = self
                    .ownership
                    .folder()
                    .path()
                    .join(format!("damaged-document-{}.md", self.run_state.position));
                automator_fs::write_private(&kept, &automator_fs::read(path)?)?;
                self.remark(format!(
                    "the state document was damaged and is rebuilt; its text is in {kept}"
                ));
            }
        }
        document::blank(
            &self.run_state.setup,
            self.run_state.work()?,
            &self.spec()?,
            &self.run_state.controls,
        )
    }

    /// Agents can write the document too, so what it says counts only once a person has seen it.
    fn report_direct_change(&mut self, document: &StateDocument) {
        if !self.is_live {
            return;
        }
        let found = document::read_controls(document, &self.run_state.controls, &self.secrets);
        if found == self.run_state.controls || self.reported.as_ref() == Some(&found) {
            return;
        }
        let changes = document::changes_between(&self.run_state.controls, &found, &self.secrets);
        self.reported = Some(found);
        if !changes.is_empty() {
            self.remark(format!("the state document was changed directly ({}); that waits for the next `resume`, and `edit` works at once", changes.join("; ")));
        }
    }

    pub fn reopen_skipped_extras(&mut self) {
        self.run_state.progress.reopened_extras().into_iter().for_each(|event| self.record(event));
    }
}
