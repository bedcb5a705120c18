//! The rules of a run: the policy, its layers, and the hashed snapshot that pins it.
//!
//! A new run calls [`Effective::load`] once and saves a [`Snapshot`]. From then on it reads only
//! that snapshot ([`Pin::of`], then [`Snapshot::load`]), with later flags laid over it by
//! [`Policy::patched`]. Nothing here reads the environment: its values are passed in.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod agent_config;
mod agent_spelling;
mod agents;
mod check;
mod commands;
mod digest;
mod effective;
mod hint;
mod layer;
mod path_patterns;
mod pin;
mod policy;
mod presets;
mod retired;
mod snapshot;
mod step;
mod template;
mod time_limit;
mod tree;
mod values;
mod workflow;

pub use agent_config::{AgentConfig, Assignment};
pub use agents::{Agents, Permissions, Profile, ProfileBase};
pub use commands::SuppliedCommand;
pub use digest::Digest;
pub use effective::{Effective, OVERRIDE_FILES, Origin, Setting, Sources};
pub use path_patterns::PathPatterns;
pub use pin::Pin;
pub use policy::{
    Budget, Cap, Complexity, Git, Lanes, Notify, PinnedCheck, Policy, SnapshotFolder, Timeouts,
    Verify,
};
pub use presets::Presets;
pub use snapshot::{Prompt, Snapshot, Syntax};
pub use step::{Level, Step, StepPolicy, StepPrompt};
pub use time_limit::TimeLimit;
pub use workflow::{Checkpoints, Crash, Pipeline, Repeat, ReviewLoop, Workflow};
