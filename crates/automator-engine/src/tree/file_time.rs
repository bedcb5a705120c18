//! Files' times, by which the gate and builds tell what is new.

use std::fs::File;
use std::time::SystemTime;

use camino::Utf8Path;
use jiff::Timestamp;

/// For comparing with a file's time. One that the system cannot hold is before every file.
pub(crate) fn system_time(time: Timestamp) -> SystemTime {
    SystemTime::try_from(time).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Makes a file look new to builds. One that cannot be opened stays as it is.
pub(crate) fn touch(path: &Utf8Path) {
    File::open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}
