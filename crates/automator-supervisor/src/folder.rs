//! The files that the two sides of a session share.
//!
//! | File | Meaning |
//! |---|---|
//! | `claim.lock` | Held by whoever prepares, requests, claims or settles the session |
//! | `launch.json` | Requested. It holds secrets, and goes as soon as it is read |
//! | `started.json` | Claimed, once and for ever |
//! | `lock` | Held by the supervisor from before its claim until it ends |
//! | `processes.json` | The agent and its descendants, in case the supervisor is lost |
//! | `result.json.new` | Room for the result, reserved before the request |
//! | `result.json` | Ended |

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use automator_agents::{Dialect, Provisions};
use automator_fs::{FsError, Lock};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::fs::{FallocateFlags, fallocate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::process::Process;
use crate::{Launch, Outcome, SessionError, State};

const VERSION: u64 = 1;

/// Room for an outcome's 64 KiB of closing words and 16 KiB of tail, even if JSON escapes each byte.
const RESULT_ROOM: usize = 256 << 10;

/// The content of one of the folder's files.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const FILE: &str;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub launch: Launch,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Started {
    pub supervisor: Process,
    pub at: Timestamp,
    pub dialect: Dialect,
    /// The agent's `TZ`.
    pub zone: Option<String>,
    /// For whoever has to clean up if the supervisor is killed.
    #[serde(default)]
    pub provisions: Provisions,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Family {
    pub members: Vec<Process>,
}

impl Record for Request {
    const FILE: &str = "launch.json";
}

impl Record for Started {
    const FILE: &str = "started.json";
}

impl Record for Family {
    const FILE: &str = "processes.json";
}

impl Record for Outcome {
    const FILE: &str = "result.json";
}

impl Started {
    pub fn time_zone(&self) -> TimeZone {
        let Some(zone) = &self.zone else { return TimeZone::system() };
        let name = zone.trim_start_matches(':').rsplit("zoneinfo/").next().unwrap_or_default();
        match TimeZone::get(name).or_else(|_| TimeZone::posix(name)) {
            Ok(zone) => zone,
            Err(_) if name.is_empty() => TimeZone::UTC,
            Err(_) => TimeZone::system(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Folder(pub Utf8PathBuf);

impl Folder {
    pub fn prompt(&self) -> Utf8PathBuf {
        self.0.join("prompt.txt")
    }

    pub fn lock(&self) -> Utf8PathBuf {
        self.0.join("lock")
    }

    /// Every change of state, bar the supervisor's own result, happens under this lock.
    pub fn claim_lock(&self) -> Result<Lock, FsError> {
        Lock::acquire(&self.0.join("claim.lock"))
    }

    /// Looks in the order in which things happen, so that a step taken meanwhile is not missed.
    pub fn state(&self) -> State {
        let requested = self.has::<Request>();
        let started = self.has::<Started>();
        let alive = started && Lock::is_held(&self.lock());
        match (self.has::<Outcome>(), started) {
            (true, _) => State::Ended,
            (_, true) if alive => State::Running,
            (_, true) => State::Lost,
            _ if requested => State::Requested,
            _ => State::Nothing,
        }
    }

    fn has<R: Record>(&self) -> bool {
        self.0.join(R::FILE).exists()
    }

    /// A record that a power cut has torn counts as missing.
    pub fn read<R: Record>(&self) -> Result<Option<R>, SessionError> {
        let path = self.0.join(R::FILE);
        let Some(bytes) = automator_fs::read_if_present(&path)? else { return Ok(None) };
        let stored: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        match stored["version"].as_u64() {
            Some(version) if version > VERSION => Err(SessionError::Newer { path, version }),
            _ => Ok(R::deserialize(&stored["record"]).ok()),
        }
    }

    /// Writes a record whole, without syncing it: a result can be rebuilt from the log, and a
    /// sync would cost more than all the rest of a launch.
    pub fn write<R: Record>(&self, record: &R) -> Result<(), FsError> {
        let (path, draft) = (self.0.join(R::FILE), self.draft::<R>());
        let write = || -> io::Result<()> {
            let stored = json!({ "version": VERSION, "record": serde_json::to_value(record)? });
            let text = stored.to_string();
            // Truncating first would give up the room that is reserved in the draft.
            let mut file = private_file().truncate(false).open(&draft)?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)?;
            fs::rename(&draft, &path)
        };
        write().map_err(FsError::on("write", &path))
    }

    /// Takes the disk space for the result now. An agent may fill the disk, and a step whose result
    /// is lost would be paid for again.
    pub fn reserve_result(&self) -> Result<(), FsError> {
        let draft = self.draft::<Outcome>();
        let reserve = || {
            let mut file = create_private(&draft)?;
            // Not every file system can allocate without writing.
            fallocate(&file, FallocateFlags::empty(), 0, RESULT_ROOM as u64)
                .or_else(|_| file.write_all(&vec![b' '; RESULT_ROOM]))
        };
        reserve().map_err(FsError::on("reserve room for", &self.0.join(Outcome::FILE)))
    }

    pub fn remove<R: Record>(&self) -> Result<(), FsError> {
        automator_fs::remove_if_present(&self.draft::<R>())?;
        automator_fs::remove_if_present(&self.0.join(R::FILE)).map(drop)
    }

    /// Makes a record outlast a power cut.
    pub fn sync<R: Record>(&self) -> io::Result<()> {
        File::open(self.0.join(R::FILE))?.sync_all()?;
        File::open(&self.0)?.sync_all()
    }

    fn draft<R: Record>(&self) -> Utf8PathBuf {
        self.0.join(format!("{}.new", R::FILE))
    }
}

pub(crate) fn create_private(path: &Utf8Path) -> io::Result<File> {
    private_file().truncate(true).open(path)
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    options
}
