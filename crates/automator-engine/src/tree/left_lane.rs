//! The worktrees of a run that will not go on. This needs no workflow and no policy, so it also
//! serves a run whose files are broken.

use automator_core::ItemId;
use automator_git::Repo;
use automator_runs::RunFolder;
use automator_secrets::Secrets;
use camino::Utf8Path;
use serde::Deserialize;

use super::base::Base;
use super::checkpoint::Inventory;
use super::lane::Lane;
use crate::progress::{Checkpoint, Entry, Progress};
use crate::words::turn_name;
use crate::{GateSettings, Result};

/// One worktree, with the item that was open in it.
pub struct LeftLane<'a> {
    checkout: &'a Repo,
    run: &'a RunFolder,
    lane: Lane<'a>,
    open: Option<OpenItem>,
}

struct OpenItem {
    id: ItemId,
    base: Base,
    turn: String,
    last: Option<Checkpoint>,
}

impl<'a> LeftLane<'a> {
    /// Every worktree that the run has a folder for.
    pub fn all(checkout: &'a Repo, run: &'a RunFolder, progress: &Progress) -> Result<Vec<Self>> {
        let mut lanes = Vec::new();
        for lane in Lane::all(checkout, run)? {
            let mut open = None;
            for state in progress.run.open_items().filter(|state| !state.baseline.is_null()) {
                let (id, base) = (state.item.id.clone(), Base::deserialize(&state.baseline)?);
                let is_here = |root| Lane::at(checkout, run, root).top == lane.top;
                if base.aside.is_none() && base.lane.as_deref().is_some_and(is_here) {
                    let last = progress.turns.get(&id).and_then(|turn| turn.checkpoint.clone());
                    open = Some(OpenItem { turn: turn_name(&id, state.turns), id, base, last });
                }
            }
            lanes.push(Self { checkout, run, lane, open });
        }
        Ok(lanes)
    }

    /// Its folder.
    pub fn path(&self) -> &Utf8Path {
        &self.lane.top
    }

    /// Whether it is a folder that git has forgotten, so that nothing can tell what it holds.
    pub fn is_unreadable(&self) -> Result<bool> {
        Ok(!self.lane.is_unfinished() && self.lane.open()?.is_none())
    }

    /// Whether it holds work that never landed.
    pub fn holds_work(&self) -> Result<bool> {
        Ok(self.work()?.is_some())
    }

    /// Saves that work, if there is any. Gives its ref, and the entry that tells the journal.
    pub fn save(&self, secrets: &Secrets) -> Result<Option<(String, Entry)>> {
        let (Some(open), Some((repo, inventory))) = (&self.open, self.work()?) else {
            return Ok(None);
        };
        let (baseline, last) = (&open.base.git, open.last.as_ref());
        let earlier = last.map(|last| &last.commit);
        let gate = GateSettings { secrets: secrets.clone(), ..GateSettings::default() };
        let saved = inventory.save(
            (&repo, self.checkout),
            baseline,
            (self.run, &open.turn),
            earlier,
            &gate,
        )?;
        let checkpoint = Checkpoint {
            commit: saved.commit,
            reference: saved.reference.clone(),
            digest: inventory.digest(&repo, baseline),
            with_work: last.and_then(|last| last.with_work.clone()),
        };
        Ok(Some((saved.reference, Entry::Checkpointed { item: open.id.clone(), checkpoint })))
    }

    /// Removes it with its branch. [Save](LeftLane::save) its work first.
    pub fn remove(&self) -> Result<()> {
        self.lane.remove()
    }

    fn work(&self) -> Result<Option<(Repo, Inventory)>> {
        let (Some(open), Some(repo)) = (&self.open, self.lane.open()?) else { return Ok(None) };
        let changes = repo.changes_since(&open.base.git, |_| false)?;
        let inventory = Inventory::sort(&repo, &open.base, changes, &|_| false)?;
        Ok((!inventory.is_empty()).then_some((repo, inventory)))
    }
}
