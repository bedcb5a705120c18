//! How other commands reach a live run, so that it keeps one writer.
//!
//! A request and its reply are files, and a named pipe wakes the owner. A socket would be simpler,
//! but its path may hold only about 100 bytes.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::thread;
use std::time::{Duration, Instant};

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Ownership, RunFolder};

const PATIENCE: Duration = Duration::from_secs(120);
const RING: u8 = b'r';
const CLOSE: u8 = b'c';

#[derive(Serialize, Deserialize)]
struct Letter<T> {
    id: String,
    body: T,
}

/// What came of [`RunFolder::deliver`].
#[derive(Debug)]
pub enum Delivery<T> {
    /// The live owner answered.
    Answered(T),
    /// The run had no owner. The caller owns it now, and does the job itself.
    Owned(Ownership),
}

impl RunFolder {
    /// Gives a request to the run's owner and waits for the reply. Senders wait their turn.
    pub fn deliver<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
    ) -> Result<Delivery<T>, FsError> {
        let turn = self.take_turn()?;
        let id = format!("{}-{}", std::process::id(), jiff::Timestamp::now().as_nanosecond());
        let (started, mut posted) = (Instant::now(), false);
        while started.elapsed() < PATIENCE {
            let ownership = self.try_own(Duration::ZERO)?;
            // An owner may answer and then end, as it does for a pause, so look for a reply second.
            if let Some(reply) = read::<T>(&self.reply()).filter(|reply| reply.id == id) {
                return Ok(Delivery::Answered(reply.body));
            }
            if let Some(mut ownership) = ownership {
                ownership.turn = Some(turn);
                return Ok(Delivery::Owned(ownership));
            }
            if !std::mem::replace(&mut posted, true) {
                write(&self.request(), &Letter { id: id.clone(), body: request })?;
                self.ring();
            }
            thread::sleep(Duration::from_millis(5));
        }
        automator_fs::remove_if_present(&self.request())?;
        Err(FsError::on("reach the owner of", self.path())(io::ErrorKind::TimedOut.into()))
    }

    /// An owner that does not listen yet looks into its inbox when it starts to.
    fn ring(&self) {
        let no_wait = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
        let bell = OpenOptions::new().write(true).custom_flags(no_wait).open(self.bell());
        let _ = bell.and_then(|mut bell| bell.write_all(&[RING]));
    }

    fn bell(&self) -> Utf8PathBuf {
        self.path().join("bell")
    }

    fn reply(&self) -> Utf8PathBuf {
        self.path().join("reply.json")
    }
}

/// The owner's end of the inbox.
#[derive(Debug)]
pub struct Inbox {
    folder: RunFolder,
    bell: File,
}

impl Inbox {
    /// Starts to listen. `wake` is called, from a thread, whenever a request may have come.
    pub fn listen(owner: &Ownership, wake: impl Fn() + Send + 'static) -> Result<Self, FsError> {
        let folder = owner.folder().clone();
        let path = folder.bell();
        let open = || {
            automator_fs::remove_if_present(&path).map_err(|error| error.cause)?;
            make_pipe(&path)?;
            // As a writer too, so that the pipe never reads as ended between two senders.
            let bell = OpenOptions::new().read(true).write(true).open(&path)?;
            Ok((bell.try_clone()?, bell))
        };
        let (mut ear, bell) = open().map_err(FsError::on("create", &path))?;
        thread::spawn(move || {
            let mut sound = [RING];
            while sound != [CLOSE] {
                wake();
                if ear.read_exact(&mut sound).is_err() {
                    break;
                }
            }
        });
        Ok(Self { folder, bell })
    }

    /// Answers the waiting request, if there is one. It is `None` to `answer` when it comes from a
    /// later release and cannot be read.
    pub fn serve<Q: DeserializeOwned, A: Serialize, E: From<FsError>>(
        &self,
        answer: impl FnOnce(Option<Q>) -> Result<A, E>,
    ) -> Result<(), E> {
        let Some(request) = read::<serde_json::Value>(&self.folder.request()) else {
            return Ok(());
        };
        automator_fs::remove_if_present(&self.folder.request())?;
        let body = answer(serde_json::from_value(request.body).ok())?;
        Ok(write(&self.folder.reply(), &Letter { id: request.id, body })?)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let _ = self.bell.write_all(&[CLOSE]);
    }
}

#[cfg(target_os = "linux")]
fn make_pipe(path: &Utf8Path) -> io::Result<()> {
    use rustix::fs::{CWD, Mode, mkfifoat};
    Ok(mkfifoat(CWD, path.as_std_path(), Mode::RUSR | Mode::WUSR)?)
}

#[cfg(not(target_os = "linux"))]
fn make_pipe(path: &Utf8Path) -> io::Result<()> {
    let status = std::process::Command::new("/usr/bin/mkfifo")
        .args(["-m", "600", path.as_str()])
        .status()?;
    status.success().then_some(()).ok_or_else(|| io::Error::other("mkfifo failed"))
}

fn read<T: DeserializeOwned>(path: &Utf8Path) -> Option<Letter<T>> {
    serde_json::from_slice(&automator_fs::read(path).ok()?).ok()
}

fn write(path: &Utf8Path, letter: &Letter<impl Serialize>) -> Result<(), FsError> {
    let bytes =
        serde_json::to_vec(letter).map_err(|cause| FsError::on("write", path)(cause.into()))?;
    automator_fs::write_private(path, &bytes)
}
