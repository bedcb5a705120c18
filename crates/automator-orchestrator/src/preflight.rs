//! What is checked before anything is written or spent. It refuses only what cannot work.

use std::collections::BTreeSet;

use automator_agents::Reported;
use automator_core::{AgentName, StepName};
use automator_git::Version;
use automator_workflows::bmad::Pipeline;
use camino::Utf8PathBuf;

use crate::context::{Context, OPTIONAL_STEPS};
use crate::jobs::listed;
use crate::work::Work;
use crate::{Error, Result};

/// From BMAD 6.11, the build skill runs this through `uv` before anything else.
pub(crate) const RENDER_SCRIPT: &str = "_bmad/scripts/render_skill.py";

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
                return Err(Error::refused(
                    format!("the agent's program `{program}` is not installed, or not on PATH"),
                    "install it, or choose another with `--agent` or `--ai-command`",
                ));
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
        if !repo.has_identity()? {
            return Err(Error::refused(
                "git has no identity to commit with",
                "set `git config user.name` and `git config user.email`",
            ));
        }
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

    /// A key that cannot sign would otherwise be found out only once an item has been paid for.
    pub(crate) fn check_signing(&self) -> Result<()> {
        self.repo.as_ref().map_or(Ok(()), automator_git::Repo::try_signing).map_err(|error| {
            Error::refused(
                format!("git is set to sign commits, and cannot: {error}"),
                "unlock the key so that it needs no prompt, or set `git config commit.gpgSign false`",
            )
        })
    }

    /// The paths with uncommitted changes, ours aside.
    pub(crate) fn dirty_paths(&self) -> Result<Vec<Utf8PathBuf>> {
        let mut paths = self
            .repo
            .as_ref()
            .map(automator_git::Repo::changed_paths)
            .transpose()?
            .unwrap_or_default();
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
                "commit or stash them; {leave}, and `--adopt-changes {first}` counts them as that story's work"
            ),
        ))
    }

    /// What the user should know before walking away.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let (mut warnings, waived) = (self.loaded.warnings.clone(), self.waived());
        if self.work.commits() && waived.contains_key(&"verify".into()) {
            warnings.push("no tests will be run before a commit, only the agents' own; name them with `--verify CMD`".to_owned());
        }
        let is_missed = |step: &&str| *step != "auto" || !self.controls.skip_automate;
        let left_out = OPTIONAL_STEPS
            .into_iter()
            .filter(is_missed)
            .filter_map(|step| Some((step, waived.get(&step.into())?)));
        warnings.extend(
            left_out.map(|(step, reason)| format!("the `{step}` step is left out: {reason}")),
        );
        if self.project.host().tmux().is_none() {
            warnings.push("tmux is not installed, so agents run detached; `story-automator logs` shows their work".to_owned());
        }
        if let Some(name) = self
            .policy
            .notify
            .webhook_env
            .as_ref()
            .filter(|name| self.project.host().var(name).is_none())
        {
            warnings
                .push(format!("no notice can go to the webhook: the variable {name} is not set"));
        }
        warnings.extend(self.missing_epic_spec());
        warnings.extend(self.agent_warnings());
        warnings
    }

    fn missing_epic_spec(&self) -> Option<String> {
        let Work::Stories(stories) = &self.work else { return None };
        let file = stories.spec_folder.as_ref()?.join("SPEC.md");
        (!self.project.root().join(&file).exists()).then(|| {
            format!("{file} is missing, and the build skill starts no story without it; write it with BMAD's spec skill")
        })
    }

    fn agent_warnings(&self) -> Vec<String> {
        let budget = &self.policy.budget;
        let caps = [&budget.step, &budget.story, &budget.run];
        let (money, tokens) = (
            caps.iter().any(|cap| cap.cost_usd.is_some()),
            caps.iter().any(|cap| cap.tokens.is_some()),
        );
        let mut warnings = Vec::new();
        for agent in self.working_agents().iter().filter_map(|name| self.staff.agent(name).ok()) {
            let (name, reports) = (agent.name(), agent.dialect().usage_reporting());
            if self.policy.agents.launcher.is_empty() && !agent.confines_shell(self.permissions()) {
                warnings
                    .push(format!("the shell of {name} is unconfined: it can do whatever you can"));
            }
            for (what, reported) in [
                money.then_some(("cost", reports.cost)),
                tokens.then_some(("token", reports.tokens)),
            ]
            .into_iter()
            .flatten()
            {
                match reported {
                    Reported::Never => warnings.push(format!(
                        "the {what} cap cannot be enforced for {name}, which reports no such figure"
                    )),
                    Reported::After
                        if what == "token"
                            || agent.dialect() != automator_agents::Dialect::Claude =>
                    {
                        warnings.push(format!("the {what} cap holds for {name} only between steps, since it reports at the end"));
                    }
                    _ => {}
                }
            }
        }
        warnings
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
