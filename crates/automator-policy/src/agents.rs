use std::collections::BTreeMap;

use automator_text::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hint::choices;
use crate::{AgentConfig, values};

const BUILT_IN: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

/// Who does the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
#[non_exhaustive]
pub struct Agents {
    /// The agent and model of each step, with the preset already applied.
    #[serde(flatten)]
    pub config: AgentConfig,
    /// `suggested`, or the name of a saved preset. The keys beside it win over it.
    #[serde(deserialize_with = "values::optional_filled")]
    pub(crate) preset: Option<String>,
    /// Any command as the agent. It is split into words and runs without a shell.
    #[serde(deserialize_with = "values::command_line")]
    pub command: Option<String>,
    /// For each agent, the model that its retries use.
    #[serde(deserialize_with = "values::by_agent")]
    pub retry_model: BTreeMap<String, String>,
    /// For each agent, how many of its sessions may run at once.
    #[serde(deserialize_with = "values::positive_by_agent")]
    pub max_parallel: BTreeMap<String, u32>,
    /// Lets an agent go on at a price once its subscription has reached a limit.
    pub allow_paid_use: bool,
    /// What agents may do. Only the command line can choose `full`.
    pub permissions: Permissions,
    /// Words put before each agent's command, such as a sandbox.
    #[serde(deserialize_with = "values::filled_list")]
    pub launcher: Vec<String>,
    /// New agents, and changes to the built-in ones, by name.
    #[serde(deserialize_with = "values::by_agent")]
    pub profiles: BTreeMap<String, Profile>,
}

impl Agents {
    /// The name of the agent that [`Agents::command`] defines.
    pub const COMMAND: &str = "command";

    /// Refuses a name that is neither built in, nor a profile, nor the command's.
    pub(crate) fn check_name(&self, name: &str) -> Result<(), Diagnostic> {
        let mut known: Vec<&str> = BUILT_IN.into();
        known
            .extend(self.profiles.keys().map(String::as_str).filter(|own| !BUILT_IN.contains(own)));
        known.extend(self.command.as_ref().map(|_| Self::COMMAND));
        if known.contains(&name) {
            return Ok(());
        }
        let hint = format!("{}, or define it under `agents.profiles`", choices(name, &known));
        Err(Diagnostic::new(format!("unknown agent `{name}`")).with_hint(hint))
    }

    /// Every agent that these settings mention.
    pub(crate) fn mentioned(&self) -> impl Iterator<Item = &str> {
        let keys = self.retry_model.keys().chain(self.max_parallel.keys());
        self.config.names().into_iter().chain(keys.map(String::as_str))
    }
}

/// What agents may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Permissions {
    /// What the skills need to work unattended.
    #[default]
    Default,
    /// Everything, with no sandbox.
    Full,
}

/// A new agent, or changes to a built-in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// The CLI whose flags and output this agent has. By default, the built-in agent of the same
    /// name, or else `plain`.
    pub base: Option<ProfileBase>,
    /// The program to start.
    #[serde(deserialize_with = "values::optional_filled")]
    pub program: Option<String>,
    /// Arguments that replace those of the base.
    pub args: Option<Vec<String>>,
    /// Arguments added to the others.
    pub extra_args: Vec<String>,
    /// The folders in which this agent finds skills.
    #[serde(deserialize_with = "values::filled_list")]
    pub skill_folders: Vec<String>,
}

/// The CLI that a profile builds on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProfileBase {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// OpenCode.
    Opencode,
    /// Any command: the prompt on stdin, the report on stdout.
    #[default]
    Plain,
}
