//! Files that every item writes.

use automator_runs::RunFolder;
use camino::{Utf8Path, Utf8PathBuf};

use crate::workflow::{Copies, SharedFile};
use crate::{Engine, Result};

/// `landed`, with the changes from `base` to `lane` made in it. `None` is a missing file.
pub(crate) fn joined(
    file: &SharedFile,
    base: Option<Vec<u8>>,
    lane: Option<Vec<u8>>,
    landed: Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let [base, lane, landed] = [base, lane, landed].map(Option::unwrap_or_default);
    let joined = if lane == base || lane == landed {
        landed
    } else if landed == base {
        lane
    } else {
        (file.join)(&file.path, &Copies::new(&base, &lane, &landed))
    };
    Some(joined).filter(|bytes| !bytes.is_empty())
}

/// Copies the shared files that hold marks, which the workflow has just read without fault.
pub(crate) fn keep_good_copies(
    engine: &Engine,
    root: &Utf8Path,
    marks: &[Utf8PathBuf],
) -> Result<()> {
    for file in engine.files.shared.iter().filter(|file| marks.contains(&file.path)) {
        if let Some(bytes) = automator_fs::read_if_present(&root.join(&file.path))? {
            automator_fs::write_transient(&place_of_copy(&engine.folder, &file.path), &bytes)?;
        }
    }
    Ok(())
}

/// A copy of a shared file from when it last could be read, to offer once it cannot.
pub fn last_good_copy(run: &RunFolder, file: &Utf8Path) -> Option<Utf8PathBuf> {
    // The copy is not synced, so a power cut may have emptied it.
    Some(place_of_copy(run, file)).filter(|copy| copy.metadata().is_ok_and(|it| it.len() > 0))
}

fn place_of_copy(run: &RunFolder, file: &Utf8Path) -> Utf8PathBuf {
    run.path().join(format!("last-good-{}", file.file_name().unwrap_or_default()))
}
