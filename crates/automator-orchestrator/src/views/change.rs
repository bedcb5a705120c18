//! An item's own change: landed, set aside or under way.

use automator_core::ItemState;
use automator_engine::{ChangeReader, ChangeSource};
use automator_secrets::Secrets;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::record::files::RunFiles;
use crate::record::items::CommittingRun;

/// What one item has changed. As JSON, it is what `diff --json` prints.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemChange {
    /// The item.
    pub item: String,
    /// Where the change is.
    pub state: ChangeState,
    /// The files, by their paths from the project's root.
    pub files: Vec<FileChange>,
    /// In git's unified format, with `[secret]` for the secrets that the run knows of. An item that
    /// landed twice has both changes, the older first.
    pub patch: String,
}

/// Where an [`ItemChange`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeState {
    /// In the item's commits.
    Landed,
    /// In the work that was saved when it was set aside.
    SetAside,
    /// In the tree in which it is worked on.
    UnderWay,
}

/// One file of an [`ItemChange`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileChange {
    /// The file.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: Utf8PathBuf,
    /// The lines that it gained.
    pub added: u64,
    /// The lines that it lost.
    pub removed: u64,
}

pub(crate) fn change_of(stored: &RunFiles, name: &str, with_paperwork: bool) -> Result<ItemChange> {
    let run = CommittingRun::read(stored)?;
    let (state, secrets) = (run.item(name)?, stored.secrets(&run.state));
    let id = &state.item.id;
    read(&run, state, with_paperwork, &secrets)?.ok_or_else(|| {
        match &run.state.progress.record_of(id).undone_by {
            Some(commit) => Error::refused(
                format!("the code of {id} was taken out"),
                format!("`git show {}` shows it", commit.short()),
            ),
            None => Error::refused(
                format!("{id} has changed nothing in this run"),
                "`story-automator status` shows how far it is",
            ),
        }
    })
}

/// The change of each item that has one, without paperwork. A change that git has lost is left out.
pub(crate) fn all_changes(stored: &RunFiles) -> Vec<ItemChange> {
    let Ok(run) = CommittingRun::read(stored) else { return Vec::new() };
    let (items, secrets) = (run.state.progress.run.items(), stored.secrets(&run.state));
    items.filter_map(|state| read(&run, state, false, &secrets).ok().flatten()).collect()
}

fn read(
    run: &CommittingRun,
    state: &ItemState,
    with_paperwork: bool,
    secrets: &Secrets,
) -> Result<Option<ItemChange>> {
    let (checkout, progress) = (&run.repo, &run.state.progress);
    let reader = ChangeReader { checkout, run: &run.files.folder, progress, with_paperwork };
    let Some((source, patches)) = reader.read(state)? else { return Ok(None) };
    let (mut files, mut text) = (Vec::<FileChange>::new(), String::new());
    for patch in patches {
        text += &patch.text;
        let earlier = files.len();
        for (path, added, removed) in patch.files {
            match files[..earlier].iter_mut().find(|file| file.path == path) {
                Some(file) => {
                    (file.added, file.removed) = (file.added + added, file.removed + removed)
                }
                None => files.push(FileChange { path, added, removed }),
            }
        }
    }
    Ok(Some(ItemChange {
        item: state.item.id.to_string(),
        state: match source {
            ChangeSource::Landed => ChangeState::Landed,
            ChangeSource::Saved => ChangeState::SetAside,
            ChangeSource::UnderWay => ChangeState::UnderWay,
        },
        files,
        patch: secrets.redact(&text).into_owned(),
    }))
}
