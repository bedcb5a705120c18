//! An item that waits for one model keeps its lane, maybe for days. So that it holds up nobody
//! who needs only other models, the run opens a spare lane, and still does no more at once.

use jiff::Timestamp;

use super::agents::Scope;
use super::{ItemState, Phase, Run};
use crate::{Actor, Rules, StepName};

/// Each lane is a copy of the project with its packages, so there are only a few more.
const MOST_SPARE_LANES: usize = 3;

impl Run {
    /// How many lanes the run may have beyond its rules.
    pub(super) fn spare_lanes(&self, now: Timestamp, rules: &Rules) -> usize {
        let waits = |state: &&ItemState| {
            let step = state.current().map(|current| &current.step);
            state.phase == Phase::Ready
                && state.lane.is_some()
                && step.is_some_and(|step| {
                    step.actor == Actor::Agent && self.lacks_model(state, &step.name, now, rules)
                })
        };
        self.at_work().filter(waits).count().min(MOST_SPARE_LANES)
    }

    /// Whether the item would only take up a lane, and wait there for a model.
    pub(super) fn would_wait(&self, state: &ItemState, now: Timestamp, rules: &Rules) -> bool {
        state.item.expected.first().is_some_and(|step| self.lacks_model(state, step, now, rules))
    }

    /// Whether a spare lane is open, and as many items are at work as the rules allow.
    pub(super) fn is_crowded(&self, rules: &Rules) -> bool {
        let lanes = rules.lanes.max(1);
        self.at_work().any(|state| state.lane > Some(lanes))
            && self.at_work().filter(|state| state.phase != Phase::Ready).count() >= lanes
    }

    fn lacks_model(
        &self,
        state: &ItemState,
        step: &StepName,
        now: Timestamp,
        rules: &Rules,
    ) -> bool {
        let crew = rules.crew(&state.item.id, step);
        self.agents.hold(&Scope::model_of(&crew.primary), now).is_some_and(|hold| !hold.is_brief())
            && crew.fallback.is_none_or(|fallback| self.agents.hold_on(&fallback, now).is_some())
    }
}
