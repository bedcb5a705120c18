//! What can happen in a run. Each event is one whole change, so any prefix of a journal is a run.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    AgentName, AttemptId, Fault, Inferred, ItemFinding, ItemId, Plan, Said, Step, StepName, Usage,
    Worker,
};

/// An event and when it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Record {
    /// By the wall clock.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub time: Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}

impl Record {
    /// Dates an event.
    pub fn new(time: Timestamp, event: Event) -> Self {
        Self { time, event }
    }
}

/// Something that happened. Later releases add variants; a variant's fields stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "a field means the same in every variant")]
pub enum Event {
    /// The plan was made or replaced. Items that stay keep their progress.
    Planned {
        #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
        items: Plan,
    },
    /// A process took charge for the first time.
    RunStarted,
    /// A process took charge again. Whatever paused the run gets a new chance.
    RunResumed,
    /// An item got its turn: in a numbered lane with its own tree, or else in the user's tree.
    ItemStarted { item: ItemId, lane: Option<usize> },
    /// Its baseline was taken and its steps were settled.
    ItemOpened {
        item: ItemId,
        #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
        steps: Vec<Step>,
        baseline: Value,
    },
    /// It could not be opened, and waits for another turn.
    OpeningFailed { item: ItemId, reason: String },
    /// It could not start on the work of the item `on`, and waits for a newer offer or the landing.
    OverlapFailed { item: ItemId, on: ItemId },
    /// Its baseline was corrected, as when people changed the tree during a pause.
    BaselineMoved { item: ItemId, baseline: Value },
    /// People moved it during a pause, so it goes on with other steps.
    StepsReplaced {
        item: ItemId,
        #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
        steps: Vec<Step>,
    },
    /// An attempt is about to be launched. `number` counts from 1 within the step.
    AttemptStarted {
        item: ItemId,
        step: StepName,
        attempt: AttemptId,
        number: u32,
        worker: Option<Worker>,
    },
    /// Its agent closed its reply with these lines. This changes nothing, and after a crash it may
    /// be told twice.
    AgentSaid { item: ItemId, step: StepName, attempt: AttemptId, said: Box<Said> },
    /// The item's files leave these for people, in place of what they left before. This changes
    /// nothing.
    FindingsLeft { item: ItemId, findings: Vec<ItemFinding> },
    /// An attempt ended and was judged.
    AttemptEnded {
        item: ItemId,
        step: StepName,
        attempt: AttemptId,
        outcome: Outcome,
        usage: Usage,
    },
    /// A failed step's repairs were put before it.
    RepairPlanned { item: ItemId, step: StepName },
    /// A step was waived, or may be left out and ran out of attempts.
    StepSkipped { item: ItemId, step: StepName, reason: String },
    /// An agent is not used until then, or without `until`, until the run is resumed.
    AgentHeld {
        agent: AgentName,
        #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
        until: Option<Timestamp>,
        reason: String,
    },
    /// The same for one of its models, or without `model`, for the one that it chooses itself.
    ModelHeld {
        agent: AgentName,
        model: Option<String>,
        #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
        until: Option<Timestamp>,
        reason: String,
    },
    /// An attempt was billed beyond a subscription. Unless that is allowed, it counts as `limit`.
    PaidUse { item: ItemId, worker: Worker, limit: Option<Fault> },
    /// An item cannot go on, and its work is about to be saved.
    SetAsideStarted { item: ItemId, step: StepName, reason: String },
    /// Its work is saved and out of the tree. A decision is pending.
    ItemSetAside { item: ItemId, reason: String, saved_ref: Option<String> },
    /// Its work could not be taken out safely, and stays in place.
    SetAsideFailed { item: ItemId, reason: String },
    /// An assumed dependency leaves a lane idle, so an agent is to be asked there for the real order.
    OrderAsked { lane: Option<usize> },
    /// That agent answered. Its lines for items that have begun change no dependency.
    OrderInferred { lines: Vec<Inferred> },
    /// An item's agent answered that it needs these earlier items, which its tree lacks.
    NeedsFound { item: ItemId, needs: Vec<ItemId> },
    /// An item must wait for another, and its work is about to be saved.
    ParkingStarted { item: ItemId, reason: String },
    /// Its work is saved and out of the tree. It goes on by itself once it can.
    ItemParked { item: ItemId, reason: String, saved_ref: Option<String> },
    /// A person answered.
    Decided { item: ItemId, answer: Answer, note: Option<String> },
    /// A person wants an item changed that has landed. Later items are told of it.
    ChangeAsked { item: ItemId, note: String },
    /// Every step of an item is proven or skipped.
    ItemDone { item: ItemId },
    /// Its own files say that it is not to be run.
    ItemSkipped { item: ItemId, reason: String },
    /// It was done, and people have since marked it as having work left.
    ItemReopened { item: ItemId },
    /// Nothing more will start.
    StopRequested { stop: Stop, reason: String },
    /// Every item is done or skipped, and the wrap-up is about to begin.
    WorkFinished,
    /// Nothing runs any more.
    RunEnded { ending: Ending, reason: String },
    /// Worth telling; it changes nothing.
    Noted { item: Option<ItemId>, message: String },
}

impl Event {
    /// The item concerned.
    pub fn item(&self) -> Option<&ItemId> {
        match self {
            Self::ItemStarted { item, .. }
            | Self::ItemOpened { item, .. }
            | Self::OpeningFailed { item, .. }
            | Self::BaselineMoved { item, .. }
            | Self::AttemptStarted { item, .. }
            | Self::AgentSaid { item, .. }
            | Self::FindingsLeft { item, .. }
            | Self::AttemptEnded { item, .. }
            | Self::PaidUse { item, .. }
            | Self::RepairPlanned { item, .. }
            | Self::StepSkipped { item, .. }
            | Self::SetAsideStarted { item, .. }
            | Self::ItemSetAside { item, .. }
            | Self::SetAsideFailed { item, .. }
            | Self::NeedsFound { item, .. }
            | Self::OverlapFailed { item, .. }
            | Self::ParkingStarted { item, .. }
            | Self::ItemParked { item, .. }
            | Self::StepsReplaced { item, .. }
            | Self::Decided { item, .. }
            | Self::ChangeAsked { item, .. }
            | Self::ItemSkipped { item, .. }
            | Self::ItemReopened { item }
            | Self::ItemDone { item } => Some(item),
            Self::Noted { item, .. } => item.as_ref(),
            _ => None,
        }
    }
}

/// How an attempt was judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "`reason` says what was found, for people and for the next attempt"
)]
pub enum Outcome {
    /// The step's work is there.
    Proven(Proof),
    /// It is not. This costs an attempt.
    Unproven { reason: String },
    /// It needs a person, and further attempts would be wasted.
    Blocked { reason: String },
    /// It needs another item first. This costs no attempt.
    Waiting { reason: String },
    /// The agent or its provider failed. This costs no attempt.
    Faulted { fault: Fault },
    /// It was cut off from outside. This costs no attempt.
    Interrupted { reason: String },
    /// The run cannot safely go on. It pauses, and this costs no attempt.
    Halted { reason: String },
}

/// What shows that a step was done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Proof {
    /// What was found, in a line.
    pub evidence: String,
    /// Steps that this result calls for. They run before the item's other steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
    pub next: Vec<Step>,
    /// For the morning report: tool calls that were denied, a rejected retrospective.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// The commits that the item landed as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commits: Option<String>,
    /// What the gate saw in those commits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<Box<GateRecord>>,
}

/// What the gate saw in work that it passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct GateRecord {
    /// The checks that passed on it. Without any, it is unchecked.
    pub checks: Vec<String>,
    /// Whether its tests fail on the code as it was before; `None` where that was not tried.
    pub tests_fail_without_it: Option<bool>,
    /// What a person should know: old tests that changed, work that was undone, files left out.
    pub noticed: Vec<String>,
    /// Those lines of `noticed` that name files which the commit lacks.
    pub left_out: Vec<String>,
    /// Those that name a check which failed, and then passed on the same code.
    pub flaky: Vec<String>,
    /// The checkpoint, if it has files that are nowhere else.
    pub kept_ref: Option<String>,
}

impl Proof {
    /// A proof that calls for nothing more.
    pub fn new(evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..Self::default() }
    }
}

/// A person's answer to a pending decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Answer {
    /// Bring the saved work back and try again.
    Retry,
    /// Leave the item undone, and release what it held.
    Skip,
    /// Bring the saved work back, and land it without the agents' steps that are left.
    Accept,
}

/// How to stop, from the mildest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Let running steps end first.
    Pause,
    /// End the agents now. Their work stays.
    PauseNow,
    /// Like [`Stop::PauseNow`], and the run is never resumed.
    Abort,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// No work is left.
    Complete,
    /// Work is left, and the run can be resumed.
    Paused,
    /// A person gave it up.
    Aborted,
}
