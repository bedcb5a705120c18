//! Times an item's steps, for the forecasts of later ones.

use std::collections::BTreeMap;

use crate::{StepName, StepTimes};

/// Where an item's time has gone since it started.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stopwatch {
    /// What was expected as it started. A resume may plan only the rest.
    pub expected: Option<Vec<StepName>>,
    pub millis: BTreeMap<StepName, u64>,
    /// The steps that were proven or skipped.
    pub passed: Vec<StepName>,
    has_had_an_agent: bool,
}

impl Stopwatch {
    pub fn start(&mut self, expected: &[StepName]) {
        self.expected.get_or_insert_with(|| expected.to_vec());
    }

    pub fn add(&mut self, step: &StepName, millis: u64, is_an_agents: bool) {
        *self.millis.entry(step.clone()).or_default() += millis;
        self.has_had_an_agent |= is_an_agents;
    }

    pub fn pass(&mut self, step: StepName) {
        self.passed.push(step);
    }

    /// An item that needed only its commit says nothing about the others.
    pub fn add_to(mut self, times: &mut StepTimes) {
        if !self.has_had_an_agent {
            return;
        }
        for step in self.expected.unwrap_or_default() {
            let millis = self.millis.remove(&step).unwrap_or(0);
            times.steps.entry(step).or_default().add(millis, 1);
        }
        times.unplanned.add(self.millis.values().sum(), 1);
    }
}
