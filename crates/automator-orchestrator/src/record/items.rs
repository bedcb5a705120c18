//! Finds an item by the name that a person typed: in one run, or among all of a project's.

use automator_core::ItemState;
use automator_git::Repo;
use automator_workflows::kind::KindSpec;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::record::files::RunFiles;
use crate::record::find::{find_run, find_runs};
use crate::record::journal::RunState;

/// A run whose items end in commits, as its journal has it.
pub(crate) struct CommittingRun {
    pub files: RunFiles,
    pub state: RunState,
    pub spec: KindSpec,
    pub repo: Repo,
}

impl CommittingRun {
    pub fn read(files: &RunFiles) -> Result<Self> {
        let (project, name) = (&files.project, files.state_file());
        let Some(state) = files.run_state()? else {
            let cause = format!("{name} has no journal, so nothing tells which work is whose");
            return Err(Error::refused(cause, "`git log` shows the commits"));
        };
        let spec = project.kinds().spec(&state.work()?.kind);
        if !spec.commits {
            let cause = format!("the work of {name} ends in no commits");
            return Err(Error::refused(cause, "`story-automator logs` shows what it did"));
        }
        let repo = project.repo(&project.git())?;
        Ok(Self { files: files.clone(), state, spec, repo })
    }

    pub fn item(&self, name: &str) -> Result<&ItemState> {
        item_in(&self.state, &self.spec, name)
    }
}

pub(crate) fn item_in<'a>(
    run_state: &'a RunState,
    spec: &KindSpec,
    name: &str,
) -> Result<&'a ItemState> {
    let run = &run_state.progress.run;
    let id = spec.find_item(run.plan().items().iter().map(|item| &item.id), name);
    id.and_then(|id| run.item(id)).ok_or_else(|| {
        let cause = format!("this run has no item `{name}`");
        Error::refused(cause, "`story-automator status` lists its items")
    })
}

/// The latest run that has this item, an unfinished one first. Without any, it is the default run.
pub(crate) fn run_with_item(project: &ProjectDir, name: &str) -> Result<RunFiles> {
    let (mut runs, _) = find_runs(project)?;
    runs.sort_by_cached_key(|run| run.ending().is_some());
    let has_item = |files: &RunFiles| {
        let Ok(Some(state)) = files.run_state() else { return false };
        let Ok(spec) = state.work().map(|work| project.kinds().spec(&work.kind)) else {
            return false;
        };
        // A run that found the item done already knows nothing of its work.
        item_in(&state, &spec, name).is_ok_and(|item| item.attempts > 0 || !item.is_settled())
    };
    runs.into_iter().find(has_item).map_or_else(|| find_run(project, None), Ok)
}
