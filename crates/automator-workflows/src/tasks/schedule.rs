//! What a task needs next. Nothing here does I/O.

use automator_core::{Actor, Step, Tries, WhenSpent};
use automator_text::shortened;
use automator_truth::tasks::{Limits, PromptStep, Review, ReviewKind, StatusFile, Verdict};
use serde::{Deserialize, Serialize};

use super::{REVIEW, WORK};
use crate::Result;
use crate::boxes::reworded_remark;

const MAX_QUOTED_BOXES: usize = 5;

/// What an agent is started for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Duty {
    Work { step: u32, rejection: Option<Review> },
    Review { step: u32, kind: ReviewKind },
}

/// What the task's folder cannot say. It is handed from each step to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The workers since the task was opened.
    pub workers: u32,
    /// The review cycles since then, one entry each.
    pub cycles: Vec<(u32, ReviewKind)>,
    /// The numbers of approvals whose work has to be done again.
    pub void: Vec<u32>,
}

impl Ledger {
    /// Code that was approved and then taken out does not pass its successor.
    pub fn opening(state: &State<'_>, mut void: Vec<u32>) -> Self {
        let approvals = state.reviews.iter().filter(|review| review.verdict == Verdict::Approve);
        let undone =
            approvals.filter(|it| it.kind != ReviewKind::Plan && !state.is_finished(it.step));
        void.extend(undone.map(|review| review.number));
        Self { void, ..Self::default() }
    }

    pub fn cycles_of(&self, step: u32, kind: ReviewKind) -> u32 {
        self.cycles.iter().filter(|cycle| **cycle == (step, kind)).map(|_| 1).sum()
    }
}

/// The detail of an agent's step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Turn {
    pub duty: Duty,
    pub ledger: Ledger,
}

impl Turn {
    pub fn of(step: &Step) -> Result<Self> {
        Ok(Self::deserialize(&step.detail)?)
    }

    /// Whether this is a review of code after which no step owes one.
    fn is_last_review(&self, state: &State<'_>) -> bool {
        let Duty::Review { step, kind } = self.duty else { return false };
        let mut later = state.steps.iter().skip_while(|it| it.number != step).skip(1);
        kind != ReviewKind::Plan && !later.any(|it| state.owes_any(it, &self.ledger))
    }

    /// A worker without progress and a review without a verdict are failed attempts, so the
    /// engine enforces both limits.
    pub fn into_step(self, limits: Limits, state: &State<'_>) -> Result<Step> {
        let (name, tries) = match self.duty {
            Duty::Work { .. } => match limits.iterations.saturating_sub(self.ledger.workers) {
                // A fallback doubles the attempts, which must still fit in the iterations.
                left if left / 2 >= limits.no_progress => {
                    (WORK, Tries::PerAgent(limits.no_progress))
                }
                left => (WORK, Tries::Total(left.min(limits.no_progress))),
            },
            Duty::Review { step, kind } => {
                let used = self.ledger.cycles_of(step, kind);
                (REVIEW, Tries::Total(limits.review_cycles.saturating_sub(used)))
            }
        };
        let mut step = Step::new(name, Actor::Agent, tries, WhenSpent::SetAside);
        step.follows_code =
            name == REVIEW && state.steps.iter().all(|it| state.is_finished(it.number));
        step.after_checks = self.is_last_review(state);
        step.detail = serde_json::to_value(self)?;
        Ok(step)
    }
}

/// The steps that the task was opened with, and what its folder says of them now.
pub(super) struct State<'a> {
    pub steps: &'a [PromptStep],
    pub status: StatusFile,
    pub reviews: Vec<Review>,
}

impl State<'_> {
    pub fn is_finished(&self, number: u32) -> bool {
        self.status.step(number).is_some_and(|step| step.is_finished())
    }

    /// The ticks in the task's steps. A step without boxes has one when it is finished.
    pub fn ticks(&self) -> usize {
        let steps = self.steps.iter().filter_map(|step| self.status.step(step.number));
        steps
            .map(|it| if it.total() == 0 { usize::from(it.is_finished()) } else { it.checked() })
            .sum()
    }

    pub fn latest(&self, step: u32, kind: ReviewKind) -> Option<Review> {
        self.reviews.iter().rfind(|review| (review.step, review.kind) == (step, kind)).copied()
    }

    /// A review that was held and did not pass is owed even where the level asks for none.
    pub fn owes(&self, step: &PromptStep, kind: ReviewKind, ledger: &Ledger) -> bool {
        match self.latest(step.number, kind) {
            Some(review) if ledger.void.contains(&review.number) => true,
            Some(review) => review.verdict != Verdict::Approve,
            None => step.reviews.contains(&kind),
        }
    }

    pub fn owes_any(&self, step: &PromptStep, ledger: &Ledger) -> bool {
        ReviewKind::ALL.iter().any(|kind| self.owes(step, *kind, ledger))
    }

    /// What comes next, or `None` when every step is finished and approved. `answered` is the
    /// number of the rejection that a worker has just dealt with.
    pub fn duty(&self, ledger: &Ledger, answered: Option<u32>) -> Option<Duty> {
        self.steps.iter().find_map(|step| self.duty_in(step, ledger, answered))
    }

    fn duty_in(&self, of: &PromptStep, ledger: &Ledger, answered: Option<u32>) -> Option<Duty> {
        let step = of.number;
        let owed = ReviewKind::ALL.iter().copied().find(|kind| self.owes(of, *kind, ledger));
        let latest = owed.and_then(|kind| self.latest(step, kind));
        let rejection =
            latest.filter(|it| matches!(it.verdict, Verdict::Revise | Verdict::Rethink));
        let is_answered = rejection.is_none_or(|review| Some(review.number) == answered);
        match owed {
            Some(kind) if is_answered && (kind == ReviewKind::Plan || self.is_finished(step)) => {
                Some(Duty::Review { step, kind })
            }
            None if self.is_finished(step) => None,
            _ => Some(Duty::Work { step, rejection }),
        }
    }

    /// The evidence that a step is unfinished.
    pub fn what_is_open(&self, number: u32) -> String {
        let open = self.status.step(number).into_iter().flat_map(|step| step.open_boxes());
        let open =
            open.take(MAX_QUOTED_BOXES).map(|label| format!("\"{}\"", shortened(label, 120)));
        match open.collect::<Vec<_>>().join(", ") {
            boxes if boxes.is_empty() => format!("step {number} is not finished"),
            boxes => format!("step {number} has open boxes: {boxes}"),
        }
    }

    /// The boxes that a step's `Complete` passed over, and those that were reworded, for the report.
    pub fn left_open(&self) -> Vec<String> {
        let steps = self.steps.iter().filter_map(|step| self.status.step(step.number));
        let short = steps.filter(|step| step.checked() < step.total());
        short
            .map(|step| format!("marked complete, but {}", self.what_is_open(step.number)))
            .chain(self.status.reworded().iter().map(|label| reworded_remark(label)))
            .collect()
    }
}
