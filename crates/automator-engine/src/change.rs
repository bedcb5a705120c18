//! An item's own change, wherever it is. This needs no workflow and no policy, so it also serves a
//! run whose files are gone.

use automator_core::{ItemState, Phase};
use automator_git::{Patch, Repo};
use automator_runs::RunFolder;
use camino::Utf8Path;
use serde::Deserialize;

use crate::file_set::is_under;
use crate::tree::{Base, Inventory, Lane, WorkingCopy};
use crate::{Progress, Result};

/// Where an item's change is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeSource {
    /// In commits that have landed.
    Landed,
    /// Under the ref of work that was set aside.
    Saved,
    /// In the tree in which the item is worked on.
    UnderWay,
}

/// Reads the changes of one run's items.
pub struct ChangeReader<'a> {
    /// The user's checkout.
    pub checkout: &'a Repo,
    /// The run's private files.
    pub run: &'a RunFolder,
    /// The run.
    pub progress: &'a Progress,
    /// Whether the changes to an item's paperwork count too.
    pub with_paperwork: bool,
}

impl ChangeReader<'_> {
    /// The work that has not landed, if the item has any, and else each landing in its order.
    /// `None` if it has neither.
    pub fn read(&self, state: &ItemState) -> Result<Option<(ChangeSource, Vec<Patch>)>> {
        let record = self.progress.record_of(&state.item.id);
        let wanted = |path: &Utf8Path| self.with_paperwork || !is_under(path, &record.paperwork);
        let is_open = matches!(state.phase, Phase::Ready | Phase::Running(_));
        if is_open
            && let Some(patch) = self.in_tree(&Base::deserialize(&state.baseline)?, &wanted)?
        {
            return Ok(Some((ChangeSource::UnderWay, vec![patch])));
        }
        if let Phase::Aside { saved_ref: Some(name), .. } = &state.phase
            && let Some(copy) = WorkingCopy::of_saved(
                (self.checkout, self.run),
                self.progress,
                (&state.item.id, name),
            )?
        {
            return Ok(Some((
                ChangeSource::Saved,
                vec![uncommitted(&copy.repo, &copy.base, &wanted)?],
            )));
        }
        if let Some(name) = self.progress.unlanded_ref(state)
            && let Some(saved) = self.checkout.saved(&name)?
        {
            let source = if is_open { ChangeSource::UnderWay } else { ChangeSource::Saved };
            let patch = self.checkout.patch(saved.base(), &saved.commit, &wanted)?;
            return Ok(Some((source, vec![patch])));
        }
        let mut patches = Vec::new();
        for landing in &record.landings {
            patches.push(self.checkout.patch(landing.base.as_ref(), &landing.commit, &wanted)?);
        }
        Ok((!patches.is_empty()).then_some((ChangeSource::Landed, patches)))
    }

    /// `None` if the tree is gone.
    fn in_tree(&self, base: &Base, wanted: &dyn Fn(&Utf8Path) -> bool) -> Result<Option<Patch>> {
        let repo = match &base.lane {
            Some(root) => Lane::at(self.checkout, self.run, root).open()?,
            None => Some(self.checkout.clone()),
        };
        repo.map(|repo| uncommitted(&repo, base, wanted)).transpose()
    }
}

fn uncommitted(repo: &Repo, base: &Base, wanted: &dyn Fn(&Utf8Path) -> bool) -> Result<Patch> {
    let mut work = Inventory::of_tree(repo, base)?.changes.work;
    work.retain(|path| wanted(path));
    Ok(repo.patch_of_files(base.git.head.as_ref(), &work)?)
}
