//! Flow definitions: saved lists of agent commands with parameters.
//!
//! Start with a [`Store`], which finds, lists and creates them. A [`Definition`] is only ever
//! read by a run; what a run has done is kept elsewhere.

mod command;
mod create;
mod definition;
mod export;
mod mend;
mod notes;
mod outline;
mod placeholder;
mod step_file;
mod store;
mod view;

use automator_fs::FsError;
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

pub use command::{Resolved, resolve};
pub use create::NewFlow;
use definition::Part;
pub use definition::{Definition, Step};
pub use export::Export;
pub use notes::Note;
pub use placeholder::{INPUT, Parameters, placeholders};
pub use step_file::StepFile;
use store::slug;
pub use store::{Location, Scope, Store};
pub use view::{Contents, File, Summary};

/// Why a definition could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DefinitionError {
    /// The request, or a file's content, is at fault. Nothing was written.
    #[error(transparent)]
    Invalid(#[from] Diagnostic),
    /// Something is in the way that the caller may choose to replace. Nothing was written.
    #[error(transparent)]
    Exists(Diagnostic),
    /// The file system refused.
    #[error(transparent)]
    Fs(#[from] FsError),
}

fn read_text(path: &Utf8Path) -> Result<Text, DefinitionError> {
    let text = Text::decode(&automator_fs::read(path)?);
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(text)
}

/// Whether a heading has this title, whatever its letter case, emphasis or closing colon.
fn is_titled(heading: &automator_text::markdown::Heading, title: &str) -> bool {
    heading.level > 1 && heading.title.trim_matches(['*', '_', ':']).eq_ignore_ascii_case(title)
}
