//! Which agents and models may be used: one policy for outages, usage limits and lost logins.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use crate::{AgentName, Event, Fault, Worker};

/// Seconds to wait after each passing fault in a row. They add up to about three hours; after
/// that the agent counts as lost.
const BACK_OFF: [i64; 15] =
    [2, 5, 15, 30, 60, 120, 300, 600, 900, 1200, 1200, 1200, 1800, 1800, 1800];
/// Seconds between tries at a usage limit that names no reset.
const UNNAMED_RESET: i64 = 1500;
/// Seconds past a reset, for clocks that differ a little.
const RESET_MARGIN: i64 = 2;
/// A hold this short is waited out: a change of agent costs more than it gains.
const BRIEF: SignedDuration = SignedDuration::from_secs(10);

/// Why an agent, or one of its models, may not be used, and for how long.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hold {
    /// When it lifts. `None` means when the run is resumed.
    pub until: Option<Timestamp>,
    /// The agent's own words.
    pub reason: String,
    since: Timestamp,
}

impl Hold {
    fn is_in_force(&self, now: Timestamp) -> bool {
        // A clock that was set back would stretch the wait, so the agent is tried instead.
        self.until.is_none_or(|until| self.since <= now && now < until)
    }

    pub(super) fn is_brief(&self) -> bool {
        self.until.is_some_and(|until| until.duration_since(self.since) <= BRIEF)
    }
}

/// What a hold is on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Agent(AgentName),
    /// The model by the name that it was asked for, or the agent's own choice. A provider's names
    /// for its limits are not those of its models, and another name finds the limit at no cost.
    Model(AgentName, Option<String>),
}

impl Scope {
    pub(super) fn model_of(worker: &Worker) -> Self {
        Self::Model(worker.agent.clone(), worker.model.clone())
    }

    fn agent_of(worker: &Worker) -> Self {
        Self::Agent(worker.agent.clone())
    }

    fn hit_by(fault: &Fault, worker: &Worker) -> Self {
        match fault {
            Fault::ModelLimit { .. } => Self::model_of(worker),
            _ => Self::agent_of(worker),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Standing {
    hold: Option<Hold>,
    /// Reported, and not yet turned into a hold.
    fault: Option<Fault>,
    holds_in_a_row: usize,
    /// The provider would go on for money, which a person may allow before they resume.
    could_pay: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Agents(BTreeMap<Scope, Standing>);

impl Agents {
    pub(super) fn hold(&self, scope: &Scope, now: Timestamp) -> Option<&Hold> {
        self.0.get(scope)?.hold.as_ref().filter(|hold| hold.is_in_force(now))
    }

    /// What keeps this worker from working: a hold on its model, or on its agent.
    pub(super) fn hold_on(&self, worker: &Worker, now: Timestamp) -> Option<&Hold> {
        let scopes = [Scope::model_of(worker), Scope::agent_of(worker)];
        let holds = scopes.iter().filter_map(|scope| self.hold(scope, now));
        holds.max_by_key(|hold| hold.until.unwrap_or(Timestamp::MAX))
    }

    pub(super) fn holds(&self, now: Timestamp) -> impl Iterator<Item = (&AgentName, &Hold)> {
        self.0.keys().filter_map(move |scope| {
            let (Scope::Agent(agent) | Scope::Model(agent, _)) = scope;
            Some((agent, self.hold(scope, now)?))
        })
    }

    pub(super) fn answered(&mut self, worker: &Worker) {
        for scope in [Scope::agent_of(worker), Scope::model_of(worker)] {
            self.0.entry(scope).or_default().holds_in_a_row = 0;
        }
    }

    pub(super) fn faulted(&mut self, worker: &Worker, fault: &Fault, now: Timestamp) {
        let scope = Scope::hit_by(fault, worker);
        // Lanes that meet one outage together count once, and never shorten a longer hold.
        let is_news = match (self.hold(&scope, now), fault) {
            (_, Fault::ContextFull { .. }) | (Some(_), Fault::Passing { .. }) => false,
            (Some(hold), Fault::Timed { .. } | Fault::ModelLimit { .. }) => hold.is_brief(),
            _ => true,
        };
        if is_news {
            self.0.entry(scope).or_default().fault = Some(fault.clone());
        }
    }

    /// The worker went past `limit` at a price, which the policy does not allow.
    pub(super) fn began_to_pay(&mut self, worker: &Worker, limit: &Fault, now: Timestamp) {
        self.faulted(worker, limit, now);
        self.0.entry(Scope::hit_by(limit, worker)).or_default().could_pay = true;
    }

    pub(super) fn held(
        &mut self,
        scope: Scope,
        until: Option<Timestamp>,
        reason: &str,
        since: Timestamp,
    ) {
        let standing = self.0.entry(scope).or_default();
        standing.fault = None;
        standing.holds_in_a_row += 1;
        standing.hold = Some(Hold { until, reason: reason.to_owned(), since });
    }

    /// A hold that only time can lift survives a pause. For the others, a person has now come.
    pub(super) fn resumed(&mut self) {
        for standing in self.0.values_mut() {
            let could_pay = std::mem::take(&mut standing.could_pay);
            if standing.hold.take_if(|hold| hold.until.is_none() || could_pay).is_some() {
                standing.holds_in_a_row = 0;
            }
        }
    }

    pub(super) fn decide(&self, now: Timestamp) -> Option<Event> {
        self.0.iter().find_map(|(scope, standing)| {
            let fault = standing.fault.as_ref()?;
            let until = lifts_at(fault, standing.holds_in_a_row, now);
            let reason = fault.reason().to_owned();
            Some(match scope.clone() {
                Scope::Agent(agent) => Event::AgentHeld { agent, until, reason },
                Scope::Model(agent, model) => Event::ModelHeld { agent, model, until, reason },
            })
        })
    }
}

fn lifts_at(fault: &Fault, holds_in_a_row: usize, now: Timestamp) -> Option<Timestamp> {
    let after =
        |from: Timestamp, seconds| from.checked_add(SignedDuration::from_secs(seconds)).ok();
    let back_off = BACK_OFF.get(holds_in_a_row).copied();
    match fault {
        Fault::Timed { resets_at, .. } | Fault::ModelLimit { resets_at, .. } => match *resets_at {
            Some(reset) if reset > now => after(reset, RESET_MARGIN),
            Some(_) => after(now, back_off?),
            None => back_off.and(after(now, UNNAMED_RESET)),
        },
        Fault::Passing { .. } => after(now, back_off?),
        _ => None,
    }
}
