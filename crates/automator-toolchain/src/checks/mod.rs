//! Finds the commands that run a project's tests, from its files alone.

mod compiled;
mod definition;
mod finding;
mod make;
mod node;
mod python;

use camino::{Utf8Path, Utf8PathBuf};

pub use definition::changes_checks;
use finding::{Finding, Language};

use crate::folder::Folder;

type Finder = fn(&Folder) -> Option<Finding>;

/// Those that can run the others come first.
const FINDERS: [(Language, Finder); 8] = [
    (Language::Any, make::find),
    (Language::Node, node::find),
    (Language::Python, python::find),
    (Language::Rust, compiled::cargo),
    (Language::Go, compiled::go),
    (Language::Dotnet, compiled::dotnet),
    (Language::Jvm, compiled::maven_or_gradle),
    (Language::Elixir, compiled::mix),
];

/// A command that runs some of a project's tests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundCheck {
    /// A line for `/bin/sh`, to run from the root.
    pub command: String,
    /// The file that it came from, from the root.
    pub source: Utf8PathBuf,
}

/// The commands that together run the tests of the project at `root`, outer folders first.
///
/// None is a watcher, a placeholder or a suite that needs a server. Only the 200 outermost folders,
/// down to three levels, are searched. Whether git ignores a folder is for the caller to ask.
pub fn find_checks(root: &Utf8Path) -> Vec<FoundCheck> {
    let mut findings: Vec<Finding> = Vec::new();
    Folder::walk(root, |folder| {
        for (language, find) in FINDERS {
            // Elsewhere than in .NET, a manifest among the tests is a test's input.
            let is_input = folder.is_among_tests() && language != Language::Dotnet;
            if !is_input && !findings.iter().any(|it| it.covers(language, &folder.path)) {
                findings.extend(find(folder));
            }
        }
        !findings.iter().any(|it| it.covers(Language::Any, &folder.path))
    });
    findings.into_iter().map(|finding| finding.check).collect()
}
