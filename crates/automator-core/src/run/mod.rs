//! The state of a run, and what can be asked of it.

mod agents;
mod apply;
mod decide;
mod forecast;
mod heard;
mod item;
mod order;
mod overlap;
mod pace;
mod schedule;
mod spare_lanes;
mod stopwatch;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use self::agents::Agents;
pub use self::agents::Hold;
pub use self::forecast::Schedule;
pub use self::heard::{Answered, Heard};
pub use self::item::{Attempt, ItemState, Phase, Retry, StepState};
use self::order::Order;
use crate::{
    AgentName, AttemptId, Cap, Ending, Inferred, ItemId, Plan, Rules, StepTimes, Stop, Usage,
};

/// One run, as the sum of its events.
///
/// Its owner repeats four things. It records and [applies](Run::apply) whatever happened outside.
/// It calls [`Run::decide`], recording and applying each event, until there is none. It starts the
/// [outstanding](Run::outstanding) jobs that are not yet under way. It then sleeps until a job
/// reports, a person speaks, or [`Run::wake_at`]. A resume applies the recorded events and does
/// the same, so every job must be safe to start again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    status: Status,
    order: Order,
    /// What `order` makes of the pinned plan.
    plan: Plan,
    items: BTreeMap<ItemId, ItemState>,
    /// The items that have a lane, so that a decision need not look at all the others.
    open: BTreeSet<ItemId>,
    agents: Agents,
    stop: Option<(Stop, String)>,
    /// A step that was proven has asked for the last pause.
    is_at_checkpoint: bool,
    last_attempt: AttemptId,
    answers: Vec<Answered>,
    set_aside_in_a_row: u32,
    spent: Usage,
    times: StepTimes,
}

/// Where a run stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No process has taken charge yet.
    #[default]
    Ready,
    /// Work goes on, or did when its owner died.
    Running,
    /// Only the wrap-up is left.
    WrappingUp,
    /// It ended, for this reason.
    Ended(Ending, String),
}

/// Something that was promised and is not yet confirmed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Job {
    /// Take the item's baseline. Answer with `ItemOpened` or `OpeningFailed`.
    Open(ItemId),
    /// Launch or adopt the attempt, and judge it. Answer with `AttemptEnded`.
    Attempt(ItemId, AttemptId),
    /// Save the item's work. Answer with `ItemSetAside`, `ItemParked` or `SetAsideFailed`.
    SetAside(ItemId),
    /// Write the run's summary. Answer with `RunEnded`.
    WrapUp,
}

impl Run {
    /// Where the run stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The plan in force.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The plan as it was recorded, before anything was inferred or answered.
    pub fn pinned_plan(&self) -> &Plan {
        &self.order.pinned
    }

    /// Each item that the inferred order has freed from one that it was assumed to need: the
    /// agent's line, and those that it need not wait for.
    pub fn releases(&self) -> impl Iterator<Item = (&Inferred, Vec<&ItemId>)> {
        let items = self.order.pinned.items().iter().zip(self.plan.items());
        items.filter_map(|(pinned, in_force)| {
            let freed: Vec<_> =
                pinned.assumed.iter().filter(|id| !in_force.after.contains(id)).collect();
            Some((self.order.line_for(pinned).filter(|_| !freed.is_empty())?, freed))
        })
    }

    /// One item.
    pub fn item(&self, id: &ItemId) -> Option<&ItemState> {
        self.items.get(id)
    }

    /// Whether the plan in force holds this item.
    pub fn is_planned(&self, id: &ItemId) -> bool {
        self.items.get(id).is_some_and(|state| !state.dropped)
    }

    /// The plan's items, in order.
    pub fn items(&self) -> impl Iterator<Item = &ItemState> {
        self.plan.items().iter().filter_map(|item| self.items.get(&item.id))
    }

    /// The items that have a lane.
    pub fn open_items(&self) -> impl Iterator<Item = &ItemState> {
        self.at_work().filter(|state| !state.is_inference())
    }

    /// All that has a lane: the open items, and the question about their order while it is asked.
    pub fn at_work(&self) -> impl Iterator<Item = &ItemState> {
        self.open.iter().filter_map(|id| self.items.get(id))
    }

    /// The items that are neither done nor skipped, extras aside.
    pub fn items_left(&self) -> impl Iterator<Item = &ItemState> {
        self.items().filter(|state| !state.item.extra && !state.is_settled())
    }

    /// The items that this one still waits for.
    pub fn unmet_needs<'a>(&'a self, state: &'a ItemState) -> impl Iterator<Item = &'a ItemId> {
        let is_unmet = |need: &ItemState| !need.dropped && !need.is_settled();
        state.item.after.iter().filter(move |id| self.items.get(id).is_some_and(is_unmet))
    }

    /// The stop that was asked for and is not yet complete.
    pub fn stopping(&self) -> Option<Stop> {
        self.stop.as_ref().map(|(stop, _)| *stop)
    }

    /// Whether the run paused, or is pausing, only because a proven step asks for a person's look.
    pub fn is_at_checkpoint(&self) -> bool {
        self.is_at_checkpoint
    }

    /// What all attempts have consumed.
    pub fn spent(&self) -> Usage {
        self.spent
    }

    /// The agents that may not be used at `now`, or not with every model.
    pub fn holds(&self, now: Timestamp) -> impl Iterator<Item = (&AgentName, &Hold)> {
        self.agents.holds(now)
    }

    /// The most that the item's current attempt may spend.
    pub fn allowance(&self, state: &ItemState, rules: &Rules) -> Cap {
        let step = state.current().map(|step| step.spent).unwrap_or_default();
        let item = rules.item_cap.less(&state.spent_this_turn);
        rules.step_cap.less(&step).tightest(item).tightest(rules.run_cap.less(&self.spent))
    }

    /// The jobs that were promised and are not yet confirmed.
    pub fn outstanding(&self) -> Vec<Job> {
        let job = |state: &ItemState| match &state.phase {
            Phase::Opening => Some(Job::Open(state.item.id.clone())),
            Phase::Running(attempt) => Some(Job::Attempt(state.item.id.clone(), attempt.id)),
            Phase::SettingAside { .. } | Phase::Parking { .. } => {
                Some(Job::SetAside(state.item.id.clone()))
            }
            _ => None,
        };
        let wrap_up = (self.status == Status::WrappingUp).then_some(Job::WrapUp);
        self.at_work().filter_map(job).chain(wrap_up).collect()
    }

    /// When a hold next lifts.
    pub fn wake_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.holds(now).filter_map(|(_, hold)| hold.until).min()
    }

    /// How long the steps of the items done so far have taken.
    pub fn step_times(&self) -> &StepTimes {
        &self.times
    }

    /// The mean cost of the items done so far, if their agents reported one.
    pub fn cost_per_item(&self) -> Option<f64> {
        let worked = |state: &&ItemState| !state.item.extra && !state.worked.is_zero();
        let (mut count, mut spent) = (0, Usage::default());
        for state in self.items().filter(|state| state.phase == Phase::Done).filter(worked) {
            count += 1;
            spent += state.spent;
        }
        spent.cost_usd.map(|cost| cost / f64::from(count))
    }
}
