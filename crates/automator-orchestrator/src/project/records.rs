//! Which files in a project are a run's own. They are hidden from git while it is unfinished,
//! never count as work, and never enter an item's commit.

use automator_git::Hidden;
use automator_runs::Marker;
use camino::{Utf8Path, Utf8PathBuf};

/// The start and end of each name in the records folder. The last two are the old tool's notes.
const NAMES: [(&str, &str); 8] = [
    ("orchestration-", ""),
    ("complexity-", ".json"),
    ("agents/agents-", ".md"),
    ("learnings", ".md"),
    ("dependencies", ".yaml"),
    ("agent-config-presets", ".json"),
    ("init-log-", ".md"),
    ("preflight-", ".md"),
];

#[derive(Clone, Debug)]
pub(crate) struct Records {
    /// Holds the state documents. Relative to the project's root.
    pub folder: Utf8PathBuf,
    pub snapshots: Utf8PathBuf,
    markers: Vec<Utf8PathBuf>,
}

impl Records {
    pub fn new(folder: &Utf8Path, snapshots: Option<&Utf8Path>, markers: Vec<Utf8PathBuf>) -> Self {
        let snapshots =
            snapshots.map_or_else(|| folder.join("policy-snapshots"), Utf8Path::to_owned);
        Self { folder: folder.to_owned(), snapshots, markers }
    }

    /// Whether a path belongs in the commit of a run's record.
    pub fn is_kept(&self, path: &Utf8Path) -> bool {
        let named = |rest: &Utf8Path| NAMES.iter().any(|ends| has_ends(rest.as_str(), *ends));
        let is_snapshot =
            |name: &str| name.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with(".json");
        path.strip_prefix(&self.folder).is_ok_and(named)
            || (path.parent() == Some(&self.snapshots) && path.file_name().is_some_and(is_snapshot))
    }

    /// Whether a path is ours at all.
    pub fn holds(&self, path: &Utf8Path) -> bool {
        self.is_kept(path)
            || self.markers.iter().any(|marker| marker == path)
            || path.file_name() == Some(Marker::FILE_NAME)
            || automator_fs::is_temporary(path)
    }

    /// What to hide: the records among `files`, the markers and our temporary files.
    pub fn hidden(&self, files: &[Utf8PathBuf]) -> Vec<Hidden> {
        let (start, end) = automator_fs::TEMPORARY_NAME;
        let files = files.iter().filter(|path| self.is_kept(path)).chain(&self.markers);
        let files = files.filter(|path| path.is_relative()).map(Hidden::file);
        files.chain([Hidden::new("", format!("**/{start}*{end}"))]).collect()
    }
}

fn has_ends(name: &str, (start, end): (&str, &str)) -> bool {
    name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
}
