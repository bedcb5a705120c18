//! Which agents may be used: one policy for outages, usage limits and lost logins.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use crate::{AgentName, Event, Fault};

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

/// Why an agent may not be used, and for how long.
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

#[derive(Clone, Debug, Default, PartialEq)]
struct Standing {
    hold: Option<Hold>,
    /// Reported, and not yet turned into a hold.
    fault: Option<Fault>,
    holds_in_a_row: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Agents(BTreeMap<AgentName, Standing>);

impl Agents {
    pub(super) fn hold(&self, agent: &AgentName, now: Timestamp) -> Option<&Hold> {
        self.0.get(agent)?.hold.as_ref().filter(|hold| hold.is_in_force(now))
    }

    pub(super) fn holds(&self, now: Timestamp) -> impl Iterator<Item = (&AgentName, &Hold)> {
        self.0.keys().filter_map(move |agent| Some((agent, self.hold(agent, now)?)))
    }

    pub(super) fn answered(&mut self, agent: &AgentName) {
        self.0.entry(agent.clone()).or_default().holds_in_a_row = 0;
    }

    pub(super) fn faulted(&mut self, agent: &AgentName, fault: &Fault, now: Timestamp) {
        // Lanes that meet one outage together count once, and never shorten a longer hold.
        let is_news = match (self.hold(agent, now), fault) {
            (_, Fault::ContextFull { .. }) | (Some(_), Fault::Passing { .. }) => false,
            (Some(hold), Fault::Timed { .. } | Fault::ModelLimit { .. }) => hold.is_brief(),
            _ => true,
        };
        if is_news {
            self.0.entry(agent.clone()).or_default().fault = Some(fault.clone());
        }
    }

    pub(super) fn held(
        &mut self,
        agent: &AgentName,
        until: Option<Timestamp>,
        reason: &str,
        since: Timestamp,
    ) {
        let standing = self.0.entry(agent.clone()).or_default();
        standing.fault = None;
        standing.holds_in_a_row += 1;
        standing.hold = Some(Hold { until, reason: reason.to_owned(), since });
    }

    /// Timed holds survive a restart. The others waited for a person, who has now come.
    pub(super) fn resumed(&mut self) {
        for standing in self.0.values_mut() {
            if standing.hold.take_if(|hold| hold.until.is_none()).is_some() {
                standing.holds_in_a_row = 0;
            }
        }
    }

    pub(super) fn decide(&self, now: Timestamp) -> Option<Event> {
        self.0.iter().find_map(|(agent, standing)| {
            let fault = standing.fault.as_ref()?;
            let until = lifts_at(fault, standing.holds_in_a_row, now);
            Some(Event::AgentHeld {
                agent: agent.clone(),
                until,
                reason: fault.reason().to_owned(),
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
