//! Git's names for files, which start at the repository's top, in its input and its output.

use std::collections::BTreeSet;

/// Git's names for some files.
pub(crate) type Names = BTreeSet<String>;

/// So many paths fit any system's command line.
pub(crate) const BATCH: usize = 200;

/// Splits the output of `-z`.
pub(crate) fn records(output: &str) -> impl Iterator<Item = &str> {
    output.split('\0').filter(|record| !record.is_empty())
}

/// Joins input for `-z`.
pub(crate) fn nul_separated(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| [item.as_ref(), b"\0"].concat()).collect()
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
