//! Flows: a definition and a run instance, brought together.
//!
//! `flow go` is [`Request::choose`], which writes nothing, then [`Choice::begin`], which gives the
//! [`FlowRun`] for the engine, then [`FlowRun::close`]. After a kill, [`Description::reopen`] gives
//! the same run again.

mod begin;
mod choose;
mod description;
pub mod doctor;
mod error;
mod kind;
mod outline;
mod status;
mod update;
mod workflow;

use automator_runs::flow::{Instance, Runs};

use automator_truth::flows::{Location, Scope, Store};
use camino::{Utf8Path, Utf8PathBuf};

use choose::Action;
pub use choose::{Choice, Refusal, Request};
pub use description::Description;
pub(crate) use kind::PROMPTS;
pub use kind::{FlowKind, UpdateKind};
pub use outline::Outline;
pub use status::{RunStatus, Status, status};
pub use update::Update;
pub use workflow::FlowRun;

pub use error::FlowError;
use error::Result;

/// The name of a flow's steps, for the policy and for `STORY_AUTOMATOR_STEP`.
const STEP: &str = "flow";

fn runs_of(store: &Store, location: &Location) -> Runs {
    Runs::of(store.project(), location.slug())
}

/// The runs of this definition, without those of its namesake in the other scope.
fn instances_of(store: &Store, location: &Location) -> Result<Vec<Instance>> {
    let mut instances = runs_of(store, location).instances()?;
    let other = if location.scope == Scope::Local { Scope::Global } else { Scope::Local };
    if store.find(location.slug(), Some(other)).is_ok_and(|found| found.location().scope == other) {
        instances.retain(|instance| {
            let identity = instance.identity().ok().flatten();
            let scope = identity.as_ref().and_then(|identity| identity.scope());
            !scope.is_some_and(|scope| scope.eq_ignore_ascii_case(&other.to_string()))
        });
    }
    Ok(instances)
}

/// A path as people read it: relative to the project, if it lies there.
fn shown(store: &Store, path: &Utf8Path) -> Utf8PathBuf {
    path.strip_prefix(store.project()).unwrap_or(path).to_owned()
}

fn joined(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
