//! Between the caller's paths and git's names, which are bytes and start at the repository's top.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::Repo;

/// Git's names for some files, decoded by [`decode`].
pub(crate) type Names = BTreeSet<String>;

/// Added to a byte of 0x80 or more, this gives one of the last 128 code points.
const STAND_INS: u32 = 0x10_FF00;

fn byte_behind(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(STAND_INS)?).ok().filter(|byte| !byte.is_ascii())
}

/// Turns any bytes into text from which [`encode`] gets them back.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(STAND_INS + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if byte_behind(character).is_some() {
                text.extend(character.to_string().as_bytes().iter().filter_map(stand_in));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

pub(crate) fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_behind(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// Splits the output of `-z`.
pub(crate) fn records(output: &str) -> impl Iterator<Item = &str> {
    output.split('\0').filter(|record| !record.is_empty())
}

/// Joins input for `-z`.
pub(crate) fn nul_separated(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| encode(item.as_ref()).into_iter().chain([0])).collect()
}

/// Each pathspec says that it is literal: the global switch would reach the user's hooks.
pub(crate) fn pathspec(name: impl AsRef<str>) -> String {
    format!(":(top,literal){}", name.as_ref())
}

/// The folders above a name, innermost first, without the top.
pub(crate) fn parents(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('/').map(|(index, _)| &name[..index])
}

/// Whether `name`, or a folder above it, is among `names`.
pub(crate) fn covers(names: &Names, name: &str) -> bool {
    parents(name).chain([name, ""]).any(|candidate| names.contains(candidate))
}

impl Repo {
    /// Git's name for a caller's path, or `None` outside the repository.
    pub(crate) fn name_of(&self, path: &Utf8Path) -> Option<String> {
        let path = path.strip_prefix(&self.root).unwrap_or(path);
        let joined = self.top.join(&self.prefix).join(path);
        let mut normal = Utf8PathBuf::new();
        for component in joined.components() {
            if component == Utf8Component::ParentDir {
                normal.pop();
            } else {
                normal.push(component);
            }
        }
        normal.strip_prefix(&self.top).ok().map(Utf8Path::to_string)
    }

    pub(crate) fn names_of(&self, paths: impl IntoIterator<Item = impl AsRef<Utf8Path>>) -> Names {
        paths.into_iter().filter_map(|path| self.name_of(path.as_ref())).collect()
    }

    /// The caller's path for one of git's names.
    pub(crate) fn path_of(&self, name: &str) -> Utf8PathBuf {
        let mut path = Utf8PathBuf::new();
        for folder in self.prefix.ancestors() {
            match Utf8Path::new(name).strip_prefix(folder) {
                Ok(rest) => return path.join(rest),
                Err(_) => path.push(".."),
            }
        }
        path
    }

    pub(crate) fn paths_of(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<Utf8PathBuf> {
        names.into_iter().map(|name| self.path_of(name.as_ref())).collect()
    }

    pub(crate) fn on_disk(&self, name: &str) -> PathBuf {
        self.top.as_std_path().join(OsString::from_vec(encode(name)))
    }

    /// Whether git would see a file or a link here. It does not look through a linked folder.
    pub(crate) fn holds_file(&self, name: &str) -> bool {
        let kind = |name| self.on_disk(name).symlink_metadata().map(|found| found.file_type());
        kind(name).is_ok_and(|kind| kind.is_file() || kind.is_symlink())
            && parents(name).all(|parent| kind(parent).is_ok_and(|kind| kind.is_dir()))
    }

    /// The file of this name, or all files in the folder of this name, without half-written ones.
    pub(crate) fn files_under(&self, name: &str) -> Vec<String> {
        let (mut files, mut open) = (Vec::new(), vec![name.to_owned()]);
        while let Some(name) = open.pop() {
            let path = self.on_disk(&name);
            if self.holds_file(&name) {
                files.push(name);
            } else if !path.is_symlink() {
                for entry in path.read_dir().into_iter().flatten().flatten() {
                    let child = decode(entry.file_name().as_encoded_bytes());
                    open.push(Utf8Path::new(&name).join(child).into_string());
                }
            }
        }
        files.retain(|name| !automator_fs::is_temporary(Utf8Path::new(name)));
        files
    }
}
