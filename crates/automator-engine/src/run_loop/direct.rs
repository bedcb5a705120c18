//! Work on the loop's own thread, for when no job is under way.

use std::sync::{Arc, Mutex, PoisonError};

use automator_core::{Event, Item, ItemState};

use super::{Owner, note_from_job};
use crate::item_context::{ItemContext, Outbox, SharedBranch};
use crate::landing::RunBranch;
use crate::workflow::Standing;
use crate::{Engine, Entry, Progress, Result};

/// The journal, written directly.
pub(super) struct Direct<'a, O> {
    owner: &'a mut O,
    branch: &'a SharedBranch,
    pub engine: Arc<Engine>,
}

/// Keeps entries until the work that made them has returned. Such work must be safe to repeat
/// even if its entries are lost.
#[derive(Clone, Default)]
struct Collected(Arc<Mutex<Vec<Entry>>>);

impl Outbox for Collected {
    fn tell(&self, entry: Entry) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
    }

    fn save(&self, entry: Entry) -> Result<()> {
        self.tell(entry);
        Ok(())
    }
}

impl<'a, O: Owner> Direct<'a, O> {
    pub fn new(owner: &'a mut O, branch: &'a SharedBranch) -> Self {
        Self { engine: owner.engine(), owner, branch }
    }

    pub fn progress(&self) -> &Progress {
        self.owner.progress()
    }

    pub fn note(&mut self, entry: impl Into<Entry>) {
        self.owner.note(entry.into());
    }

    pub fn remark(&mut self, message: String) {
        self.note(Event::Noted { item: None, message });
    }

    /// Like [`Direct::remark`], and people see it now. If they cannot, the loop soon finds that too.
    pub fn announce(&mut self, message: String) {
        self.remark(message);
        self.owner.show().ok();
    }

    /// The items that have opened and are not yet closed.
    pub fn open_items(&self) -> Vec<ItemState> {
        let is_opened = |state: &&ItemState| state.phase != automator_core::Phase::Opening;
        self.progress().run.open_items().filter(is_opened).cloned().collect()
    }

    /// What the user's checkout says of these items.
    pub fn standings(&self, states: &[&ItemState]) -> Result<Vec<Standing>> {
        let items: Vec<&Item> = states.iter().map(|state| &state.item).collect();
        Ok(self.engine.workflow.standings(&self.engine.root, &items)?)
    }

    pub fn with_item<T>(
        &mut self,
        state: &ItemState,
        work: impl FnOnce(&ItemContext) -> Result<T>,
    ) -> Result<T> {
        let collected = Collected::default();
        let context = ItemContext::new(
            &self.engine,
            self.progress(),
            state,
            self.branch,
            Box::new(collected.clone()),
        );
        context.go_ahead.get_or_init(|| true);
        let result = work(&context);
        self.note_all(&collected);
        result
    }

    /// `None` for a run that has no branch of its own.
    pub fn with_branch<T>(
        &mut self,
        work: impl FnOnce(&mut RunBranch<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.progress().users_branch.is_none() {
            return Ok(None);
        }
        let collected = Collected::default();
        let result =
            RunBranch::lock(&self.engine, self.branch, &collected).and_then(|mut it| work(&mut it));
        self.note_all(&collected);
        result.map(Some)
    }

    fn note_all(&mut self, collected: &Collected) {
        let entries =
            std::mem::take(&mut *collected.0.lock().unwrap_or_else(PoisonError::into_inner));
        entries.into_iter().for_each(|entry| note_from_job(self.owner, entry));
    }
}
