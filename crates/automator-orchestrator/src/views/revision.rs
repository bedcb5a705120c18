//! Telling that files have changed, without reading them.

use std::time::SystemTime;

use camino::Utf8Path;

use crate::record::files::RunFiles;

/// Differs from an earlier one once there is something new to read. Taking one reads no file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    files: Vec<Option<(u64, SystemTime)>>,
    is_live: bool,
}

impl Revision {
    pub(crate) fn of(paths: impl IntoIterator<Item = impl AsRef<Utf8Path>>) -> Self {
        let stamp = |path: &Utf8Path| {
            let file = path.metadata().ok()?;
            Some((file.len(), file.modified().ok()?))
        };
        Self { files: paths.into_iter().map(|path| stamp(path.as_ref())).collect(), is_live: false }
    }
}

pub(crate) fn revision_of(stored: &RunFiles) -> Revision {
    Revision { is_live: stored.is_live(), ..Revision::of([&stored.folder.journal(), &stored.path]) }
}
