//! An epic's retrospective: one attempt, and a commit of its own.

use automator_core::{Actor, Item, ItemId, Outcome, Proof, Step, Tries, WhenSpent};
use automator_truth::bmad::retrospective_verdict;
use automator_truth::findings;
use automator_truth::tickets::{Epic, Tree};
use camino::Utf8Path;
use serde_json::Value;

use crate::file_copy::FileCopy;
use crate::{End, Footprint, Message, Opening, Subject};

pub(super) const RETRO: &str = "retro";
const PREFIX: &str = "retro-";

pub(super) fn epic_of(item: &ItemId) -> Option<&str> {
    item.as_str().strip_prefix(PREFIX).filter(|slug| !slug.ends_with(".md"))
}

/// Adds one for each epic that the run's tickets would finish, after the last of those.
pub(super) fn add_items(root: &Utf8Path, tree: &Tree, items: &mut Vec<Item>) {
    for epic in &tree.epics {
        let place = |id: &str| items.iter().position(|item| item.id.as_str() == id);
        let tickets = tree.tickets_of(epic);
        let last = tickets.clone().filter_map(|ticket| place(&ticket.item)).max();
        let ends = tickets.clone().all(|it| it.is_finished() || place(&it.item).is_some());
        let Some(last) = last.filter(|_| ends) else { continue };
        let mut item = Item::new(format!("{PREFIX}{}", epic.slug).as_str(), &epic.title);
        item.after = tickets.map(|ticket| ticket.item.as_str().into()).collect();
        item.expected.extend((!root.join(&epic.retrospective).exists()).then(|| RETRO.into()));
        item.extra = true;
        items.insert(last + 1, item);
    }
}

/// `tree` is as it is under `root` now.
pub(super) fn open(root: &Utf8Path, tree: &Tree, epic: &Epic, pauses: bool) -> Opening {
    if !tree.tickets_of(epic).all(|ticket| ticket.is_finished()) {
        return Opening::Skipped(format!("{} has tickets that are not done", epic.slug));
    }
    let retro = Step::new(RETRO, Actor::Agent, Tries::Total(1), WhenSpent::Skip);
    Opening::Work {
        steps: Vec::from_iter((!root.join(&epic.retrospective).exists()).then_some(retro)),
        notes: Value::Null,
        pause_after: pauses.then(|| format!("checkpoint: {} is done", epic.slug)),
    }
}

pub(super) fn footprint(epic: &Epic) -> Footprint {
    let message =
        Message { subject: format!("docs({}): retrospective", epic.slug), body: String::new() };
    let mut footprint =
        Footprint::new(Subject::new(&epic.slug, Some(epic.retrospective.clone())), message);
    footprint.own = vec![epic.retrospective.clone()];
    footprint
}

pub(super) fn judge(root: &Utf8Path, epic: &Epic, end: &End<'_>) -> Outcome {
    let path = &epic.retrospective;
    let text = FileCopy::read(root, path).map(|copy| copy.text()).unwrap_or_default();
    end.leave(findings::in_retrospective(&text));
    let Some(verdict) = retrospective_verdict(root, path) else {
        return Outcome::Unproven { reason: format!("it left no {path} with a `verdict`") };
    };
    let mut proof = Proof::new(format!("wrote {path}"));
    proof.remarks.push(format!("the retrospective's verdict on {}: {verdict}", epic.slug));
    Outcome::Proven(proof)
}
