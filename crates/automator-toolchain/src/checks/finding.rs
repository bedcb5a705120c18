//! A found check, with what it makes needless.

use camino::{Utf8Path, Utf8PathBuf};
use shell_words::quote;

use super::FoundCheck;
use crate::folder::Folder;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Any,
    Node,
    Python,
    Rust,
    Go,
    Dotnet,
    Jvm,
    Elixir,
}

pub(super) struct Finding {
    pub check: FoundCheck,
    folder: Utf8PathBuf,
    /// The languages whose tests it runs, each in and below a folder.
    covered: Vec<(Language, Utf8PathBuf)>,
}

impl Finding {
    /// A command that runs in `folder`, and came from its file `source`.
    pub fn new(folder: &Folder, source: &str, command: &str) -> Self {
        let command = match folder.path.as_str() {
            "" => command.to_owned(),
            path if path.starts_with('-') => format!("cd ./{} && {command}", quote(path)),
            path => format!("cd {} && {command}", quote(path)),
        };
        let check = FoundCheck { command, source: folder.path.join(source) };
        Self { check, folder: folder.path.clone(), covered: Vec::new() }
    }

    /// Notes that it runs all tests of `language` in and below its folder.
    pub fn covering(self, language: Language) -> Self {
        self.covering_in(language, "")
    }

    pub fn covering_in(mut self, language: Language, subfolder: &str) -> Self {
        self.covered.push((language, self.folder.join(subfolder)));
        self
    }

    pub fn covers(&self, language: Language, folder: &Utf8Path) -> bool {
        self.covered.iter().any(|(covered, top)| {
            [language, Language::Any].contains(covered) && folder.starts_with(top)
        })
    }
}
