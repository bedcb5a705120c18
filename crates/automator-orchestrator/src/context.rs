//! Everything that a run's jobs need, resolved once. An edit makes a new one, and jobs that are
//! under way keep the old.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use automator_core::{AgentName, Cap, Plan, Rules, StepName};
use automator_git::Repo;
use automator_policy::{Level, Policy};
use automator_runs::RunFolder;
use automator_state::AgentsFile;
use automator_workflows::{Prompts, Workflow, steps};
use camino::Utf8PathBuf;

use crate::controls::Controls;
use crate::records::Records;
use crate::staff::Staff;
use crate::work::{Loaded, Work};
use crate::{Error, Project, Result};

/// Steps that a run can do without, if their skill is missing.
pub(crate) const OPTIONAL_STEPS: [&str; 2] = ["auto", "retro"];

#[derive(Clone)]
pub(crate) struct Context {
    pub project: Project,
    pub folder: RunFolder,
    /// The state document, as an absolute path.
    pub document: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
    pub work: Work,
    pub controls: Controls,
    pub loaded: Loaded,
    pub plan: Plan,
    pub staff: Staff,
    pub git: automator_git::Settings,
    /// The user's checkout; `None` for work that commits nothing.
    pub repo: Option<Repo>,
    pub records: Records,
    users_branch: Arc<Mutex<()>>,
}

/// What a [`Context`] is made from.
pub(crate) struct Sources<'a> {
    pub document: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
    pub work: Work,
    pub controls: Controls,
    pub agents_file: Option<&'a AgentsFile>,
    /// Work that is loaded already. A flow can be loaded only once, since that locks it.
    pub loaded: Option<Loaded>,
}

impl Context {
    /// Reads the work's files, and writes nothing.
    pub fn new(project: &Project, sources: Sources<'_>) -> Result<Self> {
        let Sources { document, policy, prompts, mut work, controls, agents_file, loaded } =
            sources;
        let mut staff = Staff::new(project, &policy, &controls)?;
        if let Work::Stories(stories) = &mut work
            && stories.pipeline.is_none()
        {
            stories.pipeline = Some(stories.choose_pipeline(project.root(), &policy, &staff)?);
        }
        let loaded =
            loaded.map_or_else(|| work.load(project, &policy, &prompts, &controls.range), Ok)?;
        let level = |level: automator_truth::bmad::Level| {
            Level::named(level.name()).unwrap_or(Level::Medium)
        };
        staff.set_levels(
            loaded
                .scores
                .iter()
                .map(|story| (story.item.as_str().into(), level(story.complexity.level))),
        );
        agents_file.map_or(Ok(()), |file| staff.pin(file))?;
        let git = project.git().with_deadline(policy.timeouts.git.duration());
        let repo = work.commits().then(|| project.repo(&git)).transpose()?;
        Ok(Self {
            project: project.clone(),
            folder: project.run_folder(&document),
            records: project.records(policy.snapshot.relative_dir.as_deref()),
            plan: loaded.workflow.plan()?,
            users_branch: Arc::default(),
            document,
            policy,
            prompts,
            work,
            controls,
            loaded,
            staff,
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
        let edited = Self::new(
            &self.project,
            Sources { document, policy, prompts, work, controls, agents_file, loaded },
        )?;
        Ok(Self { users_branch: Arc::clone(&self.users_branch), ..edited })
    }

    pub fn workflow(&self) -> &dyn Workflow {
        &*self.loaded.workflow
    }

    pub fn rules(&self) -> Rules {
        let (staff, policy) = (self.staff.clone(), &self.policy);
        let cap = |cap: &automator_policy::Cap| Cap::new(cap.cost_usd, cap.tokens);
        let mut rules = Rules::new(move |item, step| staff.crew(item, step));
        rules.lanes = self.lanes();
        rules.agent_lanes = policy
            .agents
            .max_parallel
            .iter()
            .map(|(agent, most)| (agent.as_str().into(), *most as usize))
            .collect();
        rules.retry_models = policy
            .agents
            .retry_model
            .iter()
            .map(|(agent, model)| (agent.as_str().into(), model.clone()))
            .collect();
        (rules.step_cap, rules.item_cap, rules.run_cap) =
            (cap(&policy.budget.step), cap(&policy.budget.story), cap(&policy.budget.run));
        rules.set_aside_streak = policy.workflow.set_aside_streak;
        rules.waived = self.waived();
        rules
    }

    pub fn lanes(&self) -> usize {
        if self.work.commits() { self.controls.max_parallel.max(1) as usize } else { 1 }
    }

    /// The steps that are left out, each with the reason.
    pub fn waived(&self) -> BTreeMap<StepName, String> {
        let mut waived = BTreeMap::new();
        for step in OPTIONAL_STEPS.map(StepName::from) {
            let missing =
                self.agents_of(&step).iter().find_map(|agent| self.check_skill(agent, &step).err());
            waived.extend(missing.map(|error| (step, error.diagnostic().message().to_owned())));
        }
        if self.controls.skip_automate {
            waived.insert("auto".into(), "the run leaves it out".to_owned());
        }
        if self.checks().is_empty() && self.project.host().checks.is_empty() {
            waived.insert(steps::VERIFY.into(), "the run has no checks".to_owned());
        }
        waived
    }

    /// Every agent that may be asked to do this step.
    pub fn agents_of(&self, step: &StepName) -> BTreeSet<AgentName> {
        let items = self.plan.items().iter().filter(|item| item.expected.contains(step));
        let crews = items.map(|item| self.staff.crew(&item.id, step));
        crews
            .flat_map(|crew| [Some(crew.primary), crew.fallback])
            .flatten()
            .map(|worker| worker.agent)
            .collect()
    }

    pub fn check_skill(&self, agent: &AgentName, step: &StepName) -> Result<()> {
        let names =
            crate::stories::settings(&self.policy, Prompts::default()).skill_names(step.as_str());
        if names.is_empty() || !matches!(self.work, Work::Stories(_)) {
            return Ok(());
        }
        self.staff.find_skill(self.staff.agent(agent)?, &names, self.project.root()).map(drop)
    }

    pub fn checks(&self) -> Vec<String> {
        let mut commands = self.policy.verify.commands.clone();
        commands.extend(
            self.workflow()
                .checks()
                .into_iter()
                .filter(|command| !self.policy.verify.commands.contains(command)),
        );
        commands
    }

    /// At one step, for each agent.
    pub fn attempts(&self) -> u32 {
        self.policy.workflow.crash.attempts()
    }

    /// What agents and checks inherit.
    pub fn environment(&self) -> BTreeMap<String, String> {
        self.project.host().inherited(&self.policy)
    }

    /// The files that a complete run commits as its record, if it commits any.
    pub fn record_to_commit(&self) -> Option<&Records> {
        (self.policy.git.commit_record && matches!(self.work, Work::Stories(_)))
            .then_some(&self.records)
    }

    pub fn main_repo(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or_else(|| Error::failed("this work has no git repository"))
    }

    /// Held by whoever moves the user's branch while lanes run.
    pub fn users_branch(&self) -> MutexGuard<'_, ()> {
        self.users_branch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a worktree gets a copy of, as far as git ignores it.
    pub fn lane_needs(&self) -> Vec<Utf8PathBuf> {
        let for_agents = [
            ".claude/skills",
            ".claude/commands",
            ".claude/agents",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".agents/skills",
            ".codex",
            ".gemini",
            ".opencode",
            "CLAUDE.md",
            "AGENTS.md",
        ];
        let configured = self
            .policy
            .agents
            .profiles
            .values()
            .flat_map(|profile| &profile.skill_folders)
            .chain(self.controls.documents.values());
        let others = self.loaded.needs.iter().chain(&self.policy.lanes.copy).cloned();
        let all = for_agents
            .into_iter()
            .map(Utf8PathBuf::from)
            .chain(configured.map(Utf8PathBuf::from))
            .chain(others);
        all.filter(|path| path.is_relative() && self.project.root().join(path).exists()).collect()
    }
}
