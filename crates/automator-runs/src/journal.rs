//! An append-only file of JSON lines. It leaves the entries' meaning to its caller.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Ownership;

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Header {
    journal_version: u32,
}

/// Why a journal cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The file cannot be read or written.
    #[error(transparent)]
    File(#[from] FsError),
    /// A later release wrote it.
    #[error("`{path}` has journal format {found}, and this release reads up to {VERSION}")]
    Newer {
        /// The journal.
        path: Utf8PathBuf,
        /// Its version.
        found: u32,
    },
    /// A line before the last cannot be read, which no crash explains.
    #[error("{path}:{line}: the journal is damaged: {cause}")]
    Damaged {
        /// The journal.
        path: Utf8PathBuf,
        /// From 1.
        line: usize,
        /// What is wrong with it.
        cause: serde_json::Error,
    },
}

/// A journal that is open for appending.
#[derive(Debug)]
pub struct Journal {
    path: Utf8PathBuf,
    file: File,
    length: u64,
}

impl Journal {
    /// Hands each whole entry to `visit`, in order. A missing journal has none, and a last line
    /// that was cut short is left out. It is safe beside a writer.
    pub fn read<T: DeserializeOwned>(
        path: &Utf8Path,
        visit: impl FnMut(T),
    ) -> Result<(), JournalError> {
        scan(path, visit).map(drop)
    }

    /// Like [`Journal::read`], and then drops a line that was cut short, ready to append. An
    /// older journal gets this version's header, so that the release that wrote it now refuses it.
    pub fn open<T: DeserializeOwned>(
        owner: &Ownership,
        visit: impl FnMut(T),
    ) -> Result<Self, JournalError> {
        let path = owner.folder().journal();
        let Scanned { mut length, old_header_length } = scan(&path, visit)?;
        if let Some(old_length) = old_header_length {
            upgrade_header(&path, old_length)?;
        }
        if length == 0 {
            let header = line(&Header { journal_version: VERSION }, &path)?;
            automator_fs::write_private(&path, &header)?;
            length = header.len() as u64;
        }
        let file =
            OpenOptions::new().append(true).open(&path).map_err(FsError::on("write", &path))?;
        file.set_len(length).map_err(FsError::on("write", &path))?;
        Ok(Self { path, file, length })
    }

    /// Adds entries and syncs them. After an error the journal holds none of them.
    pub fn append<T: Serialize>(&mut self, entries: &[T]) -> Result<(), JournalError> {
        let mut bytes = Vec::new();
        for entry in entries {
            bytes.extend(line(entry, &self.path)?);
        }
        if let Err(cause) = self.file.write_all(&bytes).and_then(|()| self.file.sync_data()) {
            // If this fails too, the next `open` drops the half line.
            let _ = self.file.set_len(self.length);
            return Err(FsError::on("write", &self.path)(cause).into());
        }
        self.length += bytes.len() as u64;
        Ok(())
    }
}

fn line(entry: &impl Serialize, path: &Utf8Path) -> Result<Vec<u8>, FsError> {
    let mut bytes =
        serde_json::to_vec(entry).map_err(|cause| FsError::on("write", path)(cause.into()))?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Overwrites the header where it stands, padded to its old length. Of a header that we wrote this
/// changes one byte, so a crash cannot tear it, and a reader beside us sees a whole journal.
fn upgrade_header(path: &Utf8Path, old_length: usize) -> Result<(), FsError> {
    let mut header = line(&Header { journal_version: VERSION }, path)?;
    header.pop();
    header.resize(old_length - 1, b' ');
    let write = || {
        let file = OpenOptions::new().write(true).open(path)?;
        file.write_all_at(&header, 0)?;
        file.sync_data()
    };
    write().map_err(FsError::on("write", path))
}

#[derive(Default)]
struct Scanned {
    /// The length of the part that is whole.
    length: u64,
    /// The length of the first line, if it names an older version.
    old_header_length: Option<usize>,
}

fn scan<T: DeserializeOwned>(
    path: &Utf8Path,
    mut visit: impl FnMut(T),
) -> Result<Scanned, JournalError> {
    let mut reader = match File::open(path).map_err(FsError::on("read", path)) {
        Err(error) if error.is_not_found() => return Ok(Scanned::default()),
        other => BufReader::new(other?),
    };
    let (mut scanned, mut bytes) = (Scanned::default(), Vec::new());
    for number in 1.. {
        bytes.clear();
        reader.read_until(b'\n', &mut bytes).map_err(FsError::on("read", path))?;
        // A power cut can leave zeros where the last append was to go.
        let is_torn = bytes.contains(&0) && reader.fill_buf().is_ok_and(|rest| rest.is_empty());
        if bytes.last() != Some(&b'\n') || is_torn {
            break;
        }
        let damaged = |cause| JournalError::Damaged { path: path.to_owned(), line: number, cause };
        if number == 1 {
            let Header { journal_version: found } =
                serde_json::from_slice(&bytes).map_err(damaged)?;
            if found > VERSION {
                return Err(JournalError::Newer { path: path.to_owned(), found });
            }
            scanned.old_header_length = (found < VERSION).then_some(bytes.len());
        } else {
            visit(serde_json::from_slice(&bytes).map_err(damaged)?);
        }
        scanned.length += bytes.len() as u64;
    }
    Ok(scanned)
}
