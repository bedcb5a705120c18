//! The files in a task's folder beyond its paperwork, such as a report.

use std::collections::BTreeMap;

use automator_truth::tasks::{DONE_FILE, PROMPT_FILE, REVIEWS_FOLDER, STATUS_FILE};
use camino::{Utf8Path, Utf8PathBuf};

/// What Taskplane's runner and its agents signal with.
const SIGNALS: [&str; 3] = [".task-wrap-up", ".steering-pending", ".reviewer-state.json"];

/// A longer file is neither compared nor copied, since that is done for every attempt.
const MAX_READ_BYTES: u64 = 1 << 20;

/// For each file, a value that moves with its content.
pub(super) type Outputs = BTreeMap<Utf8PathBuf, String>;

pub(super) fn read(root: &Utf8Path, folder: &Utf8Path) -> Outputs {
    let (paperwork, mut outputs) = (paperwork(folder), Outputs::new());
    for (path, length) in files_in(root, folder) {
        if paperwork.iter().any(|place| path.starts_with(place)) {
            continue;
        }
        let bytes = match length {
            ..=MAX_READ_BYTES => automator_fs::read(&root.join(&path)).unwrap_or_default(),
            _ => Vec::new(),
        };
        outputs.insert(path, format!("{length}-{:x}", checksum(&bytes)));
    }
    outputs
}

/// The files under `folder` that are short enough to keep a copy of.
pub(super) fn small_files(root: &Utf8Path, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let files = files_in(root, folder).into_iter();
    files.filter(|(_, length)| *length <= MAX_READ_BYTES).map(|(path, _)| path).collect()
}

/// The regular files under `folder`, with their lengths.
fn files_in(root: &Utf8Path, folder: &Utf8Path) -> Vec<(Utf8PathBuf, u64)> {
    let (mut files, mut open) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        let whole = root.join(&path);
        let Ok(found) = whole.symlink_metadata() else { continue };
        if found.is_dir() {
            let entries = automator_fs::list(&whole).unwrap_or_default();
            open.extend(entries.iter().filter_map(|entry| Some(path.join(entry.file_name()?))));
        } else if found.is_file() && !automator_fs::is_temporary(&path) {
            files.push((path, found.len()));
        }
    }
    files
}

/// FNV-1a. The journal keeps the value, and the standard hasher may change between releases.
fn checksum(bytes: &[u8]) -> u64 {
    let step = |sum: u64, byte: &u8| (sum ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// What in a task's folder only records its work.
pub(super) fn paperwork(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let names = [STATUS_FILE, PROMPT_FILE, DONE_FILE, REVIEWS_FOLDER].into_iter().chain(SIGNALS);
    names.map(|name| folder.join(name)).collect()
}
