//! The run instances of flows: `progress.md`, `context.md` and `run.md` in the project.
//!
//! [`Runs`] finds and starts them. An [`Instance`] can only be read; locking it gives a
//! [`LiveRun`], whose every write may be repeated after a kill. Nothing here knows a definition.

mod archive;
mod context;
mod handoff;
mod identity;
mod instance;
mod live;
mod lock;
mod progress;
mod runs;
mod saved;

use automator_fs::FsError;
use automator_text::markdown::Document;
use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};

pub use context::Context;
pub use handoff::{Closing, Key};
pub use identity::Identity;
pub use instance::{Instance, Layout, Ownership};
pub use live::LiveRun;
pub use progress::{Progress, StepLine};
pub use runs::{Runs, Seed};
pub use saved::{Arguments, Question, Saved};

/// Why a run instance could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FlowRunError {
    /// A file's content is at fault.
    #[error(transparent)]
    Invalid(#[from] Diagnostic),
    /// Another process holds the run in this folder.
    #[error("the run in `{0}` is live in another process")]
    Live(Utf8PathBuf),
    /// The file system refused.
    #[error(transparent)]
    Fs(#[from] FsError),
}

fn read_text(path: &Utf8Path) -> Result<Option<Text>, FlowRunError> {
    Ok(automator_fs::read_if_present(path)?.map(|bytes| decode(path, &bytes)).transpose()?)
}

fn decode(path: &Utf8Path, bytes: &[u8]) -> Result<Text, Diagnostic> {
    let text = Text::decode(bytes);
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(text)
}

fn refuse_conflicts(path: &Utf8Path, text: &str) -> Result<(), Diagnostic> {
    Document::parse(text).merge_conflict().map_or(Ok(()), |problem| Err(problem.in_file(path)))
}

/// Adds a line at the end, also where the last one has no line end.
fn push_line(text: &mut Text, line: &str) {
    let end = text.as_str().len();
    let gap = if end == 0 || text.as_str().ends_with('\n') { "" } else { "\n" };
    text.replace(end..end, &format!("{gap}{line}\n"));
}
