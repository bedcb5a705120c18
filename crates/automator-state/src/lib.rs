//! The state document of a run, and the two files beside it. Nothing here does I/O.
//!
//! A [`StateDocument`] keeps its text. It reads damaged documents as far as it can, and each edit
//! changes only the bytes concerned, so comments, unknown keys and people's notes survive.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

pub mod key;

mod body;
mod checks;
mod companions;
mod configuration;
mod document;
mod fields;
mod frontmatter_edit;
mod lifecycle;
mod log;
mod names;
mod new_document;
mod notes;
mod outline;
mod progress;
mod sessions;
mod table;

pub use checks::{Check, Finding, Severity};
pub use companions::{AgentsFile, ComplexityFile, Score, ScoredStory, StoryAgents};
pub use document::StateDocument;
pub use lifecycle::Lifecycle;
pub use log::LogEntry;
pub use names::{
    agents_file_name, complexity_file_name, is_state_file_name, reroot, state_file_name, timestamp,
};
pub use new_document::NewRun;
pub use notes::Decision;
pub use progress::{Column, Mark, ProgressRow};
pub use sessions::SessionRow;
