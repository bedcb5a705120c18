//! The queue through which items land one at a time, in the order in which they join it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use automator_git::CommitId;
use camino::Utf8PathBuf;

/// A job that waits looks this often whether it has been told to stop.
const TICK: Duration = Duration::from_millis(200);

/// The items that are landing. It is in no record: after a kill, each of them joins again.
#[derive(Default)]
pub(crate) struct Queue {
    items: Mutex<Vec<Arc<Queued>>>,
    has_moved: Condvar,
    /// Each job that waits to run something alone holds a clone.
    quiet: Arc<()>,
    has_seen_a_rewrite: AtomicBool,
}

pub(crate) struct Queued {
    /// Its own change, unless it is likely to be refused.
    pub draft: Option<CommitId>,
    /// What landing it will still change, and no check judges.
    pub paperwork: Vec<Utf8PathBuf>,
    /// Set as it leaves the queue.
    pub has_landed: OnceLock<bool>,
}

/// An item's place in the queue, which it leaves when this is dropped.
pub(crate) struct Place<'a> {
    queue: &'a Queue,
    pub own: Arc<Queued>,
}

impl Queue {
    pub fn join(&self, item: Queued) -> Place<'_> {
        let own = Arc::new(item);
        self.lock().push(Arc::clone(&own));
        Place { queue: self, own }
    }

    /// Checks that run ahead give way until the result is dropped.
    pub fn ask_for_quiet(&self) -> Arc<()> {
        Arc::clone(&self.quiet)
    }

    pub fn is_asked_for_quiet(&self) -> bool {
        Arc::strong_count(&self.quiet) > 1
    }

    /// The hooks or the checks have changed an item's code at the gate.
    pub fn note_a_rewrite(&self) {
        self.has_seen_a_rewrite.store(true, Ordering::Relaxed);
    }

    pub fn has_seen_a_rewrite(&self) -> bool {
        self.has_seen_a_rewrite.load(Ordering::Relaxed)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Queued>>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place<'_> {
    pub fn ahead(&self) -> Vec<Arc<Queued>> {
        let items = self.queue.lock();
        items[..self.position_in(&items)].to_vec()
    }

    /// Waits a moment for an item ahead to leave, and says whether fewer than `ahead` are left.
    pub fn moves_up(&self, ahead: usize) -> bool {
        let stands_still = |items: &mut Vec<Arc<Queued>>| self.position_in(items) == ahead;
        let waited = self.queue.has_moved.wait_timeout_while(self.queue.lock(), TICK, stands_still);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    fn position_in(&self, items: &[Arc<Queued>]) -> usize {
        items.iter().take_while(|item| !Arc::ptr_eq(item, &self.own)).count()
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.own.has_landed.get_or_init(|| false);
        self.queue.lock().retain(|item| !Arc::ptr_eq(item, &self.own));
        self.queue.has_moved.notify_all();
    }
}
