//! Everything that a run's jobs need, resolved once. An edit makes a new one, and jobs that are
//! under way keep the old.

use std::collections::{BTreeMap, BTreeSet};

use automator_agents::{Permissions, SUBAGENT_WORKTREES};
use automator_core::{AgentName, Plan, StepName, Worker};
use automator_engine::{Progress, steps};
use automator_fs::Lock;
use automator_git::Repo;
use automator_policy::{Level, Policy};
use automator_runs::RunFolder;
use automator_state::{AgentsFile, agents_file_name, complexity_file_name};
use automator_workflows::kind::{KindSpec, Loaded, Loading, Role, StepSpec};
use automator_workflows::{Prompts, Workflow};
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::project::dir::{ProjectDir, lock_tree};
use crate::project::host::OwnAgent;
use crate::project::records::Records;
use crate::record::work::Work;
use crate::settings::agent_set::AgentSet;
use crate::settings::checks::{PlannedCheck, checks_of};
use crate::settings::controls::Controls;
use crate::settings::delivery::Delivery;
use crate::settings::workplace::permissions_of;

#[derive(Clone)]
pub(crate) struct Context {
    pub project: ProjectDir,
    pub folder: RunFolder,
    /// The state document, as an absolute path.
    pub document: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
    pub work: Work,
    pub spec: KindSpec,
    pub controls: Controls,
    pub loaded: Loaded,
    pub plan: Plan,
    pub agent_set: AgentSet,
    pub git: automator_git::Settings,
    /// The user's checkout; `None` for work that commits nothing.
    pub repo: Option<Repo>,
    pub records: Records,
    pub delivery: Option<Delivery>,
}

/// What a [`Context`] is made from.
pub(crate) struct ContextSources<'a> {
    pub document: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
    pub work: Work,
    pub controls: Controls,
    pub delivery: Option<Delivery>,
    pub agents_file: Option<&'a AgentsFile>,
    /// Work that is loaded already. A flow can be loaded only once, since that locks it.
    pub loaded: Option<Loaded>,
}

impl Context {
    /// Reads the work's files, and writes nothing.
    pub fn new(project: &ProjectDir, sources: ContextSources<'_>) -> Result<Self> {
        let ContextSources {
            document,
            policy,
            prompts,
            mut work,
            controls,
            delivery,
            agents_file,
            loaded,
        } = sources;
        let spec = project.kinds().get(&work.kind)?.spec();
        if spec.commits && policy.workflow.in_place && controls.max_parallel > 1 {
            return Err(Error::refused(
                "work in place allows only one lane",
                "leave out `--in-place` (`workflow.inPlace`), or set `--max-parallel 1`",
            ));
        }
        let mut agent_set = AgentSet::new(project, &policy, &controls, spec)?;
        let mut loaded = match loaded {
            Some(loaded) => loaded,
            None => load_work(project, &work, &policy, &prompts, &controls.range, &agent_set)?,
        };
        if let Some(settled) = loaded.settled.take() {
            work.data = settled;
        }
        let level = |level: automator_truth::bmad::Level| {
            Level::named(level.name()).unwrap_or(Level::Medium)
        };
        agent_set.set_levels(
            loaded
                .scores
                .iter()
                .map(|story| (story.item.as_str().into(), level(story.complexity.level))),
        );
        agents_file.map_or(Ok(()), |file| agent_set.follow_file(file))?;
        let git = project.git().with_deadline(policy.timeouts.git.duration());
        let repo = spec.commits.then(|| project.repo(&git)).transpose()?;
        Ok(Self {
            project: project.clone(),
            folder: project.run_folder(&document),
            records: project.records(policy.snapshot.relative_dir.as_deref()),
            plan: plan_of(&loaded, &spec, &controls.range)?,
            delivery,

            document,
            policy,
            prompts,
            work,
            spec,
            controls,
            loaded,
            agent_set,
            git,
            repo,
        })
    }

    /// This context after an edit.
    pub fn edited(
        &self,
        work: Work,
        controls: Controls,
        agents_file: Option<&AgentsFile>,
    ) -> Result<Self> {
        let loaded = (controls.range == self.controls.range).then(|| self.loaded.clone());
        let (document, policy, prompts) =
            (self.document.clone(), self.policy.clone(), self.prompts.clone());
        let sources = ContextSources {
            document,
            policy,
            prompts,
            work,
            controls,
            delivery: self.delivery.clone(),
            agents_file,
            loaded,
        };
        // A stop ends hooks through the repository, also for jobs that began before the edit.
        Ok(Self { repo: self.repo.clone(), ..Self::new(&self.project, sources)? })
    }

    pub fn workflow(&self) -> &dyn Workflow {
        &*self.loaded.workflow
    }

    /// Whether its record lies in the project. With a branch of its own, a run leaves the checkout
    /// as it is.
    pub fn has_record_in_project(&self) -> bool {
        self.spec.keeps_record && self.delivery.is_none()
    }

    /// Whether its items work in the user's checkout.
    pub fn is_in_place(&self) -> bool {
        self.policy.workflow.in_place || !self.spec.commits
    }

    pub fn lanes(&self) -> usize {
        if self.spec.commits { self.controls.max_parallel.max(1) as usize } else { 1 }
    }

    /// The steps that are left out, each with the reason.
    pub fn waived(&self) -> BTreeMap<StepName, String> {
        let mut waived = BTreeMap::new();
        for spec in self.spec.steps {
            let step = StepName::from(spec.name);
            if self.is_turned_off(spec) {
                waived.insert(step, "the run leaves it out".to_owned());
            } else if let Some(reason) = self.missing_optional_skill(spec) {
                waived.insert(step, reason);
            } else if let Some(reason) = self.missing_skill_of_unplanned(spec) {
                waived.insert(step, reason);
            }
        }
        if !self.has_checks() && !self.finds_checks() {
            waived.insert(steps::VERIFY.into(), "the run has no checks".to_owned());
        }
        waived
    }

    /// The optional steps that the run wants and has no skill for, each with the reason.
    pub fn left_out(&self) -> Vec<(&'static str, String)> {
        let wanted = self.spec.steps.iter().filter(|spec| !self.is_turned_off(spec));
        wanted.filter_map(|spec| Some((spec.name, self.missing_optional_skill(spec)?))).collect()
    }

    fn is_turned_off(&self, step: &StepSpec) -> bool {
        step.role == Role::Auto && self.controls.skip_automate
    }

    fn missing_optional_skill(&self, spec: &StepSpec) -> Option<String> {
        let step = spec.is_optional.then(|| StepName::from(spec.name))?;
        let error =
            self.agents_of(&step).iter().find_map(|agent| self.check_skill(agent, &step).err())?;
        Some(error.diagnostic().message().to_owned())
    }

    /// An item that is reopened may need an optional step that the plan did not expect of any.
    fn missing_skill_of_unplanned(&self, spec: &StepSpec) -> Option<String> {
        let step = spec.is_optional.then(|| StepName::from(spec.name))?;
        let item = self.plan.items().first().filter(|_| self.agents_of(&step).is_empty())?;
        let error =
            self.check_skill(&self.agent_set.crew(&item.id, &step).primary.agent, &step).err()?;
        Some(error.diagnostic().message().to_owned())
    }

    /// Every agent that may be asked to do this step.
    pub fn agents_of(&self, step: &StepName) -> BTreeSet<AgentName> {
        let items = self.plan.items().iter().filter(|item| item.expected.contains(step));
        let crews = items.map(|item| self.agent_set.crew(&item.id, step));
        crews
            .flat_map(|crew| [Some(crew.primary), crew.fallback])
            .flatten()
            .map(|worker| worker.agent)
            .collect()
    }

    pub fn check_skill(&self, agent: &AgentName, step: &StepName) -> Result<()> {
        let names = self.spec.skill_names(step.as_str(), &self.policy);
        if names.is_empty() {
            return Ok(());
        }
        self.agent_set
            .find_skill(self.agent_set.agent(agent)?, &names, self.project.root())
            .map(drop)
    }

    pub fn planned_checks(&self) -> Vec<PlannedCheck> {
        checks_of(&self.policy.verify, &self.loaded.checks)
    }

    pub fn checks(&self) -> Vec<String> {
        self.planned_checks().into_iter().map(|check| check.command).collect()
    }

    /// Whether it has a command, or a check of the host's own.
    pub fn has_checks(&self) -> bool {
        !self.checks().is_empty() || !self.project.host().checks.is_empty()
    }

    /// Whether the run looked for test commands, has none, and so looks in each candidate.
    pub fn finds_checks(&self) -> bool {
        let verify = &self.policy.verify;
        verify.find && verify.found.is_some() && self.checks().is_empty()
    }

    /// What agents and checks inherit.
    pub fn environment(&self) -> BTreeMap<String, String> {
        self.project.host().inherited(&self.policy)
    }

    /// The files that a complete run commits as its record, if it commits any. They stay uncommitted
    /// in a checkout that has gone to another branch.
    pub fn record_to_commit(&self, progress: &Progress) -> Option<&Records> {
        let is_at_home = |repo: &Repo| {
            let is_on_branch = repo.branch().is_ok_and(|it| progress.lands_on(it.as_deref()));
            is_on_branch && repo.operation_in_progress().is_none()
        };
        let is_wanted = self.policy.git.commit_record && self.has_record_in_project();
        (is_wanted && self.repo.as_ref().is_some_and(is_at_home)).then_some(&self.records)
    }

    pub fn main_repo(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or_else(|| Error::failed("this work has no git repository"))
    }

    /// Each step that an agent will do, with each agent that may do it.
    pub fn duties(&self) -> Vec<(StepName, AgentName)> {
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

    pub fn working_agents(&self) -> BTreeSet<AgentName> {
        self.duties().into_iter().map(|(_, agent)| agent).collect()
    }

    /// The paths with uncommitted changes, ours aside.
    pub fn dirty_paths(&self) -> Result<Vec<Utf8PathBuf>> {
        let mut paths =
            self.repo.as_ref().map(Repo::changed_paths).transpose()?.unwrap_or_default();
        paths.retain(|path| !self.records.holds(path) && !path.starts_with(SUBAGENT_WORKTREES));
        Ok(paths)
    }

    /// The host's own agent, if the worker is one.
    pub fn own_agent(&self, worker: &Worker) -> Option<&OwnAgent> {
        self.project.host().agents.get(worker.agent.as_str()).map(|own| &**own)
    }

    pub fn permissions(&self) -> Permissions {
        permissions_of(&self.policy)
    }

    pub fn lock_tree(&self) -> Result<Option<Lock>> {
        self.repo.as_ref().map(lock_tree).transpose()
    }

    /// Hides the run's own files, and the records that are uncommitted now. No pattern is wider,
    /// since it would also hide the records of a run in another worktree from that run's commit.
    pub fn hide_records(&self) -> Result<()> {
        let Some(repo) = &self.repo else { return Ok(()) };
        let document = self.project.shown(&self.document);
        let mut files = repo.changed_paths()?;
        files.extend(
            [agents_file_name, complexity_file_name]
                .map(|name| document.with_file_name(name(&document))),
        );
        files.push(document);
        Ok(repo.hide(&self.records.hidden(&files))?)
    }
}

/// A kind that has no ranges may plan all of its work, of which a `redo` wants one item.
fn plan_of(loaded: &Loaded, spec: &KindSpec, range: &[String]) -> Result<Plan> {
    let plan = loaded.workflow.plan()?;
    match range {
        [only] if spec.commits && spec.ranges.is_none() => {
            let items = plan.items().iter().filter(|item| item.extra || item.id == only.as_str());
            Plan::new(items.cloned().collect()).map_err(Error::failed)
        }
        _ => Ok(plan),
    }
}

fn load_work(
    project: &ProjectDir,
    work: &Work,
    policy: &Policy,
    prompts: &Prompts,
    range: &[String],
    agent_set: &AgentSet,
) -> Result<Loaded> {
    let (kind, root) = (project.kinds().get(&work.kind)?, project.root());
    let has_skill = |step: &str| {
        let names = kind.spec().skill_names(step, policy);
        let agent = agent_set.agent(&agent_set.crew(&"".into(), &step.into()).primary.agent);
        agent.is_ok_and(|agent| agent_set.find_skill(agent, &names, root).is_ok())
    };
    let loading = Loading::new(root, project.records_folder(), policy, prompts, range, &has_skill);
    Ok(kind.load(&work.data, &loading)?)
}
