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

/// An item, and the run that has it.
#[derive(clap::Args)]
pub struct WhichItem {
    /// The story, task or other item
    pub item: String,
    /// A state document [default: the latest run that has the item]
    #[arg(long, value_name = "STATE")]
    state: Option<Utf8PathBuf>,
}

impl WhichItem {
    pub fn open(&self, app: &App) -> Result<StoredRun> {
        match &self.state {
            Some(path) => app.project()?.run(Some(&app.locate(path))),
            None => app.project()?.run_with_item(&self.item),
        }
    }
}

/// Makes it `--state`, for a command whose first word is an item.
pub fn as_flag(state: clap::Arg) -> clap::Arg {
    state.long("state")
}
