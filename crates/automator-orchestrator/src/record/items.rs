//! Finds an item by the name that a person typed: in one run, or among all of a project's.

use std::collections::BTreeMap;

use automator_core::{ItemId, ItemState};
use automator_git::Repo;
use automator_workflows::kind::KindSpec;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::record::files::RunFiles;
use crate::record::find::{find_run, find_runs};
use crate::record::journal::RunState;
use crate::record::work::Work;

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

    /// Whether the same name means the same item in that run.
    pub fn shares_backlog_with(&self, other: &RunState) -> bool {
        let works = self.state.work().ok().zip(other.work().ok());
        works.is_some_and(|(own, other)| own.has_same_backlog(other, &self.spec))
    }

    /// A later run that is to work on the item, or has landed more of it. This one then knows only
    /// a part of its work.
    pub fn successor(&self, item: &ItemId) -> Result<Option<RunFiles>> {
        let has_taken_over = |files: &RunFiles| {
            let Ok(Some(other)) = files.run_state() else { return false };
            let is_due = other.progress.run.item(item).is_some_and(|it| !it.is_settled());
            let known = self.state.progress.record_of(item).landings;
            let has_landed =
                other.progress.record_of(item).landings.iter().any(|it| !known.contains(it));
            files.folder.name() != self.files.folder.name()
                && other.setup.created_at >= self.state.setup.created_at
                && self.shares_backlog_with(&other)
                && (has_landed || (is_due && files.ending().is_none()))
        };
        Ok(find_runs(&self.files.project)?.0.into_iter().find(has_taken_over))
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
        Error::refused(cause, "`story-automator status` lists its items, and `list` the other runs")
    })
}

/// The latest run that has this item, an unfinished one first. Without any, it is the default run.
///
/// Every checklist has a group 1, so of each kind only the latest backlog is searched.
pub(crate) fn run_with_item(project: &ProjectDir, name: &str) -> Result<RunFiles> {
    let (mut runs, _) = find_runs(project)?;
    runs.sort_by_cached_key(|run| run.ending().is_some());
    let mut latest: BTreeMap<String, Work> = BTreeMap::new();
    for files in runs {
        let Ok(Some(state)) = files.run_state() else { continue };
        let Ok(work) = state.work() else { continue };
        let spec = project.kinds().spec(&work.kind);
        let of_kind = latest.entry(work.kind.clone()).or_insert_with(|| work.clone());
        // A run that found the item done already knows nothing of its work.
        let has_item =
            item_in(&state, &spec, name).is_ok_and(|it| it.attempts > 0 || !it.is_settled());
        if has_item && work.has_same_backlog(of_kind, &spec) {
            return Ok(files);
        }
    }
    find_run(project, None)
}
