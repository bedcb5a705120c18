//! One item's progress through its steps.

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Heard;
use super::stopwatch::Stopwatch;
use crate::{
    Actor, AttemptId, Fault, Item, ItemId, ORDER, Outcome, Step, Usage, WhenSpent, Worker,
};

/// A step may start afresh this often for free. More is taken as the item's own fault, so that a
/// story that always fills the context cannot spend for ever.
const FREE_RESTARTS: u32 = 3;

/// An item and its progress.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemState {
    /// As planned, with the dependencies that are in force.
    pub item: Item,
    /// Where it stands.
    pub phase: Phase,
    /// Its lane, if it has a tree of its own.
    pub lane: Option<usize>,
    /// What things were like when it opened. The engine only hands it back.
    pub baseline: Value,
    /// Set once a person has asked for another try, or it has had to wait for another item.
    pub retry: Option<Retry>,
    /// What has been said about it.
    pub heard: Heard,
    /// How often it has been opened.
    pub turns: u32,
    /// How many attempts it has had, at all its steps.
    pub attempts: u32,
    /// What its attempts consumed.
    pub spent: Usage,
    /// How long its attempts ran.
    pub worked: SignedDuration,
    /// The earlier items that its tree lacks, and that it could wait for.
    pub missing: Vec<ItemId>,
    /// The items that have not landed and whose work its own is built on, the lowest first.
    pub stands_on: Vec<ItemId>,
    /// While it opens: the items that its saved work was built on, and that will never land.
    pub lost_footing: Vec<ItemId>,
    /// Other items may start on its work.
    pub(super) has_offered: bool,
    /// What it waited for before this turn.
    pub(super) built_on: Vec<ItemId>,
    pub(super) steps: VecDeque<StepState>,
    pub(super) spent_this_turn: Usage,
    pub(super) stopwatch: Stopwatch,
    /// The plan no longer holds it.
    pub(super) dropped: bool,
}

/// Where an item stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Phase {
    /// It waits for its turn.
    Waiting,
    /// Its baseline is being taken.
    Opening,
    /// It is open, and between two attempts.
    Ready,
    /// An attempt is under way.
    Running(Attempt),
    /// Its work is being saved.
    SettingAside {
        /// Why it cannot go on.
        reason: String,
    },
    /// Its work is being saved, so that it can wait for another item.
    Parking {
        /// Why it must wait.
        reason: String,
    },
    /// It waits for a person's decision.
    Aside {
        /// Why it could not go on.
        reason: String,
        /// Where its work is, if there was any.
        saved_ref: Option<String>,
    },
    /// It is proven.
    Done,
    /// A person chose to leave it undone.
    Skipped,
}

/// An attempt that is under way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    /// Unique in the run.
    pub id: AttemptId,
    /// From 1 within the step. An attempt that cost nothing is not counted.
    pub number: u32,
    /// Who does it, if an agent does.
    pub worker: Option<Worker>,
    /// When it began.
    pub since: Timestamp,
}

/// What an item brings along when it gets another try.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retry {
    /// Why it was set aside.
    pub reason: String,
    /// Where its work is.
    pub saved_ref: Option<String>,
    /// What the person said.
    pub note: Option<String>,
}

/// A step that is still to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepState {
    /// As planned.
    pub step: Step,
    /// The attempts that it has used.
    pub failures: u32,
    /// What was wrong last time.
    pub feedback: Option<String>,
    pub(super) spent: Usage,
    pub(super) blocked: bool,
    pub(super) needs_repair: bool,
    restarts: u32,
}

impl From<Step> for StepState {
    fn from(step: Step) -> Self {
        Self {
            feedback: step.feedback.clone(),
            step,
            failures: 0,
            spent: Usage::default(),
            blocked: false,
            needs_repair: false,
            restarts: 0,
        }
    }
}

impl StepState {
    fn fail(&mut self, reason: &str) {
        self.failures += 1;
        self.needs_repair = !self.step.repairs.is_empty();
        self.feedback = Some(reason.to_owned());
    }

    fn restart(&mut self, reason: &str) {
        self.restarts += 1;
        if self.restarts > FREE_RESTARTS {
            self.fail(reason);
        } else {
            // What was wrong before is still wrong, and says more.
            self.feedback.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// Gives the step its attempts again.
    fn renew(&mut self) {
        *self = Self { feedback: self.feedback.take(), ..Self::from(self.step.clone()) };
    }
}

impl ItemState {
    pub(super) fn new(item: Item) -> Self {
        Self {
            item,
            phase: Phase::Waiting,
            lane: None,
            baseline: Value::Null,
            retry: None,
            heard: Heard::default(),
            turns: 0,
            attempts: 0,
            spent: Usage::default(),
            worked: SignedDuration::ZERO,
            missing: Vec::new(),
            stands_on: Vec::new(),
            lost_footing: Vec::new(),
            has_offered: false,
            built_on: Vec::new(),
            steps: VecDeque::new(),
            spent_this_turn: Usage::default(),
            stopwatch: Stopwatch::default(),
            dropped: false,
        }
    }

    /// The step that runs or is next.
    pub fn current(&self) -> Option<&StepState> {
        self.steps.front()
    }

    /// The attempt that is under way, with its step.
    pub fn running(&self) -> Option<(&Attempt, &StepState)> {
        let Phase::Running(attempt) = &self.phase else { return None };
        Some((attempt, self.current()?))
    }

    /// The steps that are still to do, the current one first.
    pub fn remaining(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().map(|state| &state.step)
    }

    /// Whether this stands for the question about the run's order, and is no item of the plan.
    pub fn is_inference(&self) -> bool {
        self.item.id == ORDER
    }

    pub(super) fn keeps_failing_to_land(&self) -> bool {
        self.steps.iter().any(|state| state.step.actor == Actor::Git && state.failures >= 2)
    }

    /// Whether it is done or skipped.
    pub fn is_settled(&self) -> bool {
        matches!(self.phase, Phase::Done | Phase::Skipped)
    }

    /// Takes in a verdict on the current step, and returns a reason to pause if it gives one.
    pub(super) fn judged(&mut self, outcome: &Outcome, usage: Usage) -> Option<String> {
        self.spent += usage;
        self.spent_this_turn += usage;
        let current = self.steps.front_mut()?;
        current.spent += usage;
        match outcome {
            Outcome::Proven(proof) => {
                let finished = self.steps.pop_front()?;
                self.has_offered |= finished.step.offers;
                self.stopwatch.pass(finished.step.name);
                self.put_first(proof.next.iter().cloned().map(StepState::from));
                return finished.step.checkpoint;
            }
            Outcome::Unproven { reason } => current.fail(reason),
            Outcome::Blocked { reason } => {
                current.fail(reason);
                current.blocked = true;
            }
            Outcome::Interrupted { reason }
            | Outcome::Waiting { reason }
            | Outcome::Faulted { fault: Fault::ContextFull { reason } } => current.restart(reason),
            Outcome::Faulted { .. } => {}
            Outcome::Halted { reason } => return Some(reason.clone()),
        }
        None
    }

    pub(super) fn plan_repair(&mut self) {
        let Some(failed) = self.steps.front_mut() else { return };
        failed.needs_repair = false;
        let mut repairs: Vec<StepState> =
            failed.step.repairs.iter().cloned().map(StepState::from).collect();
        if let Some(first) = repairs.first_mut() {
            // The rounds of a repair are its attempts: they are numbered, and agents take turns.
            first.failures = failed.failures.saturating_sub(1);
            first.feedback.clone_from(&failed.feedback);
        }
        self.put_first(repairs.into_iter());
    }

    /// A resume is a person's say-so: a step that paused the run may try again.
    pub(super) fn resumed(&mut self) {
        let between_attempts = self.phase == Phase::Ready;
        let Some(current) = self.steps.front_mut() else { return };
        current.restarts = 0;
        if between_attempts && current.step.when_spent == WhenSpent::Pause && !current.blocked {
            current.renew();
        }
    }

    fn put_first(&mut self, steps: impl DoubleEndedIterator<Item = StepState>) {
        steps.rev().for_each(|step| self.steps.push_front(step));
    }
}
