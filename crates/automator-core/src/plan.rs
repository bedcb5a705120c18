//! What is to be done: items with dependencies, each an ordered list of steps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{ItemId, StepName};

/// One piece of work that lands as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// Unique in the plan.
    pub id: ItemId,
    /// For people.
    pub title: String,
    /// It starts once these are done or skipped. An id outside the plan holds nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<ItemId>,
    /// Those of `after` that nobody declared, such as the item before it. An inferred order may
    /// take their place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<ItemId>,
    /// Declared dependencies that `after` leads to only by way of assumed ones. They hold whatever
    /// is inferred.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub implied: Vec<ItemId>,
    /// It never runs at the same time as these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub apart_from: Vec<ItemId>,
    /// An extra, such as a retrospective. It counts in no forecast and ends no streak of failures.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extra: bool,
    /// The agents' steps that are expected. The real ones are settled when the item opens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<StepName>,
}

impl Item {
    /// An item that waits for nothing.
    pub fn new(id: impl Into<ItemId>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            after: Vec::new(),
            assumed: Vec::new(),
            implied: Vec::new(),
            apart_from: Vec::new(),
            extra: false,
            expected: Vec::new(),
        }
    }

    /// Has it wait for an item that it may well need, although nobody has said so.
    pub fn assume_after(&mut self, id: ItemId) {
        if !self.after.contains(&id) {
            self.after.push(id.clone());
            self.assumed.push(id);
        }
    }
}

/// Who carries out a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Actor {
    /// A coding agent, which costs money.
    Agent,
    /// The project's own checks.
    Checks,
    /// Git: the item's work becomes a commit on the user's branch. One runs at a time, unless the
    /// rules [queue landings](crate::Rules::queues_landings).
    Git,
}

/// How many attempts an agent's step gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tries {
    /// So many for each agent; the primary and the fallback take turns.
    PerAgent(u32),
    /// So many in all, by the primary while it is free.
    Total(u32),
}

/// What follows when a step has no attempt left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WhenSpent {
    /// Save the item's work, ask a person, and go on with the rest.
    SetAside,
    /// Go on without this step.
    Skip,
    /// Pause the run. The step gets new attempts on resume.
    Pause,
}

/// A step with a bounded loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// Chooses the prompt, the proof and the agents.
    pub name: StepName,
    /// Who does it.
    pub actor: Actor,
    /// Its attempts. A step with repairs gets one more than its first repair instead.
    pub tries: Tries,
    /// What follows the last failure.
    pub when_spent: WhenSpent,
    /// Steps that run after a failure and before the next attempt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Step>,
    /// What the first attempt is told is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    /// Once the step is proven, the run pauses for this reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// The item's code is written when this step comes: it only tests or reviews that code. With
    /// overlap, the next item may start meanwhile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_code: bool,
    /// It is a review of finished code, so where a proof adds it, the project's checks run first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_checks: bool,
    /// Once the step is proven, other items may start on this one's work. It is never waived.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub offers: bool,
    /// The workflow's own data. The engine only hands it back.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub detail: serde_json::Value,
}

impl Step {
    /// A step without repairs.
    pub fn new(name: &str, actor: Actor, tries: Tries, when_spent: WhenSpent) -> Self {
        Self {
            name: name.into(),
            actor,
            tries,
            when_spent,
            repairs: Vec::new(),
            feedback: None,
            checkpoint: None,
            follows_code: false,
            after_checks: false,
            offers: false,
            detail: serde_json::Value::Null,
        }
    }
}

/// Why items make no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// Two items have one id.
    #[error("`{0}` is in the plan twice")]
    Repeated(ItemId),
    /// These items wait for each other. The first is named again at the end.
    #[error("the dependencies form a cycle: {}", arrows(.0))]
    Cycle(Vec<ItemId>),
}

fn arrows(ids: &[ItemId]) -> String {
    ids.iter().map(ItemId::as_str).collect::<Vec<_>>().join(" -> ")
}

/// Items with unique ids and no cycle, in the order that one lane prefers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Item>", into = "Vec<Item>")]
pub struct Plan {
    items: Vec<Item>,
    /// For each item, the positions of the items that wait for it.
    dependants: Vec<Vec<usize>>,
    /// For each item, the expected steps on the longest chain that starts with it.
    chains: Vec<usize>,
}

impl Plan {
    /// Checks the items.
    pub fn new(items: Vec<Item>) -> Result<Self, PlanError> {
        let mut positions = BTreeMap::new();
        for (position, item) in items.iter().enumerate() {
            if positions.insert(&item.id, position).is_some() {
                return Err(PlanError::Repeated(item.id.clone()));
            }
        }
        let needs: Vec<Vec<usize>> = items
            .iter()
            .map(|item| item.after.iter().filter_map(|id| positions.get(id).copied()).collect())
            .collect();
        let mut dependants = vec![Vec::new(); items.len()];
        for (position, needed) in needs.iter().enumerate() {
            needed.iter().for_each(|&needed| dependants[needed].push(position));
        }
        let order = dependency_order(&needs, &dependants).map_err(|cycle| {
            PlanError::Cycle(cycle.into_iter().map(|at| items[at].id.clone()).collect())
        })?;
        let mut chains = vec![0; items.len()];
        for &position in order.iter().rev() {
            let rest = dependants[position].iter().map(|&next| chains[next]).max();
            chains[position] = items[position].expected.len() + rest.unwrap_or(0);
        }
        Ok(Self { items, dependants, chains })
    }

    /// The items, in order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub(crate) fn chain(&self, position: usize) -> usize {
        self.chains[position]
    }

    /// The chain with the most expected steps: no number of lanes finishes sooner than it does.
    pub fn critical_path(&self) -> Vec<&Item> {
        let longest = |among: &mut dyn DoubleEndedIterator<Item = usize>| {
            among.rev().max_by_key(|&position| self.chains[position])
        };
        let first = longest(&mut (0..self.items.len()));
        std::iter::successors(first, |&at| longest(&mut self.dependants[at].iter().copied()))
            .map(|position| &self.items[position])
            .collect()
    }

    /// Every item that would be held if `id` failed, in order.
    pub fn held_by(&self, id: &ItemId) -> Vec<&Item> {
        let mut held = vec![false; self.items.len()];
        let mut open: Vec<usize> =
            self.items.iter().position(|item| item.id == *id).into_iter().collect();
        while let Some(position) = open.pop() {
            for &next in &self.dependants[position] {
                if !std::mem::replace(&mut held[next], true) {
                    open.push(next);
                }
            }
        }
        self.items.iter().zip(held).filter_map(|(item, held)| held.then_some(item)).collect()
    }
}

/// Positions with each after all that it needs, or else one whole cycle.
fn dependency_order(
    needs: &[Vec<usize>],
    dependants: &[Vec<usize>],
) -> Result<Vec<usize>, Vec<usize>> {
    let mut unmet: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut order: Vec<usize> = (0..needs.len()).filter(|&at| unmet[at] == 0).collect();
    let mut visited = 0;
    while let Some(&position) = order.get(visited) {
        visited += 1;
        for &next in &dependants[position] {
            unmet[next] -= 1;
            if unmet[next] == 0 {
                order.push(next);
            }
        }
    }
    // Each item that is left needs another that is left, so following those must come round.
    let mut path = Vec::new();
    let mut seen_at = vec![None; needs.len()];
    let mut next = unmet.iter().position(|&count| count > 0);
    while let Some(position) = next {
        path.push(position);
        if let Some(start) = seen_at[position].replace(path.len() - 1) {
            return Err(path.split_off(start));
        }
        next = needs[position].iter().copied().find(|&needed| unmet[needed] > 0);
    }
    Ok(order)
}

impl TryFrom<Vec<Item>> for Plan {
    type Error = PlanError;

    fn try_from(items: Vec<Item>) -> Result<Self, PlanError> {
        Self::new(items)
    }
}

impl From<Plan> for Vec<Item> {
    fn from(plan: Plan) -> Self {
        plan.items
    }
}
