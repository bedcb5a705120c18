//! An epic's retrospective. The skill writes it early as a skeleton, so it proves little.

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::header::Header;
use super::id::epic_id;
use super::{Config, disk};

/// The retrospective files of one epic, in the order of the dates in their names.
pub fn retrospective_files(
    root: &Utf8Path,
    config: &Config,
    epic: &str,
) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let mut files = disk::list(root, &config.classic.implementation)?;
    files.retain(|file| {
        let stem = disk::lower_stem(file).unwrap_or_default();
        let named = stem.rsplit_once("-retro").filter(|(name, _)| name.starts_with("epic-"));
        named.is_some_and(|(name, _)| epic_id(name).eq_ignore_ascii_case(epic))
    });
    Ok(files)
}

/// The verdict in such a file, in plain words: `accepted with open items`. Releases before 6.11
/// give none.
pub fn retrospective_verdict(root: &Utf8Path, path: &Utf8Path) -> Option<String> {
    let text = disk::read(root, path).ok()?;
    let word = Header::of(text.as_str()).scalar("verdict").ok()??;
    Some(word.to_lowercase().replace(['-', '_'], " "))
}
