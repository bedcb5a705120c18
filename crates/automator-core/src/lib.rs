//! The plan, the events and the decisions of a run.
//!
//! Nothing here does I/O, reads a clock, or knows what kind of work is run. Learn [`Run`] first:
//! its documentation gives the calling order.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod event;
mod fault;
mod id;
mod inferred;
mod plan;
mod rules;
mod run;
mod said;
mod timing;
mod usage;

pub use event::{Answer, Ending, Event, GateRecord, Outcome, Proof, Record, Stop};
pub use fault::Fault;
pub use id::{AgentName, AttemptId, ItemId, StepName};
pub use inferred::{INFER, Inferred, ORDER};
pub use plan::{Actor, Item, Plan, PlanError, Step, Tries, WhenSpent};
pub use rules::{Crew, Rules, Worker};
pub use run::{
    Answered, Attempt, Heard, Hold, ItemState, Job, Phase, Retry, Run, Schedule, Status, StepState,
};
pub use said::{FindingKind, FindingSeverity, ItemFinding, Said};
pub use timing::{StepTimes, Timing};
pub use usage::{Cap, Usage};
