//! An owner whose disk is a list of lines, and can fill.

use std::sync::Arc;

use automator_engine::{Engine, Entry, Error, Owner, Progress};

pub struct MemoryOwner<'a> {
    engine: Arc<Engine>,
    progress: Progress,
    journal: &'a mut Vec<String>,
    unsaved: Vec<Entry>,
    /// A sync fails if it would leave the journal with more lines than this.
    capacity: usize,
}

/// The sum of a journal's lines.
pub fn replay(journal: &[String]) -> Progress {
    let mut progress = Progress::default();
    journal.iter().for_each(|line| progress.apply(&serde_json::from_str(line).unwrap()));
    progress
}

impl<'a> MemoryOwner<'a> {
    pub fn new(engine: Engine, journal: &'a mut Vec<String>, capacity: usize) -> Self {
        let (engine, progress) = (Arc::new(engine), replay(journal));
        Self { engine, progress, journal, unsaved: Vec::new(), capacity }
    }
}

impl Owner for MemoryOwner<'_> {
    type Error = Error;

    fn engine(&self) -> Arc<Engine> {
        Arc::clone(&self.engine)
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn note(&mut self, entry: Entry) {
        self.progress.apply(&entry);
        self.unsaved.push(entry);
    }

    /// Like a disk, it keeps the lines that still fit.
    fn sync(&mut self) -> Result<(), Error> {
        while !self.unsaved.is_empty() {
            if self.journal.len() >= self.capacity {
                return Err(Error::RecordsUnwritable);
            }
            self.journal.push(serde_json::to_string(&self.unsaved.remove(0))?);
        }
        Ok(())
    }

    fn show(&mut self) -> Result<(), Error> {
        self.sync()
    }

    fn read_mail(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn wrap_up(&mut self) -> Result<String, Error> {
        Ok("all done".to_owned())
    }
}
