//! The limits under which a run decides. They may change between any two decisions.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentName, Cap, ItemId, StepName, Timing};

/// An agent together with its model, so that a model never reaches another agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Worker {
    /// The agent.
    pub agent: AgentName,
    /// The model, or the agent's own choice.
    pub model: Option<String>,
}

impl Worker {
    /// Pairs an agent with a model.
    pub fn new(agent: impl Into<AgentName>, model: Option<String>) -> Self {
        Self { agent: agent.into(), model }
    }
}

/// Who may do a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Crew {
    /// The preferred worker.
    pub primary: Worker,
    /// Takes turns with it, and stands in while it is held.
    pub fallback: Option<Worker>,
}

impl Crew {
    /// A fallback that is the primary again counts as none.
    pub fn new(primary: Worker, fallback: Option<Worker>) -> Self {
        let fallback = fallback.filter(|fallback| fallback.agent != primary.agent);
        Self { primary, fallback }
    }
}

type Roster = dyn Fn(&ItemId, &StepName) -> Crew + Send + Sync;

/// Limits, and who does what.
#[derive(Clone)]
#[non_exhaustive]
pub struct Rules {
    /// How many items may be open at once, each in a tree of its own.
    pub lanes: usize,
    /// Items work in the user's tree instead, one at a time.
    pub in_place: bool,
    /// An agent is asked for the real order, once an assumed dependency leaves a lane idle.
    pub infers_order: bool,
    /// An item may start on the offered work of those that it waits for.
    pub overlaps: bool,
    /// Several items may be at their [`Actor::Git`](crate::Actor::Git) step at once. Whoever carries
    /// those steps out then lands them one after another.
    pub queues_landings: bool,
    /// How many attempts an agent may run at once.
    pub agent_lanes: BTreeMap<AgentName, usize>,
    /// The model that an agent uses after a failure.
    pub retry_models: BTreeMap<AgentName, String>,
    /// Steps that are left out, each with the reason.
    pub waived: BTreeMap<StepName, String>,
    /// For one step, over all its attempts.
    pub step_cap: Cap,
    /// For one item.
    pub item_cap: Cap,
    /// For the run.
    pub run_cap: Cap,
    /// No item starts that is unlikely to end by then.
    pub until: Option<Timestamp>,
    /// How long steps take, until this run has measured them.
    pub timing: Timing,
    /// So many items set aside in a row pause the run.
    pub set_aside_streak: u32,
    roster: Arc<Roster>,
}

impl Rules {
    /// One lane and no caps. The roster is asked anew for each attempt.
    pub fn new(roster: impl Fn(&ItemId, &StepName) -> Crew + Send + Sync + 'static) -> Self {
        Self {
            lanes: 1,
            in_place: false,
            infers_order: false,
            overlaps: false,
            queues_landings: false,
            agent_lanes: BTreeMap::new(),
            retry_models: BTreeMap::new(),
            waived: BTreeMap::new(),
            step_cap: Cap::default(),
            item_cap: Cap::default(),
            run_cap: Cap::default(),
            until: None,
            timing: Timing::default(),
            set_aside_streak: 3,
            roster: Arc::new(roster),
        }
    }

    /// Who may do this step of this item.
    pub fn crew(&self, item: &ItemId, step: &StepName) -> Crew {
        (self.roster)(item, step)
    }
}
