//! An open item's tree, and what it was like when the item opened.

use automator_core::ItemState;
use automator_git::{Baseline, Changes, CommitId, Repo};
use automator_text::Diagnostic;
use automator_workflows::{Site, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::plan::context::Context;

/// What the journal keeps as an item's baseline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footing {
    pub git: Baseline,
    /// The workflow's own.
    pub notes: Value,
    /// The project's root in the item's lane, if it has one.
    pub lane: Option<Utf8PathBuf>,
    /// The ref of the lane's work before it was last merged with the user's branch.
    pub unmerged: Option<String>,
    /// A person marked it done during a pause, so only the checks remain to doubt it.
    #[serde(default)]
    pub is_vouched_for: bool,
}

pub(crate) struct Workspace<'a> {
    context: &'a Context,
    state: &'a ItemState,
    pub footing: Footing,
    /// `None` for work that commits nothing.
    repo: Option<Repo>,
}

impl<'a> Workspace<'a> {
    pub fn of(context: &'a Context, state: &'a ItemState) -> Result<Self> {
        Self::with(context, state, Footing::deserialize(&state.baseline)?)
    }

    pub fn with(context: &'a Context, state: &'a ItemState, footing: Footing) -> Result<Self> {
        let repo = match &footing.lane {
            None => context.repo.clone(),
            Some(root) => {
                let gone = || {
                    Error::refused(
                        format!("its worktree `{root}` is gone"),
                        "put it back, or remove what is left of it and resume",
                    )
                };
                Some(context.main_repo()?.linked(root).ok_or_else(gone)?)
            }
        };
        Ok(Self { context, state, footing, repo })
    }

    pub fn site(&self) -> Site<'_> {
        Site::new(self, &self.state.item, &self.footing.notes, Timestamp::now())
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or_else(|| Error::failed("this work has no git repository"))
    }

    /// The baseline's commit, if `head` no longer builds on it.
    pub fn lost_baseline(&self, head: Option<&CommitId>) -> Result<Option<&CommitId>> {
        Ok(match (self.footing.git.head.as_ref(), head) {
            (Some(began), Some(head))
                if began == head || self.repo()?.is_ancestor(began, head)? =>
            {
                None
            }
            (began, _) => began,
        })
    }

    pub fn changes(&self) -> Result<Changes> {
        let Some(repo) = &self.repo else { return Ok(Changes::default()) };
        Ok(repo.changes_since(&self.footing.git, |path| self.context.records.holds(path))?)
    }
}

fn for_workflow(error: impl ToString) -> automator_workflows::Error {
    Diagnostic::new(error.to_string()).into()
}

impl Tree for Workspace<'_> {
    fn root(&self) -> &Utf8Path {
        self.footing.lane.as_deref().unwrap_or(self.context.project.root())
    }

    fn baseline_commit(&self) -> Option<&str> {
        self.footing.git.head.as_ref().map(CommitId::as_str)
    }

    fn changed(&self) -> automator_workflows::Result<Vec<Utf8PathBuf>> {
        Ok(self.changes().map_err(for_workflow)?.work)
    }

    fn is_ignored(&self, path: &Utf8Path) -> automator_workflows::Result<bool> {
        self.repo.as_ref().map_or(Ok(false), |repo| repo.is_ignored(path).map_err(for_workflow))
    }

    fn fingerprint(
        &self,
        ignore: &dyn Fn(&Utf8Path) -> bool,
    ) -> automator_workflows::Result<String> {
        let Some(repo) = &self.repo else { return Ok(String::new()) };
        let paths = self.changed()?.into_iter().filter(|path| !ignore(path));
        let prints: Vec<_> = paths.map(|path| (repo.fingerprint(&path), path)).collect();
        Ok(automator_policy::Digest::of(&serde_json::to_string(&prints)?).to_string())
    }
}
