//! An item may start on the offered work of those that it waits for, and then stands on them until
//! they have landed.

use super::{ItemState, Phase, Run};
use crate::{ItemId, Rules};

impl Run {
    /// The items that have not landed and whose work an item would start on, the lowest first.
    pub(super) fn footing_for(&self, state: &ItemState) -> Vec<ItemId> {
        let mut footing = Vec::new();
        for need in self.unmet_needs(state).filter_map(|id| self.items.get(id)) {
            for id in need.stands_on.iter().chain([&need.item.id]) {
                if !footing.contains(id) {
                    footing.push(id.clone());
                }
            }
        }
        footing
    }

    /// Whether all that an item still waits for has offered its work.
    pub(super) fn can_stand(&self, state: &ItemState, rules: &Rules) -> bool {
        let has_offered = |id: &ItemId| self.bears(id) && self.items[id].has_offered;
        rules.overlaps
            && !state.item.extra
            && self.unmet_needs(state).all(has_offered)
            && self.footing_for(state).iter().all(has_offered)
    }

    /// Whether an item is still on its way to landing.
    pub(super) fn bears(&self, id: &ItemId) -> bool {
        let is_under_way = |state: &ItemState| {
            matches!(state.phase, Phase::Opening | Phase::Ready | Phase::Running(_))
        };
        self.items.get(id).is_some_and(is_under_way)
    }

    /// The items that this one's saved work was built on, and that will never land.
    pub(super) fn lost_footing_of(&self, state: &ItemState) -> Vec<ItemId> {
        let is_gone = |below: &ItemState| below.dropped || below.phase == Phase::Skipped;
        let lost = state.stands_on.iter().filter(|id| self.items.get(id).is_some_and(is_gone));
        state.lost_footing.iter().chain(lost).cloned().collect()
    }
}
