//! How long one item will take: by this run's times, else earlier runs', else the usual ones.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{ItemState, Run};
use crate::timing::{Mean, millis};
use crate::{StepName, Timing};

/// The work that an item has left, in milliseconds or in steps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Length {
    /// Until its code is written and checked.
    pub code: u64,
    /// From then on. With overlap, other items may start meanwhile.
    pub rest: u64,
}

impl Length {
    pub fn whole(self) -> u64 {
        self.code.saturating_add(self.rest)
    }
}

pub(super) struct Pace<'a> {
    timing: &'a Timing,
    waived: &'a BTreeMap<StepName, String>,
    step_millis: BTreeMap<&'a StepName, u64>,
    unplanned_millis: Option<u64>,
}

impl<'a> Pace<'a> {
    pub fn new(run: &'a Run, timing: &'a Timing, waived: &'a BTreeMap<StepName, String>) -> Self {
        let all = timing.earlier.steps.iter().chain(&run.times.steps);
        let mut step_millis = BTreeMap::new();
        step_millis.extend(all.filter_map(|(step, mean)| Some((step, mean.millis()?))));
        // A step that was never measured keeps its usual proportion to those that were.
        let (mut here, mut usually) = (0.0, 0.0);
        for (step, &usual) in &timing.usual {
            if let Some(&measured) = step_millis.get(step).filter(|&&measured| measured > 0) {
                (here, usually) = (here + measured as f64, usually + millis(usual) as f64);
            }
        }
        let scale = if usually > 0.0 { here / usually } else { 1.0 };
        for (step, &usual) in &timing.usual {
            step_millis.entry(step).or_insert((millis(usual) as f64 * scale) as u64);
        }
        let unplanned = [&run.times.unplanned, &timing.earlier.unplanned];
        let unplanned_millis = unplanned.into_iter().find_map(Mean::millis);
        Self { timing, waived, step_millis, unplanned_millis }
    }

    /// Whether any item of this project has been measured.
    pub fn is_measured(&self) -> bool {
        self.unplanned_millis.is_some()
    }

    /// In milliseconds. An extra takes none, since it may well have nothing to do.
    pub fn time_left(&self, state: &ItemState, now: Timestamp) -> Length {
        if state.item.extra {
            return Length::default();
        }
        let mut spent = state.stopwatch.millis.clone();
        if let Some((attempt, current)) = state.running() {
            *spent.entry(current.step.name.clone()).or_default() +=
                millis(now.duration_since(attempt.since));
        }
        let mut length = self.sum(state, |step| {
            let mean = self.step_millis.get(step).copied().unwrap_or(0);
            let rounds_passed = state.stopwatch.passed.iter().filter(|it| *it == step).count();
            let spent = spent.remove(step).unwrap_or(0);
            mean.saturating_sub(spent.saturating_sub(mean.saturating_mul(rounds_passed as u64)))
        });
        spent.retain(|step, _| !expected(state).contains(step));
        let unplanned = self.unplanned_millis.unwrap_or(0).saturating_sub(spent.values().sum());
        let part = if state.has_offered { &mut length.rest } else { &mut length.code };
        *part = part.saturating_add(unplanned);
        length
    }

    pub fn steps_left(&self, state: &ItemState) -> Length {
        self.sum(state, |_| 1)
    }

    fn sum(&self, state: &ItemState, mut weigh: impl FnMut(&StepName) -> u64) -> Length {
        let steps = expected(state);
        // Where a review comes several times, code is still written before the last of them.
        let follows_code = |at: &usize| {
            self.timing.follow_code.contains(&steps[*at]) && !steps[at + 1..].contains(&steps[*at])
        };
        let rest_begins = (0..steps.len()).rev().take_while(follows_code).last();
        let (mut passed, mut length) = (state.stopwatch.passed.clone(), Length::default());
        for (at, step) in steps.iter().enumerate() {
            if let Some(place) = passed.iter().position(|it| it == step) {
                passed.swap_remove(place);
            } else if !self.waived.contains_key(step) {
                let is_rest = rest_begins.is_some_and(|first| at >= first);
                let part = if is_rest { &mut length.rest } else { &mut length.code };
                *part = part.saturating_add(weigh(step));
            }
        }
        length
    }
}

fn expected(state: &ItemState) -> &[StepName] {
    state.stopwatch.expected.as_deref().unwrap_or(&state.item.expected)
}
