//! The attempts of a run, each joined from the events of its start and its end.

use std::collections::HashMap;

use automator_core::{AttemptId, Event, ORDER, Outcome, Record, Run, Usage};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::record::files::RunFiles;

/// One try at one step, by an agent, by the checks or by git.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Attempt {
    /// Its number in the run.
    pub id: AttemptId,
    /// The item.
    pub item: String,
    /// The step.
    pub step: String,
    /// The agent, unless it is a check or a commit.
    pub agent: Option<String>,
    /// The model, unless it was the agent's own choice.
    pub model: Option<String>,
    /// The lane, if the item had a worktree.
    pub lane: Option<usize>,
    /// The items that had not landed, and whose work it was built on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stands_on: Vec<String>,
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub started_at: Timestamp,
    /// When it was judged.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub ended_at: Option<Timestamp>,
    /// What came of it.
    pub verdict: Verdict,
    /// The proof, or what was wrong.
    pub evidence: String,
    /// What the agent reported.
    pub usage: Usage,
}

/// What came of an [`Attempt`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It has not been judged yet.
    #[default]
    Open,
    /// The step is done.
    Proven,
    /// The step is not done.
    Unproven,
    /// The agent needs a person.
    Blocked,
    /// It needs another item first.
    Waiting,
    /// The provider or the environment failed.
    Faulted,
    /// It was stopped.
    Interrupted,
    /// It paused the run.
    Halted,
}

impl Verdict {
    /// In a word or two, for people.
    pub fn words(self) -> &'static str {
        match self {
            Self::Open => "under way",
            Self::Proven => "proven",
            Self::Unproven => "not proven",
            Self::Blocked => "needs a person",
            Self::Waiting => "had to wait",
            Self::Faulted => "fault",
            Self::Interrupted => "cut off",
            Self::Halted => "halted",
        }
    }

    fn of(outcome: &Outcome) -> (Self, &str) {
        match outcome {
            Outcome::Proven(proof) => (Self::Proven, &proof.evidence),
            Outcome::Unproven { reason } => (Self::Unproven, reason),
            Outcome::Blocked { reason } => (Self::Blocked, reason),
            Outcome::Waiting { reason } => (Self::Waiting, reason),
            Outcome::Faulted { fault } => (Self::Faulted, fault.reason()),
            Outcome::Interrupted { reason } => (Self::Interrupted, reason),
            Outcome::Halted { reason } => (Self::Halted, reason),
            _ => (Self::Halted, ""),
        }
    }
}

impl Attempt {
    /// How long it ran, once it has been judged.
    pub fn seconds(&self) -> Option<f64> {
        Some(self.ended_at?.duration_since(self.started_at).as_secs_f64().max(0.0))
    }
}

pub(crate) fn read_attempts(stored: &RunFiles) -> Result<Vec<Attempt>> {
    Ok(attempts_in(&stored.history()?))
}

pub(crate) fn attempts_in(history: &[Record]) -> Vec<Attempt> {
    let (mut attempts, mut lanes) = (Vec::<Attempt>::new(), HashMap::new());
    let mut run = Run::default();
    for record in history {
        run.apply(record);
        match &record.event {
            Event::ItemStarted { item, lane } => _ = lanes.insert(item.as_str(), *lane),
            Event::OrderAsked { lane } => _ = lanes.insert(ORDER, *lane),
            Event::AttemptStarted { item, step, attempt, worker, .. } => attempts.push(Attempt {
                id: *attempt,
                item: item.to_string(),
                step: step.to_string(),
                agent: worker.as_ref().map(|worker| worker.agent.to_string()),
                model: worker.as_ref().and_then(|worker| worker.model.clone()),
                lane: lanes.get(item.as_str()).copied().flatten(),
                stands_on: run
                    .item(item)
                    .iter()
                    .flat_map(|it| &it.stands_on)
                    .map(ToString::to_string)
                    .collect(),
                started_at: record.time,
                ..Attempt::default()
            }),
            Event::AttemptEnded { attempt, outcome, usage, .. } => {
                if let Some(ended) = attempts.iter_mut().rfind(|open| open.id == *attempt) {
                    let (verdict, evidence) = Verdict::of(outcome);
                    (ended.verdict, ended.evidence) = (verdict, evidence.to_owned());
                    (ended.ended_at, ended.usage) = (Some(record.time), *usage);
                }
            }
            _ => {}
        }
    }
    attempts
}
