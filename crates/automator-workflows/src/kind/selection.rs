//! What a caller asks of a backlog, whatever its kind.

use camino::Utf8PathBuf;

/// Which stories to run. The default is every unfinished story on the board.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Ids (`1.2`, `1-2`), keys and ranges (`1.2-2.3`).
    pub stories: Vec<String>,
    /// Whole epics.
    pub epics: Vec<String>,
    /// Positions in the epics documents, such as `1-5,8`.
    pub positions: Option<String>,
    /// Takes the stories from this folder's `stories.yaml` instead of the board.
    pub spec_folder: Option<Utf8PathBuf>,
    /// The file or folder of the backlog, of any kind, from the project's root. Without it, the
    /// board counts, or else the only backlog that the project has.
    pub backlog: Option<Utf8PathBuf>,
}
