//! Where one definition lies.

use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::DefinitionError;

pub(super) const FLOW_FILE: &str = "flow.md";

/// Whose a definition is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scope {
    /// The project's.
    Local,
    /// The user's, for every project.
    Global,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Local => "local",
            Self::Global => "global",
        })
    }
}

/// A definition's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The scope that it lies in, whatever the file says.
    pub scope: Scope,
    /// The folder.
    pub folder: Utf8PathBuf,
}

impl Location {
    /// The flow's slug, which is the folder's name.
    pub fn slug(&self) -> &str {
        self.folder.file_name().unwrap_or_default()
    }

    /// The path of `flow.md`.
    pub fn flow_file(&self) -> Utf8PathBuf {
        self.folder.join(FLOW_FILE)
    }

    /// The path that a new file for step `number` gets.
    pub fn step_file(&self, number: u32) -> Utf8PathBuf {
        self.folder.join(format!("implementation/step-{number}.md"))
    }

    /// The step files that exist, by number.
    pub fn step_files(&self) -> Result<Vec<(u32, Utf8PathBuf)>, DefinitionError> {
        let numbered = |path: Utf8PathBuf| {
            let name = path.file_name()?.to_ascii_lowercase();
            Some((name.strip_prefix("step-")?.strip_suffix(".md")?.parse().ok()?, path))
        };
        let all = automator_fs::list(&self.folder.join("implementation"))?;
        let mut files: Vec<_> = all.into_iter().filter_map(numbered).collect();
        files.sort();
        Ok(files)
    }
}
