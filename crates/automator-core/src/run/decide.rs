//! What happens next. A decision rests on the state alone, so a crash can never lose half of one.

use jiff::Timestamp;

use super::{ItemState, Phase, Run, Status, StepState};
use crate::{Actor, AgentName, Crew, Ending, Event, Rules, Step, Stop, Tries, WhenSpent, Worker};

const PENDING: &str = "a decision is pending on";

/// What an open item can do now.
pub(super) enum Move {
    Make(Event),
    /// Time or another lane will free it.
    Wait,
    /// It goes on once another open item has landed, and is held by whatever holds that one.
    Follow,
    /// Only a person can free it.
    Stuck(String),
}

impl Run {
    /// The next event, or `None` if there is nothing to do but wait.
    pub fn decide(&self, now: Timestamp, rules: &Rules) -> Option<Event> {
        if self.status != Status::Running {
            return None;
        }
        if let Some(event) = self.agents.decide(now).or_else(|| self.finished_item()) {
            return Some(event);
        }
        let is_idle = self.at_work().all(|state| state.phase == Phase::Ready);
        if let Some((stop, reason)) = &self.stop {
            let ending = if *stop == Stop::Abort { Ending::Aborted } else { Ending::Paused };
            return is_idle.then(|| Event::RunEnded { ending, reason: reason.clone() });
        }
        let (mut waits, mut stuck) = (false, None);
        let ready = self.at_work().filter(|state| state.phase == Phase::Ready);
        let moves = ready.map(|state| self.next_move(state, now, rules));
        for next in moves.chain(std::iter::once_with(|| self.next_item(now, rules)).flatten()) {
            match next {
                Move::Make(event) => return Some(event),
                Move::Wait => waits = true,
                Move::Follow => {}
                Move::Stuck(reason) => stuck = stuck.or(Some(reason)),
            }
        }
        (is_idle && !waits).then(|| self.conclusion(stuck))
    }

    fn finished_item(&self) -> Option<Event> {
        self.at_work()
            .find(|state| state.phase == Phase::Ready && state.steps.is_empty())
            .map(|state| Event::ItemDone { item: state.item.id.clone() })
    }

    /// Nothing runs and nothing will: say why.
    fn conclusion(&self, stuck: Option<String>) -> Event {
        match stuck.or_else(|| self.pending_decisions()) {
            Some(reason) => Event::RunEnded { ending: Ending::Paused, reason },
            None => Event::WorkFinished,
        }
    }

    fn pending_decisions(&self) -> Option<String> {
        let aside = self.items().filter(|state| matches!(state.phase, Phase::Aside { .. }));
        let pending: Vec<&str> = aside.map(|state| state.item.id.as_str()).collect();
        (!pending.is_empty()).then(|| format!("{PENDING} {}", pending.join(", ")))
    }

    /// Why the run has ended, if it has. The decisions that have been made since are left out.
    pub fn why_it_stands_still(&self) -> Option<String> {
        let Status::Ended(_, reason) = &self.status else { return None };
        if !reason.starts_with(PENDING) {
            return Some(reason.clone());
        }
        Some(self.pending_decisions().unwrap_or_else(|| "its questions are answered".to_owned()))
    }

    fn next_move(&self, state: &ItemState, now: Timestamp, rules: &Rules) -> Move {
        let Some(current) = state.current() else { return Move::Wait };
        let (item, step) = (state.item.id.clone(), current.step.name.clone());
        if state.dropped {
            let reason = "it was taken out of the run's range".to_owned();
            return Move::Make(Event::SetAsideStarted { item, step, reason });
        }
        if let Some(reason) = self.why_it_must_wait(state) {
            return Move::Make(Event::ParkingStarted { item, reason });
        }
        if let Some(reason) = rules.waived.get(&step).filter(|_| !current.step.offers).cloned() {
            return Move::Make(Event::StepSkipped { item, step, reason });
        }
        if let Some(reason) = why_spent(state, current, rules) {
            return Move::Make(match current.step.when_spent {
                WhenSpent::Skip => Event::StepSkipped { item, step, reason },
                WhenSpent::Pause if !current.blocked => {
                    Event::StopRequested { stop: Stop::Pause, reason: format!("{item}: {reason}") }
                }
                _ => Event::SetAsideStarted { item, step, reason },
            });
        }
        if current.needs_repair {
            return Move::Make(Event::RepairPlanned { item, step });
        }
        if self.is_crowded(rules) {
            return Move::Wait;
        }
        let worker = match current.step.actor {
            Actor::Agent => match self.choose_worker(state, current, now, rules) {
                Ok(worker) => Some(worker),
                Err(instead) => return *instead,
            },
            Actor::Git if !state.stands_on.is_empty() || self.must_give_way(state, now, rules) => {
                return Move::Follow;
            }
            Actor::Git if !self.may_join_landings(rules) => return Move::Wait,
            Actor::Git | Actor::Checks => None,
        };
        let (attempt, number) = (self.last_attempt.next(), current.failures + 1);
        Move::Make(Event::AttemptStarted { item, step, attempt, number, worker })
    }

    /// Nobody queues behind an item that has failed to land before. If it fails again, the others
    /// must give way to it, which those in the queue no longer could.
    fn may_join_landings(&self, rules: &Rules) -> bool {
        let running = self.at_work().filter_map(ItemState::running).map(|(_, current)| current);
        let mut landing = running.filter(|current| current.step.actor == Actor::Git);
        landing.all(|current| rules.queues_landings && current.failures == 0)
    }

    /// Each landing may undo the mending of an item that conflicts, until that one has no attempt
    /// left. So one that keeps failing to land goes next, unless it has to wait for an agent.
    fn must_give_way(&self, state: &ItemState, now: Timestamp, rules: &Rules) -> bool {
        let is_on_its_way = |other: &ItemState| match other.phase {
            Phase::Ready => matches!(self.next_move(other, now, rules), Move::Make(_)),
            _ => other.running().is_some(),
        };
        !state.keeps_failing_to_land()
            && self.open_items().filter(|other| other.keeps_failing_to_land()).any(is_on_its_way)
    }

    fn choose_worker(
        &self,
        state: &ItemState,
        current: &StepState,
        now: Timestamp,
        rules: &Rules,
    ) -> Result<Worker, Box<Move>> {
        if let Some(reason) = self.over_budget(rules) {
            return Err(Box::new(Move::Stuck(reason)));
        }
        let Crew { primary, fallback } = rules.crew(&state.item.id, &current.step.name);
        let mut order: Vec<Worker> = [Some(primary), fallback].into_iter().flatten().collect();
        if matches!(current.step.tries, Tries::PerAgent(_)) && current.failures % 2 == 1 {
            order.reverse();
        }
        let (mut will_lift, mut reasons) = (false, Vec::new());
        for usual in order {
            // The model for retries is only a better chance, and not worth a wait.
            let stronger = rules.retry_models.get(&usual.agent).filter(|_| current.failures > 0);
            let worker = stronger
                .map(|model| Worker::new(usual.agent.clone(), Some(model.clone())))
                .filter(|stronger| self.agents.hold_on(stronger, now).is_none())
                .unwrap_or(usual);
            match self.agents.hold_on(&worker, now) {
                Some(hold) if hold.is_brief() => return Err(Box::new(Move::Wait)),
                Some(hold) => {
                    will_lift |= hold.until.is_some();
                    reasons.push(format!("{} cannot work: {}", worker.agent, hold.reason));
                }
                None if self.is_full(&worker.agent, rules) => return Err(Box::new(Move::Wait)),
                None => return Ok(worker),
            }
        }
        Err(Box::new(match rules.until {
            Some(until) if will_lift && self.wake_at(now).is_some_and(|wake| wake >= until) => {
                Move::Stuck(format!("{}, past the time limit", reasons.join("; ")))
            }
            _ if will_lift => Move::Wait,
            _ => Move::Stuck(reasons.join("; ")),
        }))
    }

    fn running(&self) -> impl Iterator<Item = (&Step, Option<&Worker>)> {
        let running = self.at_work().filter_map(ItemState::running);
        running.map(|(attempt, current)| (&current.step, attempt.worker.as_ref()))
    }

    fn is_full(&self, agent: &AgentName, rules: &Rules) -> bool {
        let busy = self.running().filter_map(|(_, worker)| worker).filter(|w| w.agent == *agent);
        rules.agent_lanes.get(agent).is_some_and(|&most| busy.count() >= most.max(1))
    }

    pub(super) fn over_budget(&self, rules: &Rules) -> Option<String> {
        let reached = rules.run_cap.reached_by(&self.spent)?;
        Some(format!("the run's budget is used up: {reached}"))
    }
}

/// Why the current step gets no further attempt, if it gets none.
fn why_spent(state: &ItemState, current: &StepState, rules: &Rules) -> Option<String> {
    let name = &current.step.name;
    let feedback = current.feedback.as_deref().unwrap_or("it has no attempts");
    if current.blocked {
        return Some(format!("{name} needs a person: {feedback}"));
    }
    if current.failures >= allowed_attempts(state, &current.step, rules) {
        let times = if current.failures == 1 {
            "once".to_owned()
        } else {
            format!("{} times", current.failures)
        };
        return Some(format!("{name} failed {times}: {feedback}"));
    }
    if current.step.actor != Actor::Agent {
        return None;
    }
    let step = rules.step_cap.reached_by(&current.spent).map(|spent| (name.as_str(), spent));
    let item = rules
        .item_cap
        .reached_by(&state.spent_this_turn)
        .map(|spent| (state.item.id.as_str(), spent));
    step.or(item).map(|(whose, spent)| format!("the budget of {whose} is used up: {spent}"))
}

fn allowed_attempts(state: &ItemState, step: &Step, rules: &Rules) -> u32 {
    if let Some(repair) = step.repairs.first() {
        return allowed_attempts(state, repair, rules).saturating_add(1);
    }
    match step.tries {
        Tries::PerAgent(each) if rules.crew(&state.item.id, &step.name).fallback.is_some() => {
            each.saturating_mul(2)
        }
        Tries::PerAgent(all) | Tries::Total(all) => all,
    }
}
