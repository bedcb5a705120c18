//! The argument that names a run.

use automator_orchestrator::{Result, StoredRun};
use camino::Utf8PathBuf;

use crate::app::App;

#[derive(clap::Args, Default)]
pub struct WhichRun {
    /// A state document [default: the latest unfinished run, else the latest]
    #[arg(value_name = "STATE")]
    pub state: Option<Utf8PathBuf>,
}

impl WhichRun {
    pub fn path(&self, app: &App) -> Option<Utf8PathBuf> {
        self.state.as_deref().map(|path| app.locate(path))
    }

    pub fn open(&self, app: &App) -> Result<StoredRun> {
        app.project()?.run(self.path(app).as_deref())
    }
}

/// Makes it `--state`, for a command whose first word is an item.
pub fn as_flag(state: clap::Arg) -> clap::Arg {
    state.long("state")
}
