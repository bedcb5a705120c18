//! The lock of a live run, taken on its folder.
//!
//! A lock file would be a change in the user's project. A lock on the folder itself adds nothing,
//! and follows the folder when the run takes its lasting name.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::Duration;

use automator_fs::FsError;
use camino::Utf8Path;

/// A look at the lock, or a child between fork and exec, holds it for a moment.
const TRIES: u32 = 60;
const PAUSE: Duration = Duration::from_millis(5);

/// The kernel frees it when its holder ends, for whatever reason.
#[derive(Debug)]
pub(super) struct FolderLock(File);

impl FolderLock {
    /// Takes the lock, or gives `None` if another holder keeps it.
    pub(super) fn try_acquire(folder: &Utf8Path) -> Result<Option<Self>, FsError> {
        let file = File::open(folder).map_err(FsError::on("open", folder))?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(cause)) => return Err(FsError::on("lock", folder)(cause)),
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
            }
        }
        Ok(None)
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing alone would leave the lock with any child that is between fork and exec.
        let _ = self.0.unlock();
    }
}
