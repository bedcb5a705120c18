//! The names of a run's files, and how times are written.

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

/// Keeps the longest derived name well under a file system's 255 bytes.
const MAX_LABEL_BYTES: usize = 80;

/// A time as the documents hold it: UTC, in whole seconds.
pub fn timestamp(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// The name of the state document of a run that is planned at `now`.
pub fn state_file_name(epic: &str, now: Timestamp) -> String {
    let words =
        epic.split(|next: char| !next.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-");
    label.truncate(MAX_LABEL_BYTES);
    let label = if label.is_empty() { "epic" } else { label.trim_end_matches('-') };
    format!("orchestration-{label}-{}.md", now.strftime("%Y%m%d-%H%M%S"))
}

/// Whether a file has the name of a state document. A backup does not.
pub fn is_state_file_name(name: &str) -> bool {
    name.starts_with("orchestration-") && name.ends_with(".md") && !name.contains(".backup-")
}

/// The complexity file's path from the state document's folder.
pub fn complexity_file_name(state_file: &Utf8Path) -> String {
    format!("complexity-{}.json", state_file.file_stem().unwrap_or_default())
}

/// The agents file's path from the state document's folder.
pub fn agents_file_name(state_file: &Utf8Path) -> String {
    format!("agents/agents-{}.md", state_file.file_stem().unwrap_or_default())
}

/// Where the `agentsFile` or `complexityFile` of a document in `state_folder` is now.
///
/// A path outside `root` was written on another machine or before a move, and is taken to mean the
/// file of that name in its usual place. The result starts with `root` or `state_folder`.
pub fn reroot(root: &Utf8Path, state_folder: &Utf8Path, written: &str) -> Option<Utf8PathBuf> {
    let written = written.trim().replace('\\', "/");
    let path = Utf8Path::new(written.strip_prefix("{project-root}/").unwrap_or(&written));
    let name = path.file_name()?;
    let inner = path.strip_prefix(root).unwrap_or(path);
    let has_drive = matches!(written.as_bytes(), [_, b':', ..]);
    if inner.is_relative() && !has_drive && inner.iter().all(|part| part != ".." && part != "~") {
        return Some(root.join(inner));
    }
    let is_in_agents = path.parent().and_then(Utf8Path::file_name) == Some("agents");
    Some(state_folder.join(if is_in_agents { "agents" } else { "" }).join(name))
}
