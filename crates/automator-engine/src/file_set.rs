//! Copies of a few small files, in a form that the journal can hold.

use std::collections::BTreeMap;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// The exact bytes of some files, by their paths from the project's root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSet(BTreeMap<Utf8PathBuf, Content>);

/// Stored as text where the bytes are that, since a list of numbers is four times as long.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl FileSet {
    /// Reads the regular files at or under `paths`.
    pub fn read(root: &Utf8Path, paths: &[Utf8PathBuf]) -> Result<Self, FsError> {
        let (mut files, mut open) = (Self::default(), paths.to_vec());
        while let Some(path) = open.pop() {
            let whole = root.join(&path);
            if whole.is_file() && !automator_fs::is_temporary(&path) {
                files.insert(path, automator_fs::read(&whole)?);
            } else if whole.is_dir() && !whole.is_symlink() {
                let entries = automator_fs::list(&whole)?;
                open.extend(entries.iter().filter_map(|entry| Some(path.join(entry.file_name()?))));
            }
        }
        Ok(files)
    }

    /// A file's bytes, if it was there.
    pub fn get(&self, path: &Utf8Path) -> Option<&[u8]> {
        self.0.get(path).map(|content| match content {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        })
    }

    pub(crate) fn insert(&mut self, path: Utf8PathBuf, bytes: Vec<u8>) {
        let content = String::from_utf8(bytes)
            .map_or_else(|error| Content::Bytes(error.into_bytes()), Content::Text);
        self.0.insert(path, content);
    }

    pub(crate) fn remove(&mut self, path: &Utf8Path) {
        self.0.remove(path);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files that were there.
    pub fn paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.0.keys()
    }

    /// Writes each file that differs.
    pub(crate) fn write(&self, root: &Utf8Path) -> Result<(), FsError> {
        self.paths().try_for_each(|path| put(&root.join(path), self.get(path)))
    }
}

/// Makes a file hold these bytes, or be absent. One that is so already keeps its time.
pub(crate) fn put(path: &Utf8Path, bytes: Option<&[u8]>) -> Result<(), FsError> {
    match bytes {
        _ if automator_fs::read_if_present(path)?.as_deref() == bytes => Ok(()),
        Some(bytes) => automator_fs::write_atomic(path, bytes),
        None => automator_fs::remove_if_present(path).map(drop),
    }
}

/// Removes a file with the folders that it leaves empty. A tool may take an empty folder of its own
/// for a damaged one.
pub(crate) fn remove_whole(root: &Utf8Path, path: &Utf8Path) -> Result<(), FsError> {
    automator_fs::remove_if_present(&root.join(path))?;
    for folder in path.ancestors().skip(1).filter(|folder| folder.file_name().is_some()) {
        if std::fs::remove_dir(root.join(folder)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Whether `path` is one of `places`, or lies in one.
pub(crate) fn is_under(path: &Utf8Path, places: &[Utf8PathBuf]) -> bool {
    places.iter().any(|place| path.starts_with(place))
}
