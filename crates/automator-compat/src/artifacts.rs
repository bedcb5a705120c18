//! Where the story files are.

use automator_text::Diagnostic;
use automator_truth::bmad::Config;
use camino::{Utf8Path, Utf8PathBuf};

use crate::call::Call;
use crate::reply::unusable;

/// The old policy and prompts name this folder outright, and mean wherever the artifacts are.
pub(crate) const USUAL_ARTIFACTS: &str = "_bmad-output/implementation-artifacts";
const OLDER_ARTIFACTS: &str = "docs/bmad/implementation-artifacts";

/// The folder of the story files, from the project's root.
pub(crate) fn artifacts(call: &Call) -> Result<Utf8PathBuf, Diagnostic> {
    let configured = Config::load(&call.root)?.classic.implementation;
    let is_empty =
        || automator_fs::list(&call.root.join(&configured)).is_ok_and(|it| it.is_empty());
    let is_older = configured == USUAL_ARTIFACTS && call.root.join(OLDER_ARTIFACTS).is_dir();
    Ok(if is_older && is_empty() { OLDER_ARTIFACTS.into() } else { configured })
}

/// The files `PREFIX-*.md` of a folder, by name.
pub(crate) fn files_with(folder: &Utf8Path, prefix: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let mut files = automator_fs::list(folder).map_err(unusable)?;
    files.retain(|file| {
        let parts = file.file_name().and_then(|name| name.split_at_checked(prefix.len()));
        let rest =
            parts.filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest);
        rest.is_some_and(|rest| rest.starts_with('-') && rest.ends_with(".md"))
    });
    Ok(files)
}
