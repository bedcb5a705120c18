use automator_text::markdown::escape_cell;
use automator_text::{Diagnostic, Text};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::document::FORMAT_VERSION;
use crate::outline::Section;
use crate::sessions::SESSIONS;
use crate::{StateDocument, key, timestamp};

/// Every key, in its place. [`StateDocument::new`] fills in the values.
const FRONTMATTER: &str = r#"---
# The record of one run. While it is live, change it with `story-automator edit`.
epic: ""
epicName: ""
storyRange: []
status: "READY"
currentStory: null
currentStep: "preflight"
stepsCompleted: []
lastUpdated: ""
createdAt: ""

# Settings
aiCommand: ""
overrides:
  skipAutomate: false
  maxParallel: 1
customInstructions: ""
agentsFile: ""
complexityFile: ""
policyVersion: 1
policySnapshotFile: ""
policySnapshotHash: ""
legacyPolicy: false

# Agents
agentConfig: {}

# Sessions
activeSessions: []
completedSessions: []

# Bookkeeping
formatVersion: 0
---
"#;

/// What a new state document starts with. Paths are relative to the project.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewRun {
    /// A label for the run: the epic of its first story.
    pub epic: String,
    /// The run's title. If empty, it is made from `epic`.
    pub epic_name: String,
    /// The stories, in the order of the run.
    pub story_range: Vec<String>,
    /// Any command as the agent, or empty.
    pub ai_command: String,
    /// Whether the step that writes end-to-end tests is left out.
    pub skip_automate: bool,
    /// How many stories may be worked on at once. 0 counts as 1.
    pub max_parallel: u32,
    /// The user's text for every prompt.
    pub custom_instructions: String,
    /// The agents file.
    pub agents_file: String,
    /// The complexity file.
    pub complexity_file: String,
    /// The policy snapshot.
    pub policy_snapshot_file: String,
    /// Its hash.
    pub policy_snapshot_hash: String,
    /// The agent and model of each step. If empty, `defaultPrimary` is `auto`.
    pub agent_config: Value,
}

impl StateDocument {
    /// A `READY` document with every key and section.
    pub fn new(run: &NewRun, now: Timestamp) -> Result<Self, Diagnostic> {
        let is_unnamed = run.epic_name.trim().is_empty();
        let name = if is_unnamed { format!("Epic {}", run.epic) } else { run.epic_name.clone() };
        let sections =
            Section::ALL.map(|section| format!("## {}\n", section.title())).join("\n---\n\n");
        let text =
            format!("{FRONTMATTER}\n# Orchestration Log: {}\n\n{sections}", escape_cell(&name));
        let mut document = Self::read(Text::from(text));
        let overrides = json!({key::SKIP_AUTOMATE: run.skip_automate, key::MAX_PARALLEL: run.max_parallel.max(1)});
        let has_agents = run.agent_config.as_object().is_some_and(|config| !config.is_empty());
        let agents =
            if has_agents { run.agent_config.clone() } else { json!({"defaultPrimary": "auto"}) };
        let values = [
            (key::EPIC, json!(run.epic)),
            (key::EPIC_NAME, json!(name)),
            (key::LAST_UPDATED, json!(timestamp(now))),
            (key::CREATED_AT, json!(timestamp(now))),
            (key::AI_COMMAND, json!(run.ai_command)),
            (key::OVERRIDES, overrides),
            (key::CUSTOM_INSTRUCTIONS, json!(run.custom_instructions)),
            (key::AGENTS_FILE, json!(run.agents_file)),
            (key::COMPLEXITY_FILE, json!(run.complexity_file)),
            (key::POLICY_SNAPSHOT_FILE, json!(run.policy_snapshot_file)),
            (key::POLICY_SNAPSHOT_HASH, json!(run.policy_snapshot_hash)),
            (key::AGENT_CONFIG, agents),
            (key::FORMAT_VERSION, json!(FORMAT_VERSION)),
        ];
        values.into_iter().try_for_each(|(key, value)| document.set(key, value))?;
        document.set_story_range(&run.story_range)?;
        document.ensure_table(&SESSIONS);
        Ok(document)
    }
}
