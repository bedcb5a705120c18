//! The order in force: the plan as it was pinned, with what the run has learnt since.
//!
//! A declared dependency always holds. An assumed one gives way to the inferred order, and an
//! item's own answer adds what both have missed.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Inferred, Item, ItemId, Plan, PlanError};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Order {
    pub pinned: Plan,
    /// The agent's lines, for every item that it named.
    lines: BTreeMap<ItemId, Inferred>,
    /// The items that had not begun when those lines came, and so go by them.
    following: BTreeSet<ItemId>,
    /// The items of the plan at that time. The lines say nothing about any that joined later.
    considered: BTreeSet<ItemId>,
    /// What each item's own agents have answered that it needs.
    answered: BTreeMap<ItemId, BTreeSet<ItemId>>,
}

impl Order {
    /// Only the first answer counts, since a job that a kill cut short tells it again.
    pub fn take_lines(&mut self, lines: &[Inferred], has_begun: impl Fn(&ItemId) -> bool) {
        if !self.lines.is_empty() {
            return;
        }
        self.lines = lines.iter().map(|line| (line.item.clone(), line.clone())).collect();
        self.following = self.lines.keys().filter(|id| !has_begun(id)).cloned().collect();
        self.considered = self.pinned.items().iter().map(|item| item.id.clone()).collect();
    }

    pub fn take_answer(&mut self, item: &ItemId, needs: &[ItemId]) {
        self.answered.entry(item.clone()).or_default().extend(needs.iter().cloned());
    }

    pub fn has_answered(&self, item: &ItemId, need: &ItemId) -> bool {
        self.answered.get(item).is_some_and(|needs| needs.contains(need))
    }

    /// The line that takes the place of what was assumed for this item of the pinned plan.
    pub fn line_for(&self, item: &Item) -> Option<&Inferred> {
        let is_followed = !item.assumed.is_empty() && self.following.contains(&item.id);
        self.lines.get(&item.id).filter(|_| is_followed)
    }

    pub fn collide(&self, one: &ItemId, other: &ItemId) -> bool {
        let lines = self.lines.get(one).zip(self.lines.get(other));
        lines.is_some_and(|(one, other)| one.collides_with(other))
    }

    /// The plan to go by. In it, `assumed` names every dependency that is only a guess, be it the
    /// plan's or the agent's.
    pub fn in_force(&self) -> Plan {
        let mut earlier = BTreeSet::new();
        let mut items = Vec::new();
        for item in self.pinned.items() {
            items.push(self.amended(item, &earlier));
            earlier.extend((!item.extra).then_some(&item.id));
        }
        loop {
            match Plan::new(items.clone()) {
                Ok(plan) => return plan,
                Err(PlanError::Cycle(cycle)) if self.break_cycle(&mut items, &cycle) => {}
                Err(_) => return self.pinned.clone(),
            }
        }
    }

    fn amended(&self, pinned: &Item, earlier: &BTreeSet<&ItemId>) -> Item {
        let mut item = pinned.clone();
        if let Some(line) = self.line_for(pinned) {
            item.after.retain(|id| !pinned.assumed.contains(id) || !self.considered.contains(id));
            item.assumed.retain(|id| !self.considered.contains(id));
            for need in line.needs.iter().filter(|need| earlier.contains(need)) {
                if !item.after.contains(need) {
                    item.after.push(need.clone());
                    item.assumed.push(need.clone());
                }
            }
        }
        let implied = pinned.implied.iter().filter(|_| !self.lines.is_empty());
        for need in implied.chain(self.answered.get(&item.id).into_iter().flatten()) {
            item.assumed.retain(|id| id != need);
            if !item.after.contains(need) {
                item.after.push(need.clone());
            }
        }
        item
    }

    /// An item may be declared to wait for a later one, and what was learnt can then close a cycle.
    /// This drops a guess of the cycle, or else what was added, and says whether there was any.
    fn break_cycle(&self, items: &mut [Item], cycle: &[ItemId]) -> bool {
        let place = |id: &ItemId| items.iter().position(|item| item.id == *id);
        let edges: Vec<(usize, &ItemId)> =
            cycle.windows(2).filter_map(|edge| Some((place(&edge[0])?, &edge[1]))).collect();
        let guess = edges.iter().find(|(at, need)| items[*at].assumed.contains(need));
        let is_declared = |at: usize, need| {
            let pinned = &self.pinned.items()[at];
            pinned.after.contains(need) && !pinned.assumed.contains(need)
        };
        let added = || edges.iter().find(|(at, need)| !is_declared(*at, need));
        let Some(&(at, need)) = guess.or_else(added) else { return false };
        items[at].after.retain(|id| id != need);
        items[at].assumed.retain(|id| id != need);
        true
    }
}
