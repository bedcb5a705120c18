//! How long steps have taken, and what is assumed of them until then.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::StepName;

/// A project's steps slow down as it grows, so older runs count as no more samples than this.
const MOST_OLD_SAMPLES: u32 = 20;

/// What a schedule knows of the steps, beyond what its own run has measured.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// What the project's earlier runs measured.
    pub earlier: StepTimes,
    /// How long each step takes in other projects.
    pub usual: BTreeMap<StepName, SignedDuration>,
    /// The steps that only test or review code. With overlap, the next item starts meanwhile.
    pub follow_code: BTreeSet<StepName>,
}

/// The mean times of the items that were done, step by step. A step's time holds all its attempts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepTimes {
    pub(crate) steps: BTreeMap<StepName, Mean>,
    /// For each item, the steps that its plan did not name, such as checks, fixes and the commit.
    pub(crate) unplanned: Mean,
}

impl StepTimes {
    /// Whether no item has been measured.
    pub fn is_empty(&self) -> bool {
        self.unplanned.samples == 0
    }

    /// These times together with a later run's, for the runs after that.
    #[must_use]
    pub fn followed_by(mut self, later: &Self) -> Self {
        // A step that took no time was left out of that run, which says nothing about the next.
        for (step, mean) in later.steps.iter().filter(|(_, mean)| mean.millis > 0) {
            self.steps.entry(step.clone()).or_default().follow_with(*mean);
        }
        self.unplanned.follow_with(later.unplanned);
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mean {
    /// The sum of the samples.
    millis: u64,
    samples: u32,
}

impl Mean {
    pub fn add(&mut self, millis: u64, samples: u32) {
        self.millis = self.millis.saturating_add(millis);
        self.samples = self.samples.saturating_add(samples);
    }

    pub fn millis(&self) -> Option<u64> {
        self.millis.checked_div(self.samples.into())
    }

    fn follow_with(&mut self, later: Self) {
        let samples = self.samples.min(MOST_OLD_SAMPLES);
        let millis = self.millis().unwrap_or(0).saturating_mul(samples.into());
        *self = Self { millis, samples };
        self.add(later.millis, later.samples);
    }
}

/// A clock that was set back makes no time negative.
pub(crate) fn millis(time: SignedDuration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(0)
}
