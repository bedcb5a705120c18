//! Migrates a run whose journal has format 1. Such a run kept its progress within a job in loose
//! files under `turns/`, and had no branch of its own.

use automator_core::{Event, ItemState, Phase, Status};
use automator_git::{Baseline, Conflict, Move, Repo};
use automator_runs::RunFolder;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::file_set::FileSet;
use crate::progress::UsersBranch;
use crate::tree::{Aside, Base, PendingMove, joined};
use crate::words::turn_name;
use crate::workflow::SharedFile;
use crate::{Entry, Progress, Result};

/// `lane.json`.
#[derive(Deserialize)]
struct LaneRecord {
    shared: FileSet,
    #[serde(rename = "footing")]
    base: Option<Base>,
    pending: Option<Pending>,
    marked: Vec<Utf8PathBuf>,
    unmarked: Vec<Utf8PathBuf>,
}

#[derive(Deserialize)]
struct Pending {
    plan: Move,
    shared: Edited,
}

/// A lane's changes to the shared files.
#[derive(Deserialize)]
struct Edited {
    base: FileSet,
    lane: FileSet,
}

/// The entries that say what the loose files of a run of format 1 said. Any other run gets none.
pub fn upgrade(
    checkout: &Repo,
    run: &RunFolder,
    progress: &Progress,
    shared: &[SharedFile],
) -> Result<Vec<Entry>> {
    if *progress.run.status() == Status::Ready || progress.is_current_format {
        return Ok(Vec::new());
    }
    // Nobody has tried this project's checks in a lane, and an agent may be at work in the checkout.
    let mut entries = vec![Entry::StaysInPlace];
    if let Some(name) = read::<Option<String>>(&run.path().join("branch.json"))? {
        let tip = name.as_ref().map_or("HEAD".to_owned(), |name| format!("refs/heads/{name}"));
        if let Some(seen) = checkout.resolve(&tip)? {
            let users = UsersBranch {
                name,
                start: seen.clone(),
                seen,
                landed: None,
                superseded: Default::default(),
                is_apart: false,
            };
            entries.push(Entry::UsersBranch(users));
        }
    }
    for state in progress.run.open_items() {
        if let Some(base) = base_of(checkout, run, state, shared)? {
            let (item, baseline) = (state.item.id.clone(), serde_json::to_value(base)?);
            entries.push(Event::BaselineMoved { item, baseline }.into());
        }
    }
    entries.push(Entry::Format2);
    Ok(entries)
}

fn base_of(
    checkout: &Repo,
    run: &RunFolder,
    state: &ItemState,
    shared: &[SharedFile],
) -> Result<Option<Base>> {
    let turn = state.turns + u32::from(state.phase == Phase::Opening);
    let name = turn_name(&state.item.id, turn);
    let folder = run.path().join("turns").join(&name);
    if state.phase == Phase::Opening {
        // A lane that was being opened holds no work, and is made anew.
        let git = read::<Baseline>(&folder.join("baseline.json"))?.filter(|_| state.lane.is_none());
        return Ok(git.map(|git| Base {
            git,
            turn,
            since: Some(Timestamp::now()),
            ..Base::default()
        }));
    }
    let mut base = Base::deserialize(&state.baseline)?;
    if let Some(record) = read::<LaneRecord>(&folder.join("lane.json"))? {
        base = lane_base(checkout, record, base, shared)?;
    }
    // The lane's record was written once the lane had its copies of ignored files.
    let began = folder.join("baseline.json").metadata().and_then(|file| file.modified()).ok();
    base.since = Some(began.and_then(|time| time.try_into().ok()).unwrap_or_else(Timestamp::now));
    base.turn = turn;

    let attempts = state.attempts;
    let saved = checkout.saved(&format!("{}/{name}-{attempts}", run.name()))?;
    if let Some((saved_ref, history)) = read(&folder.join("taken-out.json"))? {
        base.aside = Some(Aside { attempts, saved_ref, history, is_out: true, ..Aside::default() });
    } else if let Some(saved) = saved.filter(|_| state.lane.is_none()) {
        let history = read(&folder.join(format!("kept-{attempts}.json")))?.unwrap_or_default();
        base.aside =
            Some(Aside { attempts, saved_ref: saved.reference, history, ..Aside::default() });
    }
    Ok(Some(base))
}

fn lane_base(
    checkout: &Repo,
    record: LaneRecord,
    journalled: Base,
    shared: &[SharedFile],
) -> Result<Base> {
    let mut base = record.base.unwrap_or(journalled);
    let conflict =
        |marked| move |path| Conflict::deserialize(json!({"path": path, "marked": marked}));
    let conflicts = record.marked.into_iter().map(conflict(true));
    let conflicts = conflicts.chain(record.unmarked.into_iter().map(conflict(false)));
    base.conflicts = conflicts.collect::<serde_json::Result<_>>()?;
    for path in record.shared.paths() {
        let is_tracked = match &base.git.head {
            Some(head) => checkout.has_path(head, path)?,
            None => false,
        };
        base.uncommitted_shared.extend((!is_tracked).then(|| path.clone()));
    }
    if let Some(Pending { plan, shared: edited }) = record.pending {
        let mut write = FileSet::default();
        for file in shared {
            let [got, lane, landed] = [&edited.base, &edited.lane, &record.shared]
                .map(|files| files.get(&file.path).map(<[u8]>::to_vec));
            if let Some(bytes) = joined(file, got, lane, landed) {
                write.insert(file.path.clone(), bytes);
            }
        }
        base.pending = Some(PendingMove { plan, write, remove: Vec::new() });
    }
    base.given = record.shared;
    Ok(base)
}

fn read<T: DeserializeOwned>(file: &Utf8Path) -> Result<Option<T>> {
    let bytes = automator_fs::read_if_present(file)?;
    Ok(bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose()?)
}
