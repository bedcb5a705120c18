//! The file that tells other tools that a run is active. It is no lock and proves nothing.

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// The content of `.story-automator-active`, in the old tool's shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Marker {
    /// The run's label.
    pub epic: String,
    /// The story that is worked on.
    pub current_story: String,
    /// How many are not done.
    pub stories_remaining: usize,
    /// The state document.
    pub state_file: String,
    /// When the owner took charge.
    #[serde(alias = "startedAt")]
    pub created_at: String,
    /// When the owner last showed life.
    pub heartbeat: String,
    /// The owner.
    pub pid: u32,
    /// As in session names.
    pub project_slug: String,
    /// Set when a process of ours owns the run, which then needs no stop hook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marker_version: Option<u32>,
}

impl Marker {
    /// The marker's file name.
    pub const FILE_NAME: &str = ".story-automator-active";

    /// Every place in a project where a marker may lie, relative to its root.
    pub fn places() -> [Utf8PathBuf; 3] {
        [".claude", ".agents", ".codex"].map(|folder| Utf8Path::new(folder).join(Self::FILE_NAME))
    }

    /// Reads a marker. One that is missing or unreadable is `None`.
    pub fn read(path: &Utf8Path) -> Option<Self> {
        serde_json::from_slice(&automator_fs::read(path).ok()?).ok()
    }

    /// Writes it atomically, for its owner alone.
    pub fn write(&self, path: &Utf8Path) -> Result<(), FsError> {
        let text = serde_json::to_string_pretty(self)
            .map_err(|cause| FsError::on("write", path)(cause.into()))?;
        automator_fs::write_transient(path, format!("{text}\n").as_bytes())
    }
}
