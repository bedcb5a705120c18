//! Copies of the run's files that git ignores while it is unfinished. An agent's `git clean` may
//! take them, and without its snapshot a run could never be resumed.

use automator_state::{agents_file_name, complexity_file_name};
use camino::Utf8PathBuf;

use crate::error::Result;
use crate::plan::context::Context;
use crate::record::journal::Setup;

pub(super) struct Spares(Vec<(Utf8PathBuf, Vec<u8>)>);

impl Spares {
    pub fn take(context: &Context, setup: &Setup) -> Self {
        let snapshot = setup.snapshot.iter().map(|(file, _)| context.project.root().join(file));
        let companions = [agents_file_name, complexity_file_name]
            .map(|name| context.document.with_file_name(name(&context.document)));
        let read = |path: Utf8PathBuf| Some((path.clone(), automator_fs::read(&path).ok()?));
        Self(snapshot.chain(companions).filter_map(read).collect())
    }

    pub fn replace_missing(&self, context: &Context) -> Result<()> {
        let mut missing = self.0.iter().filter(|(path, _)| !path.exists());
        missing.try_for_each(|(path, bytes)| context.project.write(path, bytes))
    }
}
