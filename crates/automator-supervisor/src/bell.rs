//! Wakes whoever waits for a request to be claimed.
//!
//! The bell is a named pipe that nobody reads, so one byte wakes every listener. Where there
//! are no such pipes, listeners look again every few milliseconds.

use std::fs::{File, OpenOptions};
use std::io::Write;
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

    /// Waits until the session is no longer requested, the bell rings, or `limit` has passed.
    pub fn wait_for_claim(&self, folder: &Folder, limit: Duration) {
        let began = Instant::now();
        while folder.state() == State::Requested && began.elapsed() < limit {
            let Some(pipe) = &self.0 else {
                thread::sleep(Duration::from_millis(2));
                continue;
            };
            let left = Timespec::try_from(limit.saturating_sub(began.elapsed())).ok();
            if poll(&mut [PollFd::new(pipe, PollFlags::IN)], left.as_ref()) == Ok(1) {
                return;
            }
        }
    }
}

/// Opening both ends never blocks.
fn open(path: &Utf8Path) -> Option<File> {
    let pipe = OpenOptions::new().read(true).write(true).open(path).ok()?;
    pipe.metadata().ok()?.file_type().is_fifo().then_some(pipe)
}
