//! Finds the files in which a project keeps one machine's variables.

use std::collections::VecDeque;

use camino::{Utf8Path, Utf8PathBuf};

use crate::folder::Folder;
use crate::is_env_file;

/// Deep enough for `apps/web/.env`.
const MAX_DEPTH: usize = 2;
const MAX_FOLDERS: usize = 200;

/// The env files at `root` and in the outer folders of its own code, each by its whole path.
pub fn find_env_files(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut found = Vec::new();
    let mut pending = VecDeque::from([Utf8PathBuf::new()]);
    for _ in 0..MAX_FOLDERS {
        let Some(path) = pending.pop_front() else { break };
        let Some(folder) = Folder::open(root, path) else { continue };
        let names = folder.files.iter().filter(|name| is_env_file(name.as_ref()));
        found.extend(names.map(|name| folder.place().join(name)));
        if folder.path.iter().count() < MAX_DEPTH {
            pending.extend(folder.own_subfolders());
        }
    }
    found
}
