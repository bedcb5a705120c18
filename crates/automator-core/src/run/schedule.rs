//! Which item gets a free lane, and which must give its lane up.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::decide::Move;
use super::pace::Pace;
use super::{ItemState, Phase, Run};
use crate::timing::millis;
use crate::{Event, ItemId, ORDER, Rules};

impl Run {
    /// Gives a free lane to an item, if there are both.
    pub(super) fn next_item(&self, now: Timestamp, rules: &Rules) -> Option<Move> {
        let users_tree_is_taken = self.at_work().any(|state| state.lane.is_none());
        let lanes = if rules.in_place { 1 } else { rules.lanes.max(1) };
        let spare = self.spare_lanes(now, rules);
        if users_tree_is_taken || self.open.len() >= lanes + spare {
            return None;
        }
        let is_free = |lane: &usize| self.at_work().all(|open| open.lane != Some(*lane));
        let lane = (1..=lanes + spare).find(is_free).filter(|_| !rules.in_place);
        let mut ready = self.items().enumerate().filter(|(_, state)| {
            self.can_start(state, rules) && (spare == 0 || !self.would_wait(state, now, rules))
        });
        let best = match lanes {
            1 => ready.next(),
            _ => ready.min_by_key(|(at, state)| self.rank(*at, state, lanes)),
        };
        let Some((_, state)) = best else {
            return self.wants_order(now, rules).then_some(Move::Make(Event::OrderAsked { lane }));
        };
        if let Some(reason) = self.reason_not_to_start(state, now, rules) {
            return Some(Move::Stuck(reason));
        }
        Some(Move::Make(Event::ItemStarted { item: state.item.id.clone(), lane }))
    }

    fn can_start(&self, state: &ItemState, rules: &Rules) -> bool {
        let is_free = || self.unmet_needs(state).next().is_none() || self.can_stand(state, rules);
        if state.phase != Phase::Waiting || !is_free() {
            return false;
        }
        let footing = self.footing_for(state);
        let clashes = |open: &ItemState| {
            state.item.apart_from.contains(&open.item.id)
                || open.item.apart_from.contains(&state.item.id)
        };
        !self.open_items().filter(|open| !footing.contains(&open.item.id)).any(clashes)
    }

    /// Of the items that could start, the most urgent does, and of equals the first in the plan.
    /// Several lanes take the longest chain first, while one lane keeps to the plan's order.
    pub(super) fn urgency(&self, position: usize, lanes: usize) -> usize {
        if lanes > 1 { self.plan.chain(position) } else { 0 }
    }

    /// A conflict costs less than a whole item, so one that would collide with an open item gives
    /// way only to a chain that is at most one item shorter.
    fn rank(&self, position: usize, state: &ItemState, lanes: usize) -> (Reverse<usize>, bool) {
        let mut others = self.open_items().filter(|it| !state.item.after.contains(&it.item.id));
        let collides = others.any(|it| self.order.collide(&it.item.id, &state.item.id));
        let handicap = if collides { state.item.expected.len() } else { 0 };
        (Reverse(self.urgency(position, lanes).saturating_sub(handicap)), collides)
    }

    /// Whether an item could have the idle lane, but for what it is assumed to need.
    fn wants_order(&self, now: Timestamp, rules: &Rules) -> bool {
        let is_held_by_a_guess = |state: &ItemState| {
            let mut unmet = self.unmet_needs(state).peekable();
            state.phase == Phase::Waiting
                && state.turns == 0
                && unmet.peek().is_some()
                && unmet.all(|need| state.item.assumed.contains(need))
                && self.reason_not_to_start(state, now, rules).is_none()
                && !self.would_wait(state, now, rules)
        };
        rules.infers_order
            && !self.items.contains_key(&ORDER.into())
            && self.items().any(is_held_by_a_guess)
    }

    /// The earlier items that are still to land, without any that itself waits for this one.
    pub(super) fn missing_before(&self, id: &ItemId) -> Vec<ItemId> {
        if self.item(id).is_none_or(|state| state.item.extra) {
            return Vec::new();
        }
        let earlier = self.items().take_while(|state| state.item.id != *id);
        let open = earlier.filter(|state| !state.item.extra && !state.is_settled());
        let mut missing: Vec<ItemId> = open.map(|state| state.item.id.clone()).collect();
        if !missing.is_empty() {
            let held = self.plan.held_by(id);
            missing.retain(|earlier| held.iter().all(|item| item.id != *earlier));
        }
        missing
    }

    /// Why an open item cannot go on in the tree that it has. A guess that came up only after it
    /// began, as when an earlier item joined the run, is no reason.
    pub(super) fn why_it_must_wait(&self, state: &ItemState) -> Option<String> {
        if let Some(below) = state.stands_on.iter().find(|below| !self.bears(below)) {
            return Some(format!("it was built on {below}, which then had to stop"));
        }
        let is_answered = |need: &&ItemId| self.order.has_answered(&state.item.id, need);
        if let Some(need) = state.missing.iter().find(is_answered) {
            return Some(format!("it needs {need}, which was not in its tree"));
        }
        let holds =
            |need: &&ItemId| state.built_on.contains(need) || !state.item.assumed.contains(need);
        let need =
            self.unmet_needs(state).filter(|need| !state.stands_on.contains(need)).find(holds)?;
        Some(format!("it needs {need}, which had work left"))
    }

    fn reason_not_to_start(
        &self,
        state: &ItemState,
        now: Timestamp,
        rules: &Rules,
    ) -> Option<String> {
        if self.set_aside_in_a_row >= rules.set_aside_streak.max(1) {
            return Some(format!("{} items in a row were set aside", self.set_aside_in_a_row));
        }
        if state.item.extra {
            // It may turn out to have nothing to do, and then the run is complete.
            return None;
        }
        let too_late = rules.until.filter(|until| {
            let left = until.duration_since(now);
            !left.is_positive() || self.time_to_land(state, now, rules) > Some(millis(left))
        });
        let late =
            too_late.map(|_| format!("{} is unlikely to end by the time limit", state.item.id));
        self.over_budget(rules).or(late)
    }

    /// The milliseconds until an item that starts now has landed, after those that it stands on.
    /// `None` until an item has been measured: other projects' times are no reason to start nothing.
    fn time_to_land(&self, state: &ItemState, now: Timestamp, rules: &Rules) -> Option<u64> {
        let pace = Pace::new(self, &rules.timing, &rules.waived);
        let footing = self.footing_for(state);
        let all = footing
            .iter()
            .filter(|id| self.bears(id))
            .filter_map(|id| self.item(id))
            .chain([state]);
        all.map(|it| pace.time_left(it, now).whole()).max().filter(|_| pace.is_measured())
    }
}
