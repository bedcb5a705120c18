//! What is checked before anything is written or spent. It refuses only what cannot work.

use std::collections::BTreeSet;

use automator_core::{AgentName, StepName};
use automator_git::{Repo, Version};
use automator_workflows::bmad::Pipeline;
use camino::Utf8PathBuf;

use crate::context::Context;
use crate::jobs::listed;
use crate::work::Work;
use crate::{Error, Result};

/// From BMAD 6.11, the build skill runs this through `uv` before anything else.
pub(crate) const RENDER_SCRIPT: &str = "_bmad/scripts/render_skill.py";

pub(crate) fn not_installed(program: &str) -> Error {
    Error::refused(
        format!("the agent's program `{program}` is not installed, or not on PATH"),
        "install it, or choose another with `--agent` or `--ai-command`",
    )
}

pub(crate) fn check_identity(repo: &Repo) -> Result<()> {
    let hint = "set `git config user.name` and `git config user.email`";
    repo.has_identity()?
        .then_some(())
        .ok_or_else(|| Error::refused("git has no identity to commit with", hint))
}

/// A key that cannot sign would otherwise be found out only once an item has been paid for.
pub(crate) fn check_signing(repo: &Repo) -> Result<()> {
    repo.try_signing().map_err(|error| {
        Error::refused(
            format!("git is set to sign commits, and cannot: {error}"),
            "unlock the key so that it needs no prompt, or set `git config commit.gpgSign false`",
        )
    })
}

impl Context {
    /// Each step that an agent will do, with each agent that may do it.
    pub(crate) fn duties(&self) -> Vec<(StepName, AgentName)> {
        let waived = self.waived();
        let steps: BTreeSet<&StepName> = self
            .plan
            .items()
            .iter()
            .flat_map(|item| &item.expected)
            .filter(|step| !waived.contains_key(step))
            .collect();
        steps
            .into_iter()
            .flat_map(|step| self.agents_of(step).into_iter().map(|agent| (step.clone(), agent)))
            .collect()
    }

    pub(crate) fn working_agents(&self) -> BTreeSet<AgentName> {
        self.duties().into_iter().map(|(_, agent)| agent).collect()
    }

    pub(crate) fn uses_build_skill(&self) -> bool {
        matches!(&self.work, Work::Stories(stories) if stories.pipeline == Some(Pipeline::Build))
    }

    /// Whether the agents and their skills are there.
    pub(crate) fn check_staff(&self) -> Result<()> {
        let (host, root) = (self.project.host(), self.project.root());
        let launcher = self.policy.agents.launcher.first();
        for name in
            self.working_agents().iter().filter(|name| !host.agents.contains_key(name.as_str()))
        {
            // Behind a launcher, the agent may well be installed somewhere else.
            let program = launcher.map_or(self.staff.agent(name)?.program(), String::as_str);
            if host.which(program, root).is_none() {
                return Err(not_installed(program));
            }
        }
        self.duties().iter().try_for_each(|(step, agent)| self.check_skill(agent, step))?;
        if self.uses_build_skill()
            && root.join(RENDER_SCRIPT).exists()
            && host.which("uv", root).is_none()
        {
            return Err(Error::refused(
                "BMAD's build skill needs `uv`, which is not on PATH",
                "install it, for example with `pipx install uv`",
            ));
        }
        Ok(())
    }

    /// Whether git can commit here.
    pub(crate) fn check_git(&self) -> Result<()> {
        let Some(repo) = &self.repo else { return Ok(()) };
        self.git.require(if self.lanes() > 1 {
            Version::MINIMUM_FOR_MERGES
        } else {
            Version::MINIMUM
        })?;
        check_identity(repo)?;
        match repo.operation_in_progress() {
            Some(operation) => Err(Error::refused(
                format!("git is in the middle of a {operation}"),
                "finish or abort it first",
            )),
            None if self.lanes() > 1 && repo.head()?.is_none() => {
                Err(Error::refused("lanes need a first commit", "commit what is there"))
            }
            None => Ok(()),
        }
    }

    /// The paths with uncommitted changes, ours aside.
    pub(crate) fn dirty_paths(&self) -> Result<Vec<Utf8PathBuf>> {
        let mut paths =
            self.repo.as_ref().map(Repo::changed_paths).transpose()?.unwrap_or_default();
        paths.retain(|path| !self.records.holds(path));
        Ok(paths)
    }

    /// Whether the tree may be taken over as it is. `adopter` is the item that its changes go to.
    pub(crate) fn check_tree(&self, adopter: Option<&str>) -> Result<()> {
        let dirty = self.dirty_paths()?;
        let needs_clean = self.uses_build_skill() && self.lanes() == 1;
        if dirty.is_empty()
            || adopter.is_some()
            || (self.policy.workflow.allow_dirty && !needs_clean)
        {
            return Ok(());
        }
        let first = self
            .plan
            .items()
            .iter()
            .find(|item| !item.expected.is_empty())
            .map_or("STORY", |item| item.id.as_str());
        let leave = if needs_clean {
            "the build skill needs a clean tree"
        } else {
            "`--allow-dirty` leaves them alone"
        };
        Err(Error::refused(
            format!("the tree has uncommitted changes: {}", listed(&dirty)),
            format!(
                "commit or stash them; {leave}, and `--adopt-changes {first}` counts them as its work"
            ),
        ))
    }

    /// The item that `--adopt-changes` names, by id or by key.
    pub(crate) fn adopter(&self, name: Option<&str>) -> Result<Option<automator_core::ItemId>> {
        name.map(|name| self.item_named(name)).transpose()
    }

    fn item_named(&self, name: &str) -> Result<automator_core::ItemId> {
        let by_key = self
            .loaded
            .scores
            .iter()
            .find(|story| story.key == name)
            .map_or(name, |story| &story.item);
        let found =
            crate::requests::find_item(self.plan.items().iter().map(|item| &item.id), by_key);
        found.cloned().ok_or_else(|| {
            Error::refused(
                format!("`{name}` is not in this run"),
                "give `--adopt-changes` one of the run's stories",
            )
        })
    }
}
