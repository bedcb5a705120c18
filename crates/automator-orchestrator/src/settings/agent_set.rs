//! Which agents a run has, and who does each step of each item.

use std::collections::BTreeMap;

use automator_agents::{Agent, Dialect, Profile};
use automator_core::{AgentName, Crew, ItemId, StepName, Worker};
use automator_policy::{AgentConfig, Agents, Level, Policy, ProfileBase, Step};
use automator_state::AgentsFile;
use automator_truth::bmad::Skill;
use automator_workflows::kind::KindSpec;
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::settings::controls::{Controls, command_agent};

#[derive(Clone)]
pub(crate) struct AgentSet {
    agents: BTreeMap<String, Agent>,
    config: AgentConfig,
    /// Serves wherever no agent is named.
    default_agent: String,
    home: Option<Utf8PathBuf>,
    levels: BTreeMap<ItemId, Level>,
    /// What the agents file says of single stories. People may edit it.
    by_item: BTreeMap<ItemId, AgentConfig>,
    spec: KindSpec,
}

impl AgentSet {
    pub fn new(
        project: &ProjectDir,
        policy: &Policy,
        controls: &Controls,
        spec: KindSpec,
    ) -> Result<Self> {
        let built_in =
            Dialect::BUILT_IN.iter().filter_map(|dialect| Agent::built_in(dialect.name()));
        let profiles = policy
            .agents
            .profiles
            .iter()
            .map(|(name, profile)| Agent::from_profile(name, convert(name, profile)));
        let own = project
            .host()
            .agents
            .keys()
            .map(|name| Agent::from_profile(name, Profile::new(Dialect::Plain)));
        let mut agents: BTreeMap<String, Agent> = built_in
            .chain(profiles)
            .chain(own)
            .map(|agent| (agent.name().to_owned(), agent))
            .collect();
        let default_agent = match Agent::from_stock_command(&controls.ai_command) {
            Some(stock) => stock.name().to_owned(),
            None if controls.ai_command.is_empty() => installed_agent(project, &agents),
            None => {
                agents.insert(Agents::COMMAND.to_owned(), command_agent(&controls.ai_command)?);
                Agents::COMMAND.to_owned()
            }
        };
        let set = Self {
            agents,
            config: AgentConfig::from_json(&controls.agent_config)?,
            default_agent,
            home: project.host().home().map(Utf8Path::to_owned),
            levels: BTreeMap::new(),
            by_item: BTreeMap::new(),
            spec,
        };
        set.config.names().into_iter().try_for_each(|name| set.agent(&name.into()).map(drop))?;
        Ok(set)
    }

    pub fn set_levels(&mut self, levels: impl Iterator<Item = (ItemId, Level)>) {
        self.levels = levels.collect();
    }

    pub fn follow_file(&mut self, file: &AgentsFile) -> Result<()> {
        for story in &file.stories {
            let (id, config) = (
                ItemId::from(story.story_id.as_str()),
                AgentConfig::from_json(&story.agent_config())?,
            );
            self.levels.extend(Level::named(&story.complexity).map(|level| (id.clone(), level)));
            self.by_item.insert(id, config);
        }
        Ok(())
    }

    pub fn crew(&self, item: &ItemId, step: &StepName) -> Crew {
        let level = self.levels.get(item).copied().unwrap_or(Level::Medium);
        let step = self.spec.role(step.as_str()).unwrap_or(Step::Dev);
        let resolve = |config: &AgentConfig| config.resolve(step, level, &self.default_agent);
        let chosen = match self.by_item.get(item) {
            Some(own) => resolve(&own.over(&self.config)),
            None => resolve(&self.config),
        };
        Crew::new(
            Worker::new(chosen.primary, chosen.model),
            chosen.fallback.map(|agent| Worker::new(agent, chosen.fallback_model)),
        )
    }

    pub fn agent(&self, name: &AgentName) -> Result<&Agent> {
        self.agents.get(name.as_str()).ok_or_else(|| {
            let known = self.agents.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            Error::refused(
                format!("there is no agent `{name}`"),
                format!(
                    "choose one of {known}, add a profile to the policy, or use `--ai-command`"
                ),
            )
        })
    }

    /// Finds a skill where this agent would, when it runs in `root`.
    pub fn find_skill(&self, agent: &Agent, names: &[String], root: &Utf8Path) -> Result<Skill> {
        let folders = agent.skill_folders();
        let at_home =
            self.home.iter().flat_map(|home| folders.iter().map(|folder| home.join(folder)));
        let all: Vec<Utf8PathBuf> = folders.iter().cloned().chain(at_home).collect();
        let wanted: Vec<&str> = names.iter().map(String::as_str).collect();
        let found = Skill::find(root, &all, &wanted).filter(|skill| skill.forwards_to.is_none());
        found.ok_or_else(|| {
            let places = folders.iter().map(|folder| folder.as_str()).collect::<Vec<_>>().join(", ");
            Error::refused(
                format!("{} has no skill `{}` in {places}", agent.name(), wanted.first().unwrap_or(&"")),
                "install BMAD for this agent with `npx bmad-method install`, or choose another with `--agent`",
            )
        })
    }
}

pub(crate) fn installed_agents(project: &ProjectDir) -> Vec<String> {
    let names = Dialect::BUILT_IN.iter().map(|dialect| dialect.name());
    names
        .filter(|name| project.host().which(name, project.root()).is_some())
        .map(str::to_owned)
        .collect()
}

/// The first agent that is installed, preferring one that has skills in the project.
fn installed_agent(project: &ProjectDir, agents: &BTreeMap<String, Agent>) -> String {
    let (host, root) = (project.host(), project.root());

    let installed = Dialect::BUILT_IN
        .iter()
        .filter_map(|dialect| agents.get(dialect.name()))
        .filter(|agent| host.which(agent.program(), root).is_some());
    let lacks_skills =
        |agent: &&Agent| !agent.skill_folders().iter().any(|folder| root.join(folder).is_dir());
    let first = installed.min_by_key(lacks_skills).map(Agent::name);
    first.unwrap_or(Dialect::Claude.name()).to_owned()
}

fn convert(name: &str, described: &automator_policy::Profile) -> Profile {
    let mut profile = Profile::new(match described.base {
        None => Dialect::named(name).unwrap_or(Dialect::Plain),
        Some(ProfileBase::Claude) => Dialect::Claude,
        Some(ProfileBase::Codex) => Dialect::Codex,
        Some(ProfileBase::Gemini) => Dialect::Gemini,
        Some(ProfileBase::Opencode) => Dialect::OpenCode,
        Some(_) => Dialect::Plain,
    });
    profile.program.clone_from(&described.program);
    profile.args.clone_from(&described.args);
    profile.extra_args.clone_from(&described.extra_args);
    profile.skill_folders = Some(described.skill_folders.iter().map(Utf8PathBuf::from).collect())
        .filter(|folders: &Vec<_>| !folders.is_empty());
    profile
}
