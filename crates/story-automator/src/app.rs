//! What every command starts from.

use std::io::IsTerminal;

use automator_orchestrator::{Host, Project, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::output::Output;

pub struct App {
    /// Where the user stands, or `-C`.
    pub directory: Utf8PathBuf,
    pub output: Output,
}

impl App {
    pub fn new(directory: Option<Utf8PathBuf>, json: bool) -> Self {
        Self { directory: directory.unwrap_or_else(|| ".".into()), output: Output::new(json) }
    }

    pub fn project(&self) -> Result<Project> {
        Project::open(&self.directory, Host::from_process()?)
    }

    /// A path that the user typed: from where they stand if it is there, else from the project's root.
    pub fn locate(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.directory.join(path).canonicalize_utf8().unwrap_or_else(|_| path.to_owned())
    }

    /// Whether there is a person to ask.
    pub fn is_interactive(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }
}
