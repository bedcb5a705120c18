//! What a person does with an item, in their own process and in a worktree of its own. The run may
//! be live meanwhile, so nothing here writes its journal or moves its branch.

mod open;
mod undo;

use std::sync::{Arc, Mutex, PoisonError};

use automator_core::{Event, ItemState};
use automator_fs::Lock;
use automator_git::CommitId;

pub use self::open::{Opened, open_item};
pub use self::undo::{LaterWork, UndoRefusal, Undone, undo_item};
use crate::item_context::{ItemContext, Outbox};
use crate::tree::{Base, Lane, Source, WorkingCopy, Workspace, furnish, install};
use crate::{Engine, Entry, Progress, Result};

/// Keeps what the person should be told, and drops the bookkeeping.
#[derive(Clone, Default)]
struct Remarks(Arc<Mutex<Vec<String>>>);

impl Remarks {
    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Outbox for Remarks {
    fn tell(&self, entry: Entry) {
        if let Entry::Record(record) = entry
            && let Event::Noted { message, .. } = record.event
        {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(message);
        }
    }

    fn save(&self, entry: Entry) -> Result<()> {
        self.tell(entry);
        Ok(())
    }
}

/// One command's hold on an item that is not open.
struct Visit {
    context: ItemContext,
    remarks: Remarks,
    _lock: Lock,
}

impl Visit {
    fn begin(engine: &Arc<Engine>, progress: &Progress, state: &ItemState) -> Result<Self> {
        let (lock, remarks) =
            (Lock::acquire(&WorkingCopy::lock_file(&engine.folder))?, Remarks::default());
        let outbox = Box::new(remarks.clone());
        let context = ItemContext::new(engine, progress, state, &Arc::default(), outbox);
        context.go_ahead.get_or_init(|| true);
        // The results of an earlier command's checks must not stand in for this one's.
        context.end_commands()?;
        automator_fs::remove_folder(&context.folder())?;
        Ok(Self { context, remarks, _lock: lock })
    }

    /// Makes the worktree at `commit`, ready to run. It stays [unfinished](Lane::finish).
    fn make(&self, lane: &Lane<'_>, commit: &CommitId) -> Result<Workspace<'_>> {
        let (context, engine) = (&self.context, &self.context.engine);
        lane.move_away()?;
        lane.remove()?;
        let footprint = Workspace::in_checkout(context, Base::default()).footprint()?;
        let ready = furnish(&Source::of(engine)?, lane, commit, &footprint)?;
        // Its packages are copies of the checkout's.
        context
            .installed
            .borrow_mut()
            .extend(ready.checkout.head.map(|head| (lane.name().to_owned(), head)));
        let base = Base { lane: Some(ready.repo.root().to_owned()), ..Base::default() };
        let workspace = Workspace { context, base, repo: Some(ready.repo) };
        install(&workspace, commit, &[], true)?;
        Ok(workspace)
    }
}

/// What the worktree holds so far is no work.
fn take_baseline(workspace: &mut Workspace<'_>) -> Result<()> {
    workspace.base.git = workspace.repo()?.lane_baseline()?;
    workspace.base.since = Some(jiff::Timestamp::now());
    Ok(())
}

/// Whether `tip` is `commit`, or builds on it. Git may have dropped a commit that was rewritten.
fn holds(engine: &Engine, tip: &CommitId, commit: &CommitId) -> bool {
    engine.repo.as_ref().is_some_and(|repo| repo.is_ancestor(commit, tip).unwrap_or(false))
}
