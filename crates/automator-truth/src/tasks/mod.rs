//! Taskplane task folders: `PROMPT.md`, `STATUS.md`, `.reviews/` and `.DONE`.
//!
//! [`Task`] reads one folder, and [`Backlog`] finds the folders that a target means and orders
//! them. What is written here stays readable by Taskplane itself. Deciding what to run next is
//! left to the caller.

mod backlog;
mod config;
mod dependencies;
mod guidance;
mod id;
mod names;
mod outline;
mod prompt;
mod review;
mod scaffold;
mod selection;
mod status;
mod summary;
mod task;
#[cfg(test)]
mod tests;

pub use backlog::Backlog;
use config::Area;
pub use config::{Config, Limits};
pub use guidance::Guidance;
pub use id::{Reference, TaskId};
pub use names::{DONE_FILE, PROMPT_FILE, REVIEWS_FOLDER, STATUS_FILE};
pub use prompt::{Prompt, PromptStep, Size};
pub use review::{Review, ReviewKind, Verdict};
pub use scaffold::NewTask;
pub use selection::{Selected, Selection, Unselected};
pub use status::{Field, StatusFile, Step, StepState};
pub use summary::{StepSummary, Summary};
pub use task::Task;

use automator_fs::FsError;
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

fn read_text(path: &Utf8Path) -> Result<Option<Text>, Diagnostic> {
    let bytes = automator_fs::read_if_present(path).map_err(file_problem)?;
    let Some(text) = bytes.map(|bytes| Text::decode(&bytes)) else { return Ok(None) };
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(Some(text))
}

fn file_problem(error: FsError) -> Diagnostic {
    Diagnostic::new(format!("cannot {} it: {}", error.action, error.cause))
        .in_file(error.path)
        .with_hint("check the path and its permissions")
}

/// Compiles a pattern that is written in this module's source.
fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is a valid literal")
}
