//! What a BMAD project says about its stories.
//!
//! Start with [`Project::load`]. In mid-run, read single facts afresh with [`Board::read`],
//! [`StorySearch::story_files`], [`StoryFile::read`] and [`Spec::read`].
//!
//! Every path is relative to the project root, and every reader takes the root, so that what was
//! learnt in one git worktree serves in another. Writers take no lock: a run has one writer.

mod board;
mod board_cache;
mod complexity;
mod config;
pub(crate) mod disk;
mod epics;
mod graph;
mod header;
mod id;
mod limits;
mod project;
mod retrospective;
mod search;
mod selection;
mod skills;
mod spec;
mod spec_folder;
mod status;
mod story_file;

pub use board::{Board, Row};
pub use board_cache::BoardCache;
pub use complexity::{Complexity, ComplexityRules, Level};
pub use config::{Config, Folders};
pub(crate) use config::{folder_inside, parse_toml};
pub use epics::{Epic, EpicStory, Epics};
pub use graph::{Graph, GraphOptions};
pub use id::StoryId;
pub use project::{Project, Story};
pub use retrospective::{retrospective_files, retrospective_verdict};
pub use search::StorySearch;
pub use selection::{Selected, Selection};
pub use skills::Skill;
pub use spec::{Block, BlockKind, Spec};
pub use spec_folder::{ListedStory, SpecFolder};
pub use status::Status;
pub use story_file::{BoxKind, Checklist, OpenBox, StoryFile};
