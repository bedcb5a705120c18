//! Removes what finished runs have left. Journals stay, and so does all of an unfinished run.

use std::collections::BTreeSet;

use automator_core::Phase;
use automator_git::Repo;
use automator_runs::safe_name;
use camino::Utf8Path;
use serde::Serialize;

use crate::error::Result;
use crate::old_engine::lane_branch;
use crate::project::dir::ProjectDir;
use crate::project::scratch::remove_folder;
use crate::record::files::RunFiles;
use crate::record::journal::RunState;

/// How far [`Project::clean`](crate::Project::clean) goes. The default only lists.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cleaning {
    /// Removes what it lists.
    pub remove: bool,
    /// Includes saved work that never landed.
    pub saved_work: bool,
}

/// Something that a finished run has left.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Leftover {
    /// What it is.
    pub kind: LeftoverKind,
    /// Its folder or its git ref.
    pub name: String,
    /// Why it stays, if it does.
    pub stays_because: Option<String>,
    /// It is a worktree with work that never landed. That is saved under a ref before it goes.
    pub holds_work: bool,
    /// That ref, once it has been made.
    pub saved_ref: Option<String>,
}

/// The kinds of [`Leftover`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeftoverKind {
    /// A lane's worktree, with its branch.
    Worktree,
    /// The prompts and logs of a run's attempts.
    Logs,
    /// A git ref with saved work.
    SavedRef,
}

impl Leftover {
    fn new(kind: LeftoverKind, name: impl ToString) -> Self {
        Self {
            kind,
            name: name.to_string(),
            stays_because: None,
            holds_work: false,
            saved_ref: None,
        }
    }
}

pub(crate) fn clean_runs(project: &ProjectDir, cleaning: Cleaning) -> Result<Vec<Leftover>> {
    let (repo, mut leftovers) = (Repo::open(project.root(), &project.git())?, Vec::new());
    for folder in project.store().runs()? {
        // Without a readable journal, nothing shows that a run is over.
        let Ok(Some(run_state)) = RunState::read(&folder) else { continue };
        let run = RunFiles::at(project, project.root().join(&run_state.setup.document));
        if run.folder != folder || run.is_live() || !(run.is_closed() || run.ending().is_some()) {
            continue;
        }
        let _owned = cleaning.remove.then(|| run.own()).transpose()?;
        leftovers.extend(sweep_run(&run, repo.as_ref(), &run_state, cleaning)?);
    }
    Ok(leftovers)
}

pub(crate) fn saved_work(stored: &RunFiles) -> Result<Vec<String>> {
    let Some(repo) = Repo::open(stored.project.root(), &stored.project.git())? else {
        return Ok(Vec::new());
    };
    Ok(repo.saved_refs_under(stored.folder.name())?)
}

fn sweep_run(
    stored: &RunFiles,
    repo: Option<&Repo>,
    run_state: &RunState,
    cleaning: Cleaning,
) -> Result<Vec<Leftover>> {
    let mut leftovers = Vec::new();
    if let Some(repo) = repo {
        // Listed first, so that what is saved in this sweep outlives it.
        let refs = repo.saved_refs_under(stored.folder.name())?;
        for top in automator_fs::list(&stored.folder.worktrees())? {
            let mut leftover = Leftover::new(LeftoverKind::Worktree, &top);
            if let Err(error) = sweep_worktree(stored, repo, &top, cleaning, &mut leftover) {
                leftover.stays_because = Some(error.to_string());
            }
            leftovers.push(leftover);
        }
        leftovers.extend(sweep_refs(repo, &refs, run_state, cleaning)?);
    }
    let logs = stored.folder.path().join("attempts");
    if logs.exists() {
        leftovers.push(Leftover::new(LeftoverKind::Logs, &logs));
    }
    if cleaning.remove {
        remove_folder(&logs)?;
        // It tells a worktree's work from the rest.
        if automator_fs::list(&stored.folder.worktrees())?.is_empty() {
            remove_folder(&stored.folder.path().join("turns"))?;
        }
    }
    Ok(leftovers)
}

fn sweep_worktree(
    stored: &RunFiles,
    repo: &Repo,
    top: &Utf8Path,
    cleaning: Cleaning,
    leftover: &mut Leftover,
) -> Result<()> {
    let work = stored.left_work(repo, top)?;
    leftover.holds_work = work.is_some();
    if cleaning.remove {
        leftover.saved_ref = work.map(|work| work.save()).transpose()?;
        repo.remove_worktree(top)?;
        remove_folder(top)?;
        repo.delete_branch(&lane_branch(&stored.folder, top.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

fn sweep_refs(
    repo: &Repo,
    refs: &[String],
    run_state: &RunState,
    cleaning: Cleaning,
) -> Result<Vec<Leftover>> {
    let done = run_state.run.items().filter(|state| state.phase == Phase::Done);
    let done: BTreeSet<String> = done.map(|state| safe_name(state.item.id.as_str())).collect();
    let has_landed = |name: &str| {
        let turn = name.rsplit('/').next().and_then(|turn| turn.rsplit_once("-try"));
        // Those two kinds hold what no retry has brought back.
        turn.is_some_and(|(item, rest)| {
            done.contains(item) && !rest.contains("-left-") && !rest.contains("-replaced-")
        })
    };
    let sweep = |name: &String| {
        let mut leftover = Leftover::new(LeftoverKind::SavedRef, name);
        if !cleaning.saved_work && !has_landed(name) {
            leftover.stays_because = Some("its work never landed".to_owned());
        } else if cleaning.remove {
            repo.delete_saved(name)?;
        }
        Ok(leftover)
    };
    refs.iter().map(sweep).collect()
}
