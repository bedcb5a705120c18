//! The one writer of a run: it appends to the journal, syncs, and then brings the document in line.

use automator_core::{Event, Record, Stop};
use automator_runs::{Journal, Ownership};
use automator_state::{Lifecycle, StateDocument, key};
use jiff::Timestamp;

use crate::controls::Controls;
use crate::document::{self, POSITION, Projection};
use crate::ledger::{Entry, Ledger};
use crate::work::Work;
use crate::{Error, Result, StoredRun};

type Amendment = Box<dyn FnOnce(&mut StateDocument) -> Result<()> + Send>;

pub(crate) struct Keeper {
    pub stored: StoredRun,
    pub ownership: Ownership,
    pub ledger: Ledger,
    /// A process runs the engine, and so is the judge of the document's status.
    pub is_live: bool,
    journal: Journal,
    unsaved: Vec<Entry>,
    amendments: Vec<Amendment>,
    /// A direct change to the document that has been reported already.
    reported: Option<Controls>,
    /// The last save left the document at `IN_PROGRESS`.
    was_in_progress: bool,
    /// The document as it was last written, to save parsing it again.
    written: Option<StateDocument>,
}

impl Keeper {
    /// Replays the journal. Where there is none, the run begins with `beginning`.
    pub fn open(
        stored: StoredRun,
        ownership: Ownership,
        beginning: impl FnOnce() -> Result<Entry>,
    ) -> Result<Self> {
        let mut ledger = Ledger::default();
        let journal = Journal::open(&ownership, |entry: Entry| ledger.apply(&entry))?;
        let mut keeper = Self {
            stored,
            ownership,
            ledger,
            is_live: false,
            journal,
            unsaved: Vec::new(),
            amendments: Vec::new(),
            reported: None,
            was_in_progress: false,
            written: None,
        };
        if keeper.ledger.work.is_none() {
            keeper.note(beginning()?);
        }
        Ok(keeper)
    }

    /// Opens a run that exists. A document without a journal is adopted.
    pub fn take_over(stored: &StoredRun, ownership: Ownership) -> Result<Self> {
        let mut keeper = Self::open(stored.clone(), ownership, || stored.adoption())?;
        if !keeper.unsaved.is_empty() {
            document::settled_events(&stored.document()?)
                .into_iter()
                .for_each(|event| keeper.record(event));
        }
        Ok(keeper)
    }

    pub fn note(&mut self, entry: Entry) {
        self.ledger.apply(&entry);
        self.unsaved.push(entry);
    }

    pub fn record(&mut self, event: Event) {
        self.note(Entry::Record(Record::new(Timestamp::now(), event)));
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
        let (was, now) = (self.ledger.controls.clone(), controls.clone());
        self.amend(move |document| now.write(&was, document));
        self.note(Entry::Changed { work, controls });
    }

    /// Returns the events that are now safe on disk.
    pub fn save(&mut self) -> Result<Vec<Record>> {
        self.save_around(|_| Ok(()))
    }

    /// Like [`Keeper::save`], and calls `between` once the journal is safe, before the document.
    pub fn save_around(
        &mut self,
        between: impl FnOnce(&Ledger) -> Result<()>,
    ) -> Result<Vec<Record>> {
        if self.unsaved.is_empty() && self.amendments.is_empty() {
            return between(&self.ledger).map(|()| Vec::new());
        }
        self.journal.append(&self.unsaved)?;
        let event = |entry| if let Entry::Record(record) = entry { Some(record) } else { None };
        let records: Vec<Record> = self.unsaved.drain(..).filter_map(event).collect();
        between(&self.ledger)?;
        self.update_document(&records)?;
        Ok(records)
    }

    fn update_document(&mut self, fresh: &[Record]) -> Result<()> {
        let mut document = self.sound_document()?;
        // An older copy that someone has put back says nothing new.
        let is_current = document::position(&document) + fresh.len() as u64 == self.ledger.position;
        let asks_to_pause =
            self.was_in_progress && is_current && document.lifecycle() == Some(Lifecycle::Paused);
        for amend in self.amendments.drain(..) {
            amend(&mut document)?;
        }
        let (folder, shown) = (self.ownership.folder(), document::position(&document));
        // A kill, or a file that was put back, leaves the document further behind than one save.
        let is_behind = shown + (fresh.len() as u64) < self.ledger.position;
        let missed = is_behind.then(|| Ledger::history(folder, shown)).transpose()?;
        let projection =
            Projection { project: &self.stored.project, folder, run: &self.ledger.run };
        projection.apply(&mut document, missed.as_deref().unwrap_or(fresh), self.is_live)?;
        document.set(POSITION, self.ledger.position)?;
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
        match document::read(path, path) {
            Ok(Some(document)) if document.damage().is_none() => return Ok(document),
            Ok(None) => {}
            Err(error @ Error::Failed(_)) => return Err(error),
            Ok(Some(_)) | Err(_) => {
                let kept = self
                    .ownership
                    .folder()
                    .path()
                    .join(format!("damaged-document-{}.md", self.ledger.position));
                automator_fs::write_private(&kept, &automator_fs::read(path)?)?;
                self.remark(format!(
                    "the state document was damaged and is rebuilt; its text is in {kept}"
                ));
            }
        }
        document::blank(&self.ledger.setup, self.ledger.work()?, &self.ledger.controls)
    }

    /// Agents can write the document too, so what it says counts only once a person has seen it.
    fn report_direct_change(&mut self, document: &StateDocument) {
        if !self.is_live {
            return;
        }
        let found = Controls::read(document);
        if found == self.ledger.controls || self.reported.as_ref() == Some(&found) {
            return;
        }
        let changes = found.changes_from(&self.ledger.controls);
        self.reported = Some(found);
        if !changes.is_empty() {
            self.remark(format!("the state document was changed directly ({}); that waits for the next `resume`, and `edit` works at once", changes.join("; ")));
        }
    }
}
