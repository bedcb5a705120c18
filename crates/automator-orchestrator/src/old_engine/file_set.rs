//! Copies of a few files, for carrying them past a rollback or from one tree to another.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Result;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct FileSet(BTreeMap<Utf8PathBuf, Vec<u8>>);

impl FileSet {
    /// Reads the regular files at or under `paths`.
    pub fn read(root: &Utf8Path, paths: &[Utf8PathBuf]) -> Result<Self> {
        let mut files = BTreeMap::new();
        let mut open: Vec<Utf8PathBuf> = paths.to_vec();
        while let Some(path) = open.pop() {
            let Ok(metadata) = root.join(&path).symlink_metadata() else { continue };
            if metadata.is_dir() {
                let entries = automator_fs::list(&root.join(&path))?;
                open.extend(entries.iter().filter_map(|entry| Some(path.join(entry.file_name()?))));
            } else if metadata.is_file() && !automator_fs::is_temporary(&path) {
                files.insert(path.clone(), automator_fs::read(&root.join(&path))?);
            }
        }
        Ok(Self(files))
    }

    /// A file's bytes; none for a file that was not there.
    pub fn get(&self, path: &Utf8Path) -> &[u8] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// Writes each file that differs.
    pub fn write(&self, root: &Utf8Path) -> Result<()> {
        self.0.iter().try_for_each(|(path, bytes)| write_if_changed(&root.join(path), bytes))
    }
}

pub(super) fn write_if_changed(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    if automator_fs::read_if_present(path)?.as_deref() != Some(bytes) {
        automator_fs::write_atomic(path, bytes)?;
    }
    Ok(())
}

/// The value that an earlier start of this job kept in `file`, if there was one.
pub(super) fn recall<T: DeserializeOwned>(file: &Utf8Path) -> Result<Option<T>> {
    use std::io::BufReader;
    match std::fs::File::open(file).map_err(automator_fs::FsError::on("read", file)) {
        Ok(opened) => Ok(Some(serde_json::from_reader(BufReader::new(opened))?)),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub(super) fn keep(file: &Utf8Path, value: &impl Serialize) -> Result<()> {
    Ok(automator_fs::write_private(file, &serde_json::to_vec(value)?)?)
}

/// Looks once. A job that is started again gets the first answer, since it may have changed
/// what it looked at.
pub(super) fn once<T: Serialize + DeserializeOwned>(
    file: &Utf8Path,
    look: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some(value) = recall(file)? {
        return Ok(value);
    }
    let value = look()?;
    keep(file, &value)?;
    Ok(value)
}
