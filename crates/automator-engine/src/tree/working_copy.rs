//! A worktree in which a person tries an item's work. It is no lane: no agent works in it, and it
//! is never removed while it holds edits that are saved nowhere else.

use std::time::Duration;

use automator_core::ItemId;
use automator_fs::Lock;
use automator_git::Repo;
use automator_runs::RunFolder;
use automator_secrets::Secrets;
use camino::Utf8PathBuf;
use serde::Deserialize;

use super::base::Base;
use super::checkpoint::Inventory;
use super::lane::Lane;
use crate::item_record::{CopyRecord, ItemEntry};
use crate::progress::Progress;
use crate::{GateSettings, Result};

/// A working copy that exists.
pub struct WorkingCopy<'a> {
    checkout: &'a Repo,
    run: &'a RunFolder,
    pub(crate) repo: Repo,
    pub(crate) base: Base,
    record: CopyRecord,
}

impl<'a> WorkingCopy<'a> {
    /// The copy that was made of an item's saved work, if there is one.
    pub fn of_saved(
        (checkout, run): (&'a Repo, &'a RunFolder),
        progress: &Progress,
        (item, saved_ref): (&ItemId, &str),
    ) -> Result<Option<Self>> {
        let mut copies = progress.record_of(item).copies.into_values();
        let record = copies.find(|copy| copy.saved_ref.as_deref() == Some(saved_ref));
        record.map_or(Ok(None), |record| Self::open(checkout, run, record))
    }

    pub(crate) fn open(
        checkout: &'a Repo,
        run: &'a RunFolder,
        record: CopyRecord,
    ) -> Result<Option<Self>> {
        let Some(repo) = Lane::for_a_person(checkout, run, &record.name).open()? else {
            return Ok(None);
        };
        let base = Base::deserialize(&record.base)?;
        Ok(Some(Self { checkout, run, repo, base, record }))
    }

    /// What it holds, if a person has changed that since it was made or last saved.
    fn edited(&self) -> Result<Option<Inventory>> {
        let inventory = Inventory::of_tree(&self.repo, &self.base)?;
        let is_edited = inventory.digest(&self.repo, &self.base.git) != self.record.digest;
        Ok(is_edited.then_some(inventory))
    }

    /// Puts a person's edits into the saved work, whose earlier state stays in its history. Gives
    /// the entry that tells the journal, if there were any.
    pub fn save_edits(&self, secrets: &Secrets) -> Result<Option<ItemEntry>> {
        let (Some(name), Some(mut inventory)) = (&self.record.saved_ref, self.edited()?) else {
            return Ok(None);
        };
        let (baseline, earlier) = (&self.base.git, self.checkout.saved(name)?);
        let digest = inventory.digest(&self.repo, baseline);
        if let Some(earlier) = earlier.as_ref().filter(|_| inventory.changes.head == baseline.head)
        {
            // The agent's own commits still have their say in the item's message.
            inventory.changes.head = earlier.head().cloned();
        }
        let mut parts = name.rsplit('/');
        let (turn, run_name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        // Work that an earlier run saved keeps its private files in that run's folder.
        let earlier_run = self.run.siblings()?.into_iter().find(|run| run.name() == run_name);
        let place = (earlier_run.as_ref().unwrap_or(self.run), turn);
        let earlier = earlier.as_ref().map(|saved| &saved.commit);
        let gate = GateSettings { secrets: secrets.clone(), ..GateSettings::default() };
        inventory.save((&self.repo, self.checkout), baseline, place, earlier, &gate)?;
        Ok(Some(ItemEntry::Copied(CopyRecord { digest, ..self.record.clone() })))
    }

    /// The folders that were made for a person, each with whether it must stay because it has edits
    /// that are saved nowhere else. With `remove`, the others go.
    pub fn sweep(
        checkout: &Repo,
        run: &RunFolder,
        progress: &Progress,
        remove: bool,
    ) -> Result<Vec<(Utf8PathBuf, bool)>> {
        let lanes = Lane::all_for_a_person(checkout, run)?;
        if lanes.is_empty() {
            return Ok(Vec::new());
        }
        // A command that holds the lock is making one, and is not waited for.
        let Some(_lock) = Lock::try_acquire(&Self::lock_file(run), Duration::ZERO)? else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        for lane in lanes {
            let record = progress.copies().find(|copy| copy.name == lane.name()).cloned();
            let copy = record.map(|record| WorkingCopy::open(checkout, run, record)).transpose()?;
            let stays = match copy.flatten() {
                Some(copy) => copy.edited()?.is_some(),
                None => !lane.is_unfinished(),
            };
            if remove && !stays {
                lane.remove()?;
            }
            found.push((lane.top, stays));
        }
        Ok(found)
    }

    /// Whoever makes or removes a worktree for a person holds this.
    pub(crate) fn lock_file(run: &RunFolder) -> Utf8PathBuf {
        run.path().join("by-hand.lock")
    }
}
