//! Between the caller's paths and git's names, which start at the repository's top.

use std::path::PathBuf;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::Repo;
use crate::names::{Names, parents};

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
        self.top.as_std_path().join(name)
    }

    /// Whether this name stands for one that is not UTF-8, and so leads to no file.
    pub(crate) fn is_misread(&self, name: &str) -> bool {
        name.contains(char::REPLACEMENT_CHARACTER) && !self.holds_file(name)
    }

    /// The files that a misread name stands for, by their exact paths from the top.
    pub(crate) fn misread_files(&self, name: &str) -> Vec<PathBuf> {
        if !self.is_misread(name) {
            return Vec::new();
        }
        let (mut found, mut parts) = (vec![PathBuf::new()], name.split('/').peekable());
        while let Some(part) = parts.next() {
            let wants_folder = parts.peek().is_some();
            for folder in std::mem::take(&mut found) {
                let entries = self.top.as_std_path().join(&folder).read_dir();
                for entry in entries.into_iter().flatten().flatten() {
                    if entry.file_name().to_string_lossy() == part
                        && entry.file_type().is_ok_and(|kind| kind.is_dir() == wants_folder)
                    {
                        found.push(folder.join(entry.file_name()));
                    }
                }
            }
        }
        found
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
                    let child = entry.file_name().to_string_lossy().into_owned();
                    open.push(Utf8Path::new(&name).join(child).into_string());
                }
            }
        }
        files.retain(|name| !automator_fs::is_temporary(Utf8Path::new(name)));
        files
    }
}
