//! Removes what finished runs have left. Journals stay, and so does all of an unfinished run.

use std::collections::BTreeSet;

use automator_core::{Event, Outcome, Record};
use automator_engine::{LeftLane, Progress, TrialLane, WorkingCopy};
use automator_git::Repo;
use automator_runs::safe_name;

use serde::Serialize;

use crate::error::Result;
use crate::project::dir::{ProjectDir, lock_tree};
use crate::record::files::RunFiles;
use crate::record::journal::RunState;
use crate::record::secrets::project_secrets;
use crate::runs::left_lanes::upgraded;
use automator_fs::remove_folder;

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
    /// Files of agents that are kept outside git: secrets, and very large ones.
    KeptFiles,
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
    if let Some(repo) = repo.as_ref().filter(|_| cleaning.remove)
        && let Ok(_lock) = lock_tree(repo)
    {
        TrialLane::remove_abandoned(repo, &project.store().run("none"))?;
    }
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
    let (mut refs, landed) =
        (repo.saved_refs_under(stored.folder.name())?, landed(&stored.history()?));
    refs.retain(|name| !has_landed(name, &landed));
    Ok(refs)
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
        let mut refs = repo.saved_refs_under(stored.folder.name())?;
        let progress = upgraded(stored, repo, &run_state.progress)?;
        for lane in LeftLane::all(repo, &stored.folder, &progress)? {
            let mut leftover = Leftover::new(LeftoverKind::Worktree, lane.path());
            if let Err(error) = sweep_worktree(&stored.project, &lane, cleaning, &mut leftover) {
                leftover.stays_because = Some(error.to_string());
            }
            refs.retain(|name| {
                !leftover.saved_ref.as_ref().is_some_and(|saved| name.starts_with(saved))
            });
            leftovers.push(leftover);
        }
        for (path, stays) in WorkingCopy::sweep(repo, &stored.folder, &progress, cleaning.remove)? {
            let mut leftover = Leftover::new(LeftoverKind::Worktree, path);
            leftover.stays_because = stays.then(|| {
                "it has edits of yours; `git worktree remove --force` drops them".to_owned()
            });
            leftovers.push(leftover);
        }
        leftovers.extend(sweep_refs(repo, &refs, &stored.history()?, cleaning)?);
    }
    let kept = stored.folder.kept();
    if !automator_fs::list(&kept)?.is_empty() {
        let mut leftover = Leftover::new(LeftoverKind::KeptFiles, &kept);
        if !cleaning.saved_work {
            leftover.stays_because = Some("no commit holds these files".to_owned());
        } else if cleaning.remove && leftovers.iter().all(|it| !it.holds_work) {
            remove_folder(&kept)?;
        }
        leftovers.push(leftover);
    }
    let logs = stored.folder.path().join("attempts");
    if logs.exists() {
        leftovers.push(Leftover::new(LeftoverKind::Logs, &logs));
    }
    if cleaning.remove {
        remove_folder(&logs)?;
        // In a run of format 1, it tells a worktree's work from the rest.
        if automator_fs::list(&stored.folder.worktrees())?.is_empty() {
            remove_folder(&stored.folder.path().join("turns"))?;
        }
    }
    Ok(leftovers)
}

fn sweep_worktree(
    project: &ProjectDir,
    lane: &LeftLane<'_>,
    cleaning: Cleaning,
    leftover: &mut Leftover,
) -> Result<()> {
    if lane.is_unreadable()? && !cleaning.saved_work {
        leftover.stays_because = Some("git has forgotten it, so it may hold work".to_owned());
        return Ok(());
    }
    leftover.holds_work = lane.holds_work()?;
    if cleaning.remove {
        leftover.saved_ref = lane.save(&project_secrets(project))?.map(|(saved_ref, _)| saved_ref);
        lane.remove()?;
    }
    Ok(())
}

fn sweep_refs(
    repo: &Repo,
    refs: &[String],
    history: &[Record],
    cleaning: Cleaning,
) -> Result<Vec<Leftover>> {
    let (landed, kept) = (&landed(history), kept_refs(history));
    let (mut leftovers, mut going) = (Vec::new(), Vec::new());
    for name in refs {
        let mut leftover = Leftover::new(LeftoverKind::SavedRef, name);
        let stays_because = if cleaning.saved_work {
            None
        } else if !has_landed(name, landed) {
            Some("its work never landed")
        } else {
            kept.contains(name.as_str()).then_some("it has ignored files that no commit has")
        };
        going.extend(stays_because.is_none().then(|| name.clone()));
        leftover.stays_because = stays_because.map(str::to_owned);
        leftovers.push(leftover);
    }
    if cleaning.remove && !going.is_empty() {
        repo.delete_saved(&going)?;
    }
    Ok(leftovers)
}

/// The items that the run committed, as they are called in the names of refs.
fn landed(history: &[Record]) -> BTreeSet<String> {
    Progress::landed(history).iter().map(|item| safe_name(item.as_str())).collect()
}

fn has_landed(name: &str, landed: &BTreeSet<String>) -> bool {
    let turn = name.rsplit('/').next().and_then(|turn| turn.rsplit_once("-try"));
    // These kinds hold what no retry has brought back, or what no commit here can hold.
    let is_apart =
        |rest: &str| ["-left-", "-replaced-", "-inner-"].iter().any(|it| rest.contains(it));
    turn.is_some_and(|(item, rest)| landed.contains(item) && !is_apart(rest))
}

/// The checkpoints that have files which their items' commits lack.
fn kept_refs(history: &[Record]) -> BTreeSet<&str> {
    let mut refs = BTreeSet::new();
    for record in history {
        if let Event::AttemptEnded { outcome: Outcome::Proven(proof), .. } = &record.event {
            refs.extend(proof.gate.as_ref().and_then(|gate| gate.kept_ref.as_deref()));
        }
    }
    refs
}
