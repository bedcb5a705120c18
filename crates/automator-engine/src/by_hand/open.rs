//! Finds or makes a folder that has an item's work, ready to run.

use std::sync::Arc;

use automator_core::{ItemState, Phase};
use automator_git::{CommitId, Saved};
use camino::Utf8PathBuf;
use serde::Deserialize;

use super::{Visit, holds, take_baseline};
use crate::item_record::{CopyRecord, ItemEntry};
use crate::tree::{Base, Inventory, Lane, WorkingCopy, Workspace, install, restore_private};
use crate::words::turn_name;
use crate::workflow::Tree;
use crate::{Engine, Error, Progress};

/// A folder with an item's work.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The project's root in it.
    pub root: Utf8PathBuf,
    /// What the person should know, as of an install that failed.
    pub remarks: Vec<String>,
}

/// The item's own tree while it is open, the checkout once that has its commit, and otherwise a
/// working copy. `None` if it has no work. `journal` must save the entry before it returns.
pub fn open_item<E: From<Error>>(
    (engine, progress): (&Arc<Engine>, &Progress),
    state: &ItemState,
    journal: impl FnOnce(ItemEntry) -> Result<(), E>,
) -> Result<Option<Opened>, E> {
    let (commit, saved) = match find_work(engine, progress, state)? {
        Work::Nowhere => return Ok(None),
        Work::In(root) => return Ok(Some(Opened { root, remarks: Vec::new() })),
        Work::At(commit, saved) => (commit, saved.map(|saved| *saved)),
    };
    let (checkout, visit) = (engine.checkout()?, Visit::begin(engine, progress, state)?);
    let (turn, what) =
        (turn_name(&state.item.id, state.turns), saved.as_ref().map_or("landed", |_| "saved"));
    let name = format!("{turn}-{what}");
    if let Some(record) = visit.context.record.copies.get(&name)
        && let Some(copy) = WorkingCopy::open(checkout, &engine.folder, record.clone())?
    {
        return Ok(Some(Opened { root: copy.repo.root().to_owned(), remarks: Vec::new() }));
    }
    let lane = Lane::for_a_person(checkout, &engine.folder, &name);
    let mut workspace = visit.make(&lane, &commit)?;
    let record = fill(&mut workspace, name, saved)?;
    // The journal first: a whole copy that it did not know of could never be told from an edited one.
    journal(ItemEntry::Copied(record))?;
    lane.finish()?;
    Ok(Some(Opened { root: workspace.root().to_owned(), remarks: visit.remarks.take() }))
}

enum Work {
    Nowhere,
    /// In a tree that exists.
    In(Utf8PathBuf),
    /// At this commit, with this saved work on top.
    At(CommitId, Option<Box<Saved>>),
}

fn find_work(engine: &Engine, progress: &Progress, state: &ItemState) -> crate::Result<Work> {
    let checkout = engine.checkout()?;
    if matches!(state.phase, Phase::Ready | Phase::Running(_)) {
        let root = Base::deserialize(&state.baseline)?.lane.unwrap_or_else(|| engine.root.clone());
        return Ok(if root.exists() { Work::In(root) } else { Work::Nowhere });
    }
    if matches!(state.phase, Phase::Opening | Phase::SettingAside { .. } | Phase::Parking { .. }) {
        return Ok(Work::Nowhere);
    }
    if let Some(name) = progress.unlanded_ref(state)
        && let Some(saved) = checkout.saved(&name)?
    {
        let base = saved.base().cloned().or(checkout.head()?).ok_or(Error::NoCommit)?;
        return Ok(Work::At(base, Some(Box::new(saved))));
    }
    let Some(landing) = progress.record_of(&state.item.id).landings.pop() else {
        return Ok(Work::Nowhere);
    };
    Ok(match checkout.head()? {
        Some(head) if holds(engine, &head, &landing.commit) => Work::In(engine.root.clone()),
        _ => Work::At(landing.commit, None),
    })
}

/// Brings the saved work in as uncommitted changes, and notes how the copy then is.
fn fill(
    workspace: &mut Workspace<'_>,
    name: String,
    saved: Option<Saved>,
) -> crate::Result<CopyRecord> {
    take_baseline(workspace)?;
    let (engine, repo) = (workspace.engine(), workspace.repo()?.clone());
    if let Some((saved, base)) = saved.as_ref().zip(workspace.base.git.head.clone()) {
        // What the set-up wrote would be in the way of the work's own version.
        for path in repo.changed_between(&base, &saved.commit)? {
            if workspace.base.git.scaffolding.remove(&path).is_some() {
                crate::file_set::put(
                    &repo.root().join(&path),
                    repo.file_at(&base, &path)?.as_deref(),
                )?;
            }
        }
        repo.restore(saved, &[])?;
        automator_git::restore_inner_work(&repo, engine.checkout()?, saved.inner())?;
        restore_private(&repo, &engine.folder, saved)?;
        let work = workspace.changes()?.work;
        install(workspace, &base, &work, false)?;
        for path in workspace.changes()?.work.into_iter().filter(|path| !work.contains(path)) {
            let print = repo.fingerprint(&path);
            workspace.base.git.scaffolding.insert(path, Some(print));
        }
    }
    Ok(CopyRecord {
        name,
        saved_ref: saved.map(|saved| saved.reference),
        digest: Inventory::of_tree(&repo, &workspace.base)?.digest(&repo, &workspace.base.git),
        base: serde_json::to_value(&workspace.base)?,
    })
}
