use std::fs::{self, File};
use std::io::{self, Read};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::FsError;

/// The largest file that is read whole. The largest real board seen has under 1 MB.
pub const MAX_TEXT_BYTES: u64 = 32 << 20;

/// Reads a regular file of at most [`MAX_TEXT_BYTES`].
pub fn read(path: &Utf8Path) -> Result<Vec<u8>, FsError> {
    read_regular(path).map_err(FsError::on("read", path))
}

/// Like [`read`], but a missing file is `None`.
pub fn read_if_present(path: &Utf8Path) -> Result<Option<Vec<u8>>, FsError> {
    match read(path) {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

fn read_regular(path: &Utf8Path) -> io::Result<Vec<u8>> {
    // Look before opening: opening a named pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_TEXT_BYTES {
        let message = format!("it is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Lists a folder, sorted by name. A missing folder is empty; names that are not UTF-8 are left out.
pub fn list(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, FsError> {
    let entries = match fs::read_dir(folder).map_err(FsError::on("list", folder)) {
        Err(error) if error.is_not_found() => return Ok(Vec::new()),
        other => other?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry.map_err(FsError::on("list", folder))?;
        paths.extend(Utf8PathBuf::from_path_buf(entry.path()));
    }
    paths.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
    Ok(paths)
}

/// Whether `path`, which need not exist yet, lies in `root` once links are followed.
pub fn is_inside(root: &Utf8Path, path: &Utf8Path) -> bool {
    let Ok(root) = root.canonicalize_utf8() else { return false };
    let path = root.join(path);
    let Some(existing) = path.ancestors().find(|part| part.symlink_metadata().is_ok()) else {
        return false;
    };
    let climbs = |rest: &Utf8Path| rest.components().any(|part| part == Utf8Component::ParentDir);
    !path.strip_prefix(existing).is_ok_and(climbs)
        && existing.canonicalize_utf8().is_ok_and(|real| real.starts_with(&root))
}
