//! Finding, reading and locking the files that commands name.

use automator_fs::{FsError, Lock};
use automator_state::StateDocument;
use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;

use crate::reply::unusable;

/// Resolves the links of a path whose end need not exist.
pub(crate) fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    path.canonicalize_utf8().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => resolve(folder).join(name),
        None => path.to_owned(),
    })
}

/// Reads a file whose lines we interpret.
pub(crate) fn read_text(path: &Utf8Path) -> Result<Text, Diagnostic> {
    let text = Text::decode(&automator_fs::read(path).map_err(unusable)?);
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(text)
}

/// Reads a file in any form, such as a terminal's output or an ignore file, which may hold a CR.
pub(crate) fn read_if_present(path: &Utf8Path) -> Result<Option<Text>, Diagnostic> {
    Ok(automator_fs::read_if_present(path).map_err(unusable)?.map(|bytes| Text::decode(&bytes)))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, Diagnostic> {
    automator_text::json::parse(read_text(path)?.as_str()).map_err(|problem| problem.in_file(path))
}

/// Makes others who change `file` wait. The file itself is replaced, so its folder holds the lock.
pub(crate) fn lock_beside(file: &Utf8Path) -> Result<Lock, FsError> {
    let file = resolve(file);
    let folder = file.parent().unwrap_or(&file);
    std::fs::create_dir_all(folder).map_err(FsError::on("create", folder))?;
    Lock::acquire_folder(folder)
}

pub(crate) fn read_state(file: &Utf8Path) -> Result<StateDocument, Diagnostic> {
    StateDocument::parse(read_text(file)?).map_err(|problem| problem.in_file(file))
}
