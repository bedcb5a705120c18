use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8Path;

use crate::FsError;

/// A lock that the kernel frees when its holder ends, for whatever reason.
///
/// The lock file is never replaced or removed: either would let two holders in.
#[derive(Debug)]
pub struct Lock {
    file: File,
}

impl Lock {
    /// Waits for the lock.
    pub fn acquire(path: &Utf8Path) -> Result<Self, FsError> {
        let file = open(path)?;
        uninterrupted(|| file.lock()).map_err(FsError::on("lock", path))?;
        Ok(Self { file })
    }

    /// Waits until nobody holds the lock alone, and holds it with any number of others.
    pub fn acquire_shared(path: &Utf8Path) -> Result<Self, FsError> {
        let file = open(path)?;
        uninterrupted(|| file.lock_shared()).map_err(FsError::on("lock", path))?;
        Ok(Self { file })
    }

    /// Waits for the lock on a folder itself, which leaves no file among the user's.
    pub fn acquire_folder(folder: &Utf8Path) -> Result<Self, FsError> {
        let file = File::open(folder).map_err(FsError::on("open", folder))?;
        uninterrupted(|| file.lock()).map_err(FsError::on("lock", folder))?;
        Ok(Self { file })
    }

    /// Takes the lock, or gives `None` if it is still held after `patience`.
    ///
    /// Some patience is wise: a child between fork and exec holds its dead parent's lock for a
    /// moment, and so does [`Lock::is_held`].
    pub fn try_acquire(path: &Utf8Path, patience: Duration) -> Result<Option<Self>, FsError> {
        let file = open(path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { file })),
                Err(TryLockError::Error(cause)) => return Err(FsError::on("lock", path)(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    /// Whether someone holds the lock now. It creates nothing.
    pub fn is_held(path: &Utf8Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Blocks until nobody holds the lock.
    pub fn wait_until_free(path: &Utf8Path) -> Result<(), FsError> {
        let file = open(path)?;
        uninterrupted(|| file.lock_shared()).map_err(FsError::on("wait for", path))
    }

    /// The locked file. A child that inherits a copy of it keeps the lock for as long as it lives.
    pub fn file(&self) -> &File {
        &self.file
    }
}

fn open(path: &Utf8Path) -> Result<File, FsError> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).truncate(false).mode(0o600);
    options.open(path).map_err(FsError::on("open", path))
}

fn uninterrupted(mut call: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}
