//! When a file was last written.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use camino::Utf8Path;
use jiff::Timestamp;

/// By the inode's time, which unlike the file's own no copy or unpacking can set back.
pub(crate) fn was_written_after(path: &Utf8Path, since: Option<Timestamp>) -> bool {
    let written = path
        .symlink_metadata()
        .ok()
        .and_then(|file| Timestamp::new(file.ctime(), i32::try_from(file.ctime_nsec()).ok()?).ok());
    written.is_some_and(|written| since.is_none_or(|since| written > since))
}

/// Makes a file look new to builds. One that cannot be opened stays as it is.
pub(crate) fn touch(path: &Utf8Path) {
    File::open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}
