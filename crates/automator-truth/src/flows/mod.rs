//! Flow definitions: saved lists of agent commands with parameters.
//!
//! Start with a [`Store`], which finds, lists and creates them. A [`Definition`] is only ever
//! read by a run; what a run has done is kept elsewhere.

mod command;
mod create;
mod definition;
mod export;
mod location;
mod mend;
mod notes;
mod outline;
mod parts;
mod placeholder;
mod step_file;
mod store;
mod view;

use automator_fs::FsError;
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

pub use command::{Resolved, resolve};
pub use create::NewFlow;
pub use definition::Definition;
pub use export::Export;
pub use location::{Location, Scope};
pub use notes::Note;
use parts::Part;
pub use parts::Step;
pub use placeholder::{INPUT, Parameters, placeholders};
pub use step_file::StepFile;
pub use store::Store;
use store::slug;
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
