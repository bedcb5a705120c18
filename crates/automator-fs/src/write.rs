use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

use camino::Utf8Path;
use tempfile::NamedTempFile;

use crate::FsError;

/// The start and end of the name that a file has while it is being written.
pub const TEMPORARY_NAME: (&str, &str) = (".sa-", ".tmp");

/// Replaces a file whole: after a crash it holds the old bytes or the new ones.
///
/// It follows a link, keeps the file's mode, and makes missing folders. A kill can leave a
/// temporary file named `.sa-*.tmp` beside it, for [`remove_if_abandoned`].
pub fn write_atomic(path: &Utf8Path, bytes: &[u8]) -> Result<(), FsError> {
    let target = path.canonicalize_utf8().unwrap_or_else(|_| path.to_owned());
    let kept = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
    replace(&target, bytes, kept).map_err(FsError::on("write", path))
}

/// Like [`write_atomic`], and fails unless the file then reads back as these bytes.
pub fn write_checked(path: &Utf8Path, bytes: &[u8]) -> Result<(), FsError> {
    write_atomic(path, bytes)?;
    if crate::read(path)? == bytes {
        return Ok(());
    }
    Err(FsError::on("write", path)(io::Error::other("another program changed it meanwhile")))
}

/// Like [`write_atomic`], for a file that only its owner may read.
pub fn write_private(path: &Utf8Path, bytes: &[u8]) -> Result<(), FsError> {
    replace(path, bytes, Some(Permissions::from_mode(0o600))).map_err(FsError::on("write", path))
}

/// Like [`write_private`], without a sync: a power cut may lose or empty the file.
pub fn write_transient(path: &Utf8Path, bytes: &[u8]) -> Result<(), FsError> {
    let write =
        || Ok(staged(path, bytes, Some(Permissions::from_mode(0o600)))?.persist(path).map(drop)?);
    write().map_err(FsError::on("write", path))
}

fn replace(path: &Utf8Path, bytes: &[u8], mode: Option<Permissions>) -> io::Result<()> {
    let temporary = staged(path, bytes, mode)?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    File::open(folder_of(path))?.sync_all()
}

fn folder_of(path: &Utf8Path) -> &Utf8Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Utf8Path::new("."))
}

/// A temporary file beside `path` that holds the bytes.
fn staged(path: &Utf8Path, bytes: &[u8], mode: Option<Permissions>) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_NAME.0)
        .suffix(TEMPORARY_NAME.1)
        .permissions(mode.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder)?;
    // So that a sweep can tell a write under way from one that was killed.
    let _ = temporary.as_file().try_lock();
    if let Some(mode) = mode {
        // The umask has narrowed the mode given above.
        temporary.as_file().set_permissions(mode)?;
    }
    temporary.write_all(bytes)?;
    Ok(temporary)
}

/// Whether `path` is the temporary file of a write, under way or killed. It is nobody's work.
pub fn is_temporary(path: &Utf8Path) -> bool {
    let (start, end) = TEMPORARY_NAME;
    path.file_name().is_some_and(|name| name.starts_with(start) && name.ends_with(end))
}

/// Removes `path` if it is the temporary file of a write that was killed.
pub fn remove_if_abandoned(path: &Utf8Path) -> Result<bool, FsError> {
    if is_temporary(path) && !crate::Lock::is_held(path) {
        remove_if_present(path)
    } else {
        Ok(false)
    }
}

/// Makes a folder and its parents, open to the owner alone.
pub fn create_private_dir(path: &Utf8Path) -> Result<(), FsError> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(FsError::on("create", path))
}

/// Removes a file, and says whether there was one.
pub fn remove_if_present(path: &Utf8Path) -> Result<bool, FsError> {
    match fs::remove_file(path).map_err(FsError::on("remove", path)) {
        Ok(()) => Ok(true),
        Err(error) if error.is_not_found() => Ok(false),
        Err(error) => Err(error),
    }
}

/// Removes a folder with all that is in it, if there is one.
pub fn remove_folder(folder: &Utf8Path) -> Result<(), FsError> {
    match fs::remove_dir_all(folder).map_err(FsError::on("remove", folder)) {
        Err(error) if error.is_not_found() => Ok(()),
        other => other,
    }
}
