//! `archive/<time>/`, where files go instead of being deleted.

use std::fs;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

pub(super) const FOLDER: &str = "archive";

/// Names that start with a time: `20260711T093000Z`, `20260711T093000Z-2`, and so on.
pub(super) fn stamps(time: Timestamp) -> impl Iterator<Item = String> {
    let stamp = time.strftime("%Y%m%dT%H%M%SZ").to_string();
    (1u64..).map(move |n| if n == 1 { stamp.clone() } else { format!("{stamp}-{n}") })
}

/// Makes the first archive folder for `time` that holds none of the files `names`.
pub(super) fn folder_for(
    parent: &Utf8Path,
    time: Timestamp,
    names: &[&str],
) -> Result<Utf8PathBuf, FsError> {
    let archive = parent.join(FOLDER);
    let is_free = |folder: &Utf8PathBuf| names.iter().all(|name| !folder.join(name).exists());
    let folder = stamps(time).map(|stamp| archive.join(stamp)).find(is_free).unwrap_or(archive);
    fs::create_dir_all(&folder).map_err(FsError::on("create", &folder))?;
    Ok(folder)
}

/// Moves a file, if it exists.
pub(super) fn move_file(from: &Utf8Path, to: &Utf8Path) -> Result<(), FsError> {
    match fs::rename(from, to).map_err(FsError::on("archive", from)) {
        Err(error) if error.is_not_found() && !from.exists() => Ok(()),
        other => other,
    }
}
