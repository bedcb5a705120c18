//! Baselines, commits, saved work, worktrees and merges, through the `git` program.
//!
//! Start with [`Repo::open`]. Three rules hold throughout:
//!
//! - Paths are relative to the project root, which may lie below the top of the repository; a path
//!   outside it starts with `..`. Absolute paths are accepted too. A path means exactly itself, and
//!   a folder stands for all that is in it. A byte that is not UTF-8 appears as U+FFFD.
//! - An operation that changes something is safe to repeat after its caller was killed.
//! - Work leaves a tree only after it has been saved under a ref.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod baseline;
mod branch;
mod command;
mod commit;
mod commit_id;
mod copy;
mod draft;
mod error;
mod fast_forward;
mod hide;
mod hooks;
mod lane;
mod lookup;
mod loose_refs;
mod mend;
mod merge;
mod names;
mod operation;
mod patch;
mod paths;
mod push_guard;
mod remote;
mod repo;
mod resident;
mod roll_back;
mod saved;
mod settings;
mod status;
mod submodule;
mod take_out;
mod tree;
mod version;
mod worktree;
mod writer;

pub use baseline::{Baseline, Changes, Fingerprint, Fingerprints};
pub use commit::{CommitOutcome, LineCounts};
pub use commit_id::CommitId;
pub use error::{GitError, Obstacle};
pub use hide::Hidden;
pub use lane::Move;
pub use lookup::Stash;
pub use merge::Conflict;
pub use operation::Operation;
pub use patch::Patch;
pub use push_guard::PushGuard;
pub use repo::Repo;
pub use saved::{Saved, Saving};
pub use settings::Settings;
pub use status::Uncommitted;
pub use submodule::{
    InnerWork, added_inside, follow_submodules, restore_inner_work, save_inner_work,
    sync_submodules,
};
pub use version::Version;
pub use worktree::Worktree;

/// The variable, and its value, that marks commits in the reflog as a run's own.
///
/// Agents must run with it, or [`Repo::obstacle_to_roll_back`] takes their commits for a person's.
pub const REFLOG_ACTION: (&str, &str) = ("GIT_REFLOG_ACTION", "story-automator");

type Result<T> = std::result::Result<T, GitError>;
