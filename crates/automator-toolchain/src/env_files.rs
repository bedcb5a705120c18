//! Finds the files in which a project keeps one machine's variables.

use camino::{Utf8Path, Utf8PathBuf};

use crate::folder::Folder;
use crate::is_env_file;

/// The env files at `root` and in the outer folders of its own code, each by its whole path.
pub fn find_env_files(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut found = Vec::new();
    Folder::walk(root, |folder| {
        let names = folder.files.iter().filter(|name| is_env_file(name.as_ref()));
        found.extend(names.map(|name| folder.place().join(name)));
        true
    });
    found
}
