//! Logs that keep their start and their end.
//!
//! A log is a row of parts: `NAME.log`, `NAME.log.1` and so on. The first and the last two stay.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use camino::Utf8PathBuf;

use crate::folder::{Folder, create_private};

const PART_BYTES: u64 = 8 << 20;
pub(crate) const TAIL_BYTES: usize = 16 << 10;

/// The most that is kept of a session's stdout, of its stderr, and of their readable form.
pub const LOG_CAP_BYTES: u64 = 3 * PART_BYTES;

pub(crate) const STDOUT: &str = "stdout";
pub(crate) const STDERR: &str = "stderr";
pub(crate) const READABLE: &str = "readable";

#[derive(Debug)]
pub(crate) struct Log {
    folder: Utf8PathBuf,
    name: String,
}

impl Log {
    pub fn new(folder: &Folder, name: &str) -> Self {
        Self { folder: folder.0.clone(), name: format!("{name}.log") }
    }

    fn part(&self, number: u64) -> Utf8PathBuf {
        match number {
            0 => self.folder.join(&self.name),
            _ => self.folder.join(format!("{}.{number}", self.name)),
        }
    }

    fn parts(&self) -> Vec<u64> {
        let number = |path: &Utf8PathBuf| match path.file_name()?.strip_prefix(&self.name)? {
            "" => Some(0),
            rest => rest.strip_prefix('.')?.parse().ok(),
        };
        let paths = automator_fs::list(&self.folder).unwrap_or_default();
        let mut parts: Vec<_> = paths.iter().filter_map(number).collect();
        parts.sort_unstable();
        parts
    }

    pub fn modified(&self) -> Option<jiff::Timestamp> {
        self.part(*self.parts().last()?).metadata().ok()?.modified().ok()?.try_into().ok()
    }

    /// The last lines, as far as they can be read.
    pub fn tail(&self) -> String {
        let mut tail = Vec::new();
        for number in self.parts().into_iter().rev().take(2) {
            let mut earlier = self.end_of(number, TAIL_BYTES - tail.len()).unwrap_or_default();
            earlier.append(&mut tail);
            tail = earlier;
        }
        String::from_utf8_lossy(&tail).trim_start_matches('\u{fffd}').to_owned()
    }

    fn end_of(&self, number: u64, count: usize) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.part(number))?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(count as u64)))?;
        file.take(count as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

pub(crate) struct Writer {
    log: Log,
    file: Option<File>,
    number: u64,
    written: u64,
}

impl Writer {
    pub fn new(log: Log) -> Self {
        Self { log, file: None, number: 0, written: 0 }
    }

    /// A full disk costs the log, but never the agent's work.
    pub fn append(&mut self, bytes: &[u8]) {
        if !bytes.is_empty()
            && let Err(error) = self.try_append(bytes)
        {
            tracing::debug!(%error, log = self.log.name, "output was not logged");
        }
    }

    fn try_append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.written > 0 && self.written + bytes.len() as u64 > PART_BYTES {
            (self.file, self.number, self.written) = (None, self.number + 1, 0);
            if self.number > 2 {
                std::fs::remove_file(self.log.part(self.number - 2))?;
            }
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(create_private(&self.log.part(self.number))?),
        };
        self.written += bytes.len() as u64;
        file.write_all(bytes)
    }
}

/// A position in a log that may still grow.
pub(crate) struct Cursor {
    log: Log,
    open: Option<(u64, File)>,
}

impl Cursor {
    pub fn new(log: Log) -> Self {
        Self { log, open: None }
    }

    /// Passes on what is new since the last call, with a line of ours where parts are gone.
    pub fn read_on(&mut self, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        // List first: a part that has a successor is complete, so none of it is missed below.
        let parts = self.log.parts();
        self.read_open_part(&mut take)?;
        for number in parts {
            let expected = self.open.as_ref().map_or(0, |(open, _)| open + 1);
            if number < expected {
                continue;
            }
            let file = match File::open(self.log.part(number)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                other => other?,
            };
            if number > expected {
                let lost = ((number - expected) * PART_BYTES) >> 20;
                take(format!("\n[about {lost} MiB of output were not kept]\n").as_bytes())?;
            }
            self.open = Some((number, file));
            self.read_open_part(&mut take)?;
        }
        Ok(())
    }

    fn read_open_part(&mut self, take: &mut impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let Some((_, file)) = &mut self.open else { return Ok(()) };
        let mut buffer = vec![0; 64 << 10];
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(()),
                count => take(&buffer[..count])?,
            }
        }
    }
}
