//! `flow list` and `flow get`.

use camino::Utf8PathBuf;
use serde::Serialize;

use super::location::FLOW_FILE;
use super::{Definition, DefinitionError, Location, Scope, Step, Store, read_text};

/// A definition at a glance. It says nothing of runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// The slug.
    pub name: String,
    /// The scope that it lies in.
    pub scope: Scope,
    /// The Status field.
    pub status: Option<String>,
    /// The placeholders in use.
    pub parameters: Vec<String>,
    /// The step lines.
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
    pub steps: Vec<Step>,
    /// Why it cannot be run, if so.
    pub problem: Option<String>,
}

/// Everything that a definition holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Contents {
    /// Its folder.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub folder: Utf8PathBuf,
    /// `flow.md`, then the step files by number.
    pub files: Vec<File>,
}

/// One file of a definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct File {
    /// Its path within the definition's folder.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: Utf8PathBuf,
    /// Its text, which is the user's and may not be safe to print as it is.
    pub text: String,
}

impl Store {
    /// Sums up every definition. One that cannot be read is listed with its problem.
    pub fn list(&self, only: Option<Scope>) -> Result<Vec<Summary>, DefinitionError> {
        let summary = |location: Location| match Definition::read(location.clone()) {
            Ok(definition) => definition.summary(),
            Err(error) => Summary {
                problem: Some(error.to_string()),
                ..Definition::parse(location, "".into()).summary()
            },
        };
        Ok(self.locations(only)?.into_iter().map(summary).collect())
    }
}

impl Definition {
    /// Sums it up.
    pub fn summary(&self) -> Summary {
        Summary {
            name: self.location().slug().to_owned(),
            scope: self.location().scope,
            status: self.status().map(str::to_owned),
            parameters: self.parameters(),
            steps: self.steps().to_vec(),
            problem: self.problem().map(|problem| format!("{problem:#}")),
        }
    }

    /// Reads all its files.
    pub fn contents(&self) -> Result<Contents, DefinitionError> {
        let folder = self.location().folder.clone();
        let mut files = vec![File { path: FLOW_FILE.into(), text: self.text.as_str().to_owned() }];
        for (_, path) in self.location().step_files()? {
            let text = read_text(&path)?.as_str().to_owned();
            files.push(File { path: path.strip_prefix(&folder).unwrap_or(&path).to_owned(), text });
        }
        Ok(Contents { folder, files })
    }
}
