//! Runs a plan. An agent works in a private lane, each attempt ends in a checkpoint, one gate
//! judges the result, and only what the gate has passed can land.
//!
//! A kind of work implements [`Workflow`], which declares its steps, files and proofs. The rules
//! that hold for all work are here, and nothing here knows any one kind.
//!
//! To run a plan, fill an [`Engine`], keep the journal in an [`Owner`], and call [`RunLoop::run`].
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod beside;
mod by_hand;
mod change;
mod company;
mod engine;
mod env_files;
mod error;
mod file_set;
mod gate;
mod item_context;
mod item_record;
mod jobs;
mod landing;
mod order;
mod progress;
mod queue;
mod run_loop;
mod sessions;
pub mod steps;
mod trailers;
mod tree;
mod words;
pub mod workflow;

pub use by_hand::{LaterWork, Opened, UndoRefusal, Undone, open_item, undo_item};
pub use change::{ChangeReader, ChangeSource};
pub use engine::{
    Agents, Checks, Engine, GateSettings, InProcessCheck, LaneSettings, Order, PathFilter,
};
pub use env_files::{learn_env_files, learn_from_lanes, learn_remembered};
pub use error::{CheckoutTrouble, Error, Result};
pub use gate::{adds_secret, refused_subject, what_judges};
pub use item_record::{CopyRecord, ItemEntry, ItemRecord, Landing};
pub use jobs::BRIEF_FILE;
pub use landing::{Unmerged, items_done_on, land_on_branch, unmerged_items};
pub use order::draft_in;
pub use progress::{CleanStop, Entry, Handover, Progress};
pub use run_loop::{Control, Owner, RunLoop, salvage, upgrade};
pub use sessions::{Sessions, session_name, sessions_of, stop_attempt};
pub use tree::{LeftLane, Source, TrialLane, WorkingCopy, last_good_copy};
pub use words::listed;
pub use workflow::Workflow;
