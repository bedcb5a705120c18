//! When a planned run will end, and what would end it sooner.

use std::collections::BTreeSet;

use automator_core::{Event, Record, Run, Schedule};
use jiff::Timestamp;
use serde::Serialize;

use crate::plan::context::Context;
use crate::plan::order::may_infer;
use crate::record::step_times::{earlier_times, timing_of};

/// The numbers of lanes that are worth suggesting.
const LANES: [usize; 4] = [2, 4, 6, 8];
/// So many lanes are suggested for an order that is still to be inferred.
const LANES_FOR_AN_UNKNOWN_ORDER: usize = 6;

/// How long a run is with some number of lanes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gain {
    /// The number of lanes.
    pub lanes: usize,
    /// The agents' steps that follow one another.
    pub steps: usize,
    /// How many times as fast as one lane that is, at best.
    pub speedup: f64,
}

/// How long a planned run will take, without retrospectives and waits for limits.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Outlook {
    /// Whether the times come from this project's earlier runs, and not from the usual ones.
    pub measured: bool,
    /// With the settings that were asked for.
    pub as_asked: Estimate,
    /// With settings that would end it sooner, the fewest lanes first.
    pub sooner: Vec<Estimate>,
}

/// How long a run takes with some settings.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Estimate {
    /// The number of lanes.
    pub lanes: usize,
    /// Whether items overlap.
    pub overlap: bool,
    /// From the start to the last item's commit.
    pub seconds: i64,
    /// Whether an order that the run infers may shorten that.
    pub may_be_less: bool,
}

impl Estimate {
    /// Whether it saves a tenth or more, and so is worth mentioning.
    fn beats(&self, other: &Self) -> bool {
        self.seconds < other.seconds && self.seconds <= other.seconds - other.seconds / 10
    }
}

pub(crate) fn look_ahead(context: &Context) -> (Outlook, Vec<Gain>) {
    let (mut run, now) = (Run::default(), Timestamp::now());
    run.apply(&Record::new(now, Event::Planned { items: context.plan.clone() }));
    let timing = timing_of(&context.spec, earlier_times(&context.project, &context.work.kind));
    let schedule = Schedule::new(&run, now, &timing, &context.waived());
    (outlook(context, &schedule), gains(context, &schedule))
}

fn outlook(context: &Context, schedule: &Schedule<'_>) -> Outlook {
    let (infers, wants_overlap) = (may_infer(context), context.policy.workflow.overlap);
    let estimate = |lanes, overlap: bool| Estimate {
        lanes,
        overlap: overlap && lanes > 1,
        seconds: schedule.time(lanes, overlap).as_secs(),
        may_be_less: infers && lanes > 1,
    };
    let as_asked = estimate(context.lanes(), wants_overlap);
    let most = most_lanes(context);
    let more = LANES.into_iter().map(|lanes| lanes.min(most));
    let counts: BTreeSet<usize> = more.chain([as_asked.lanes]).collect();
    let (mut best, mut sooner) = (as_asked, Vec::new());
    for &lanes in counts.range(as_asked.lanes..) {
        let (plain, overlapping) = (estimate(lanes, wants_overlap), estimate(lanes, true));
        let next = if overlapping.beats(&plain) { overlapping } else { plain };
        if next.beats(&best) {
            best = next;
            sooner.push(next);
        }
    }
    let lanes = LANES_FOR_AN_UNKNOWN_ORDER;
    let items = context.plan.items().iter().filter(|item| !item.extra).count();
    if infers && best.lanes < lanes && lanes <= most.min(items) {
        sooner.push(estimate(lanes, best.overlap || wants_overlap));
    }
    Outlook { measured: schedule.is_measured(), as_asked, sooner }
}

/// How many lanes the run could have, and keep busy within the policy's cap on each agent.
fn most_lanes(context: &Context) -> usize {
    let has_commit = context.repo.as_ref().is_some_and(|repo| matches!(repo.head(), Ok(Some(_))));
    if context.is_in_place() || !has_commit {
        return 1;
    }
    let (caps, agents) = (&context.policy.agents.max_parallel, context.working_agents());
    let each = agents.iter().map(|agent| caps.get(agent.as_str()).map(|&cap| cap as usize));
    each.sum::<Option<usize>>().unwrap_or(usize::MAX)
}

/// For one lane, for the chosen number, and for each doubling that still gains something.
fn gains(context: &Context, schedule: &Schedule<'_>) -> Vec<Gain> {
    let steps_with = |lanes| schedule.steps_in_a_row(lanes, context.policy.workflow.overlap);
    let (alone, least) = (steps_with(1), steps_with(64));
    let doublings = (1..=6).map(|power| 1 << power).take_while(|n| steps_with(n / 2) > least);
    let counts: BTreeSet<usize> = doublings.chain([1, context.lanes()]).collect();
    let gain = |lanes| {
        let steps = steps_with(lanes);
        Gain { lanes, steps, speedup: alone.max(1) as f64 / steps.max(1) as f64 }
    };
    counts.into_iter().map(gain).collect()
}
