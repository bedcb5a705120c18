//! Wakes whoever waits for a request to be claimed.
//!
//! The bell is a named pipe. A ring is left unread, so one byte wakes every listener. Where there
//! are no such pipes, listeners look again every few milliseconds.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::fs::FileTypeExt;
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::State;
use crate::folder::Folder;

const NAME: &str = "bell";

pub(crate) struct Bell(Option<File>);

impl Bell {
    /// A ring is heard only if it comes after this call.
    pub fn listen(folder: &Folder) -> Self {
        let path = folder.0.join(NAME);
        // If this fails the pipe is there already, or we do without.
        #[cfg(target_os = "linux")]
        let _ = rustix::fs::mkfifoat(rustix::fs::CWD, path.as_str(), 0o600.into());
        Self(open(&path))
    }

    pub fn ring(folder: &Folder) {
        if let Some(mut pipe) = open(&folder.0.join(NAME)) {
            // A listener that hears nothing still wakes at its time limit.
            let _ = pipe.write_all(b"!");
        }
    }

    /// Waits until the session is no longer requested, `limit` has passed, or `is_hopeless`.
    pub fn wait_for_claim(&self, folder: &Folder, limit: Duration, is_hopeless: impl Fn() -> bool) {
        let began = Instant::now();
        let is_waiting = || folder.state() == State::Requested;
        while is_waiting() && !is_hopeless() && began.elapsed() < limit {
            let Some(mut pipe) = self.0.as_ref() else {
                thread::sleep(Duration::from_millis(2));
                continue;
            };
            let left = Timespec::try_from(limit.saturating_sub(began.elapsed())).ok();
            let rang = poll(&mut [PollFd::new(pipe, PollFlags::IN)], left.as_ref()) == Ok(1);
            // A ring that was not for a claim is cleared. If a true one went with it, repeat that.
            if rang && is_waiting() && pipe.read(&mut [0; 64]).is_ok() && !is_waiting() {
                Self::ring(folder);
            }
        }
    }
}

/// Opening both ends never blocks.
fn open(path: &Utf8Path) -> Option<File> {
    let pipe = OpenOptions::new().read(true).write(true).open(path).ok()?;
    rustix::io::ioctl_fionbio(&pipe, true).ok()?;
    pipe.metadata().ok()?.file_type().is_fifo().then_some(pipe)
}
