//! How each event changes a run. Replay goes through here too, so nothing here weighs a rule.

use jiff::{SignedDuration, Timestamp};

use super::agents::Scope;
use super::{Answered, Attempt, ItemState, Phase, Retry, Run, Status, StepState};
use crate::timing::millis;
use crate::{
    Actor, Answer, Event, INFER, Item, ItemId, ORDER, Outcome, Plan, Record, Step, Stop, Tries,
    Usage, WhenSpent,
};

/// So many of the latest answers fit a prompt.
const MOST_ANSWERS: usize = 30;

impl Run {
    /// Takes in an event. One about an unknown item changes nothing.
    pub fn apply(&mut self, record: &Record) {
        self.hear(&record.event);
        match &record.event {
            Event::Planned { items } => self.replan(items),
            Event::RunStarted | Event::RunResumed => self.resume(),
            Event::AgentHeld { agent, until, reason } => {
                self.agents.held(Scope::Agent(agent.clone()), *until, reason, record.time);
            }
            Event::ModelHeld { agent, model, until, reason } => {
                let scope = Scope::Model(agent.clone(), model.clone());
                self.agents.held(scope, *until, reason, record.time);
            }
            Event::PaidUse { worker, limit: Some(limit), .. } => {
                self.agents.began_to_pay(worker, limit, record.time);
            }
            Event::OrderAsked { lane } => self.open_inference(*lane),
            Event::OrderInferred { lines } => {
                let has_begun =
                    |state: &ItemState| state.phase != Phase::Waiting || state.turns > 0;
                self.order.take_lines(lines, |id| self.items.get(id).is_none_or(has_begun));
                self.follow_order();
            }
            Event::NeedsFound { item, needs } => {
                self.order.take_answer(item, needs);
                self.follow_order();
            }
            Event::ItemStarted { item, lane } => self.start(item, *lane),
            Event::StopRequested { stop, reason } => self.request_stop(*stop, reason),
            Event::WorkFinished => self.status = Status::WrappingUp,
            Event::RunEnded { ending, reason } => {
                self.stop = None;
                self.status = Status::Ended(*ending, reason.clone());
            }
            Event::AttemptEnded { item, outcome, usage, .. } => {
                self.end_attempt(item, outcome, *usage, record.time);
            }
            event => {
                if let Some(item) = event.item() {
                    self.apply_to_item(item, record);
                }
            }
        }
    }

    fn apply_to_item(&mut self, id: &ItemId, record: &Record) {
        let Some(state) = self.items.get_mut(id) else { return };
        match &record.event {
            Event::ItemOpened { steps, baseline, .. } => {
                state.phase = Phase::Ready;
                state.turns += 1;
                state.lost_footing.clear();
                state.spent_this_turn = Usage::default();
                state.steps = steps.iter().cloned().map(StepState::from).collect();
                state.baseline = baseline.clone();
            }
            Event::OpeningFailed { reason, .. } => {
                self.close(id, Phase::Waiting);
                self.request_stop(Stop::Pause, reason);
            }
            Event::OverlapFailed { on, .. } => {
                self.close(id, Phase::Waiting);
                self.items.entry(on.clone()).and_modify(|below| below.has_offered = false);
            }
            Event::BaselineMoved { baseline, .. } => state.baseline = baseline.clone(),
            Event::AttemptStarted { attempt, number, worker, .. } => {
                self.last_attempt = *attempt;
                state.attempts += 1;
                let (id, number, worker) = (*attempt, *number, worker.clone());
                state.phase = Phase::Running(Attempt { id, number, worker, since: record.time });
            }
            Event::StepsReplaced { steps, .. } => {
                state.steps = steps.iter().cloned().map(StepState::from).collect();
            }
            Event::RepairPlanned { .. } => state.plan_repair(),
            Event::StepSkipped { step, .. } => {
                state.steps.pop_front();
                state.stopwatch.pass(step.clone());
            }
            Event::SetAsideStarted { reason, .. } => {
                state.phase = Phase::SettingAside { reason: reason.clone() };
            }
            Event::ItemSetAside { reason, saved_ref, .. } => {
                self.set_aside_in_a_row += u32::from(!state.dropped);
                self.close(
                    id,
                    Phase::Aside { reason: reason.clone(), saved_ref: saved_ref.clone() },
                );
            }
            Event::ParkingStarted { reason, .. } => {
                state.phase = Phase::Parking { reason: reason.clone() };
            }
            Event::ItemParked { reason, saved_ref, .. } => {
                let note = state.retry.take().and_then(|retry| retry.note);
                state.retry =
                    Some(Retry { reason: reason.clone(), saved_ref: saved_ref.clone(), note });
                self.close(id, Phase::Waiting);
            }
            Event::SetAsideFailed { reason, .. } => {
                // Its attempts stay spent, so a resume tries the set-aside again and pays nothing.
                state.phase = Phase::Ready;
                self.request_stop(Stop::Pause, reason);
            }
            Event::Decided { answer, note, .. } => decided(state, *answer, note.clone()),
            Event::ItemSkipped { .. } => self.close(id, Phase::Skipped),
            Event::ItemReopened { .. } => {
                state.retry = None;
                self.close(id, Phase::Waiting);
            }
            Event::ItemDone { .. } => {
                let stopwatch = std::mem::take(&mut state.stopwatch);
                if !state.item.extra {
                    self.set_aside_in_a_row = 0;
                    stopwatch.add_to(&mut self.times);
                }
                state.baseline.take();
                self.close(id, Phase::Done);
                self.items.values_mut().for_each(|above| above.stands_on.retain(|it| it != id));
            }
            _ => {}
        }
    }

    fn start(&mut self, id: &ItemId, lane: Option<usize>) {
        let Some(state) = self.items.get(id) else { return };
        let (footing, lost) = (self.footing_for(state), self.lost_footing_of(state));
        let mut missing = self.missing_before(id);
        missing.retain(|earlier| !footing.contains(earlier));
        let Some(state) = self.items.get_mut(id) else { return };
        (state.stands_on, state.lost_footing, state.has_offered) = (footing, lost, false);
        (state.phase, state.lane) = (Phase::Opening, lane);
        state.stopwatch.start(&state.item.expected);
        (state.missing, state.built_on) = (missing, state.item.after.clone());
        self.open.insert(id.clone());
    }

    /// The question gets one attempt, and the run does without an answer that cannot be used.
    fn open_inference(&mut self, lane: Option<usize>) {
        let mut item = Item::new(ORDER, "Which items need which");
        item.extra = true;
        let mut state = ItemState::new(item);
        state
            .steps
            .push_back(Step::new(INFER, Actor::Agent, Tries::Total(1), WhenSpent::Skip).into());
        (state.phase, state.lane, state.turns) = (Phase::Ready, lane, 1);
        self.open.insert(ORDER.into());
        self.items.insert(ORDER.into(), state);
    }

    fn end_attempt(&mut self, id: &ItemId, outcome: &Outcome, usage: Usage, time: Timestamp) {
        let Some(state) = self.items.get_mut(id) else { return };
        let Phase::Running(attempt) = state.phase.clone() else { return };
        state.phase = Phase::Ready;
        let took = time.duration_since(attempt.since).max(SignedDuration::ZERO);
        state.worked = state.worked.saturating_add(took);
        if let Some(current) = state.steps.front() {
            state.stopwatch.add(&current.step.name, millis(took), attempt.worker.is_some());
        }
        self.spent += usage;
        match (&attempt.worker, outcome) {
            (Some(worker), Outcome::Faulted { fault }) => {
                self.agents.faulted(worker, fault, time);
            }
            (Some(worker), _) => self.agents.answered(worker),
            (None, _) => {}
        }
        if let Some(reason) = state.judged(outcome, usage) {
            let is_first = self.stop.is_none();
            self.request_stop(Stop::Pause, &reason);
            self.is_at_checkpoint |= is_first && matches!(outcome, Outcome::Proven(_));
        }
    }

    fn replan(&mut self, plan: &Plan) {
        self.order.pinned = plan.clone();
        self.follow_order();
    }

    fn follow_order(&mut self) {
        self.plan = self.order.in_force();
        self.items.values_mut().for_each(|state| state.dropped = !state.is_inference());
        for item in self.plan.items() {
            let state =
                self.items.entry(item.id.clone()).or_insert_with(|| ItemState::new(item.clone()));
            state.item = item.clone();
            state.dropped = false;
        }
    }

    fn resume(&mut self) {
        self.is_at_checkpoint = false;
        // A pause that its owner did not live to finish is overtaken by the resume; an abort is not.
        self.stop.take_if(|(stop, _)| *stop != Stop::Abort);
        if self.status != Status::Running {
            self.set_aside_in_a_row = 0;
            self.agents.resumed();
            self.items.values_mut().for_each(ItemState::resumed);
        }
        if self.status != Status::WrappingUp {
            self.status = Status::Running;
        }
    }

    fn request_stop(&mut self, stop: Stop, reason: &str) {
        if self.stopping() < Some(stop) {
            self.stop = Some((stop, reason.to_owned()));
            self.is_at_checkpoint = false;
        }
    }

    fn close(&mut self, id: &ItemId, phase: Phase) {
        self.open.remove(id);
        if let Some(state) = self.items.get_mut(id) {
            state.phase = phase;
            state.lane = None;
        }
    }

    /// Takes in what an event says, before the event changes its item's phase.
    fn hear(&mut self, event: &Event) {
        if let Event::ChangeAsked { item, note } = event {
            self.answers.push(Answered { item: item.clone(), reason: None, note: note.clone() });
        }
        let Some(state) = event.item().and_then(|item| self.items.get_mut(item)) else { return };
        let heard = &mut state.heard;
        match event {
            Event::AgentSaid { said, .. } => heard.take(said),
            Event::FindingsLeft { findings, .. } => heard.findings.clone_from(findings),
            Event::ItemDone { .. } => heard.note_landing(),
            Event::AttemptStarted { item, .. } => {
                let latest = &self.answers[self.answers.len().saturating_sub(MOST_ANSWERS)..];
                heard.other_answers =
                    latest.iter().filter(|it| it.item != *item).cloned().collect();
                heard.already_done = None;
            }
            Event::Decided { item, answer: Answer::Retry, note: Some(note) } => {
                let Phase::Aside { reason, .. } = &state.phase else { return };
                heard.questions.retain(|question| !reason.contains(question));
                let (item, reason, note) = (item.clone(), Some(reason.clone()), note.clone());
                self.answers.push(Answered { item, reason, note });
            }
            _ => {}
        }
    }
}

fn decided(state: &mut ItemState, answer: Answer, note: Option<String>) {
    let Phase::Aside { reason, saved_ref } = state.phase.clone() else { return };
    match answer {
        Answer::Skip => state.phase = Phase::Skipped,
        Answer::Retry | Answer::Accept => {
            // Earlier answers still hold.
            let earlier = state.retry.take().and_then(|retry| retry.note);
            let note = earlier.into_iter().chain(note).reduce(|all, next| format!("{all}\n{next}"));
            state.retry = Some(Retry { reason, saved_ref, note });
            state.phase = Phase::Waiting;
        }
    }
}
