//! The settings that the state document owns, and that people may change during a run.

use std::collections::BTreeMap;

use automator_agents::Agent;
use automator_policy::{AgentConfig, Agents, Policy};
use automator_state::{StateDocument, key};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::settings::layers::Layer;
use crate::settings::presets::read_presets;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Controls {
    pub range: Vec<String>,
    pub skip_automate: bool,
    pub max_parallel: u32,
    pub instructions: String,
    pub ai_command: String,
    pub agent_config: Value,
    /// Paths by name, for the prompts.
    pub documents: BTreeMap<String, String>,
}

/// The `agentConfig` of a state document whose run has chosen no agents.
fn no_choice() -> Value {
    json!({"defaultPrimary": "auto", "defaultFallback": false})
}

impl Controls {
    pub fn from_policy(range: Vec<String>, policy: &Policy) -> Self {
        Self {
            range,
            skip_automate: policy.workflow.skip_automate,
            max_parallel: policy.workflow.max_parallel,
            instructions: policy.workflow.instructions.clone(),
            ai_command: policy.agents.command.clone().unwrap_or_default(),
            agent_config: policy.agents.config.to_json(),
            documents: BTreeMap::new(),
        }
    }

    pub fn read(document: &StateDocument) -> Self {
        let context = document.project_context();
        let paths = context.as_object().into_iter().flatten();
        let documents = paths.filter_map(|(name, path)| {
            Some((name.clone(), path.as_str().filter(|path| !path.is_empty())?.to_owned()))
        });
        Self {
            range: document.story_range(),
            skip_automate: document.skip_automate().unwrap_or(false),
            max_parallel: document.max_parallel().unwrap_or(1),
            instructions: document.custom_instructions(),
            ai_command: document.scalar(key::AI_COMMAND).unwrap_or_default(),
            agent_config: document.agent_config(),
            documents: documents.collect(),
        }
    }

    /// Writes what differs from `was`, so that a person's own change to another field stays.
    pub fn write(&self, was: &Self, document: &mut StateDocument) -> Result<()> {
        if self.range != was.range {
            document.set_story_range(&self.range)?;
        }
        if self.skip_automate != was.skip_automate {
            document.set_skip_automate(self.skip_automate)?;
        }
        if self.max_parallel != was.max_parallel {
            document.set_max_parallel(self.max_parallel)?;
        }
        if self.instructions != was.instructions {
            document.set_custom_instructions(&self.instructions)?;
        }
        if self.ai_command != was.ai_command {
            document.set(key::AI_COMMAND, self.ai_command.as_str())?;
        }
        if !self.has_agents_of(was) {
            document.set_agent_config(&self.agent_config)?;
        }
        for (name, path) in
            self.documents.iter().filter(|(name, path)| was.documents.get(*name) != Some(path))
        {
            document.set_project_document(name, path)?;
        }
        for name in was.documents.keys().filter(|name| !self.documents.contains_key(*name)) {
            document.set_project_document(name, "")?;
        }
        Ok(())
    }

    /// Each difference from `was`, in a line.
    pub fn changes_from(&self, was: &Self) -> Vec<String> {
        let (old, new) = (was.shown(), self.shown());
        let names: std::collections::BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let value = |side: &BTreeMap<String, String>, name| {
            automator_text::shortened(side.get(name).map_or("nothing", String::as_str), 300)
        };
        let differs = |name: &&String| {
            old.get(*name) != new.get(*name)
                && (*name != key::AGENT_CONFIG || !self.has_agents_of(was))
        };
        names
            .into_iter()
            .filter(differs)
            .map(|name| format!("{name}: {} -> {}", value(&old, name), value(&new, name)))
            .collect()
    }

    fn shown(&self) -> BTreeMap<String, String> {
        let fields = [
            (key::STORY_RANGE, self.range.join(", ")),
            (key::SKIP_AUTOMATE, self.skip_automate.to_string()),
            (key::MAX_PARALLEL, self.max_parallel.to_string()),
            (key::CUSTOM_INSTRUCTIONS, json!(self.instructions).to_string()),
            (key::AI_COMMAND, json!(self.ai_command).to_string()),
            (key::AGENT_CONFIG, self.agent_config.to_string()),
        ];
        let documents = self
            .documents
            .iter()
            .map(|(name, path)| (format!("{}.{name}", key::PROJECT_CONTEXT), path.clone()));
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(documents).collect()
    }

    /// Whether an agents file that was written for `other` still holds.
    pub fn keeps_agents_file_of(&self, other: &Self) -> bool {
        self.has_agents_of(other) && self.ai_command == other.ai_command
    }

    /// Whether both choose the same agents, however they spell it.
    pub fn has_agents_of(&self, other: &Self) -> bool {
        let said = |controls: &Self| {
            let silent = AgentConfig::from_json(&no_choice()).ok()?;
            Some(AgentConfig::from_json(&controls.agent_config).ok()?.over(&silent).to_json())
        };
        self.agent_config == other.agent_config
            || said(self).is_some_and(|own| Some(own) == said(other))
    }

    /// Takes what a layer of flags or an edit says of these settings.
    pub fn apply(&mut self, layer: &Layer, project: &ProjectDir) -> Result<()> {
        let text = |key| layer.get(key).and_then(Value::as_str);
        if let Some(skip) = layer.get("workflow.skipAutomate") {
            self.skip_automate = bool::deserialize(skip)?;
        }
        if let Some(lanes) = layer.get("workflow.maxParallel") {
            self.max_parallel = u32::deserialize(lanes)?;
        }
        if self.max_parallel == 0 {
            return Err(Error::refused(
                "`--max-parallel` must be at least 1",
                "`story-automator pause` stops a run",
            ));
        }
        if let Some(instructions) = text("workflow.instructions") {
            self.instructions = instructions.to_owned();
        }
        if let Some(command) = text("agents.command") {
            self.set_ai_command(command)?;
        }
        if let Some(preset) = text("agents.preset") {
            self.impose(&read_presets(project)?.config(preset)?)?;
        }
        let chosen = layer.get("agents").map(AgentConfig::from_json).transpose()?;
        chosen.filter(|chosen| !chosen.is_empty()).map_or(Ok(()), |chosen| self.impose(&chosen))
    }

    /// These settings as a layer, for a new run that inherits them.
    pub fn layer(&self) -> Layer {
        // Starting over is also the way out of agent settings that cannot be read.
        let agents = AgentConfig::from_json(&self.agent_config).unwrap_or_default();
        let command = agents.names().contains(Agents::COMMAND).then_some(&self.ai_command);
        let mut chosen = agents.to_json();
        // A document has these values where nothing was chosen, and then today's policy decides.
        if let Some(keys) = chosen.as_object_mut() {
            keys.retain(|key, value| no_choice().get(key) != Some(value));
        }
        Layer::of([
            ("agents", chosen),
            ("agents.command", json!(command)),
            ("workflow.skipAutomate", json!(self.skip_automate)),
            ("workflow.maxParallel", json!(self.max_parallel)),
            ("workflow.instructions", json!(self.instructions)),
        ])
    }

    /// Lays agent settings over those in force.
    fn impose(&mut self, agents: &AgentConfig) -> Result<()> {
        self.agent_config = agents.over(&AgentConfig::from_json(&self.agent_config)?).to_json();
        Ok(())
    }

    /// Makes a command the agent of every step. An empty one goes back to the installed agent.
    pub fn set_ai_command(&mut self, command: &str) -> Result<()> {
        self.ai_command = command.trim().to_owned();
        let primary = match Agent::from_stock_command(command) {
            Some(agent) => agent.name().to_owned(),
            None if self.ai_command.is_empty() => "auto".to_owned(),
            None => command_agent(command).map(|_| Agents::COMMAND.to_owned())?,
        };
        self.impose(&AgentConfig::from_json(&json!({"defaultPrimary": primary}))?)
    }
}

pub(crate) fn command_agent(command: &str) -> Result<Agent> {
    Agent::from_command(command).map_err(|cause| {
        Error::refused(format!("`{command}` cannot be the agent: {cause}"), "change `--ai-command`")
    })
}
