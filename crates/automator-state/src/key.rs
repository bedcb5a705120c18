//! The keys of the frontmatter.

/// The version of our additions. Documents of the old tool have none.
pub const FORMAT_VERSION: &str = "formatVersion";
/// A label for the run: the epic of its first story.
pub const EPIC: &str = "epic";
/// The run's title.
pub const EPIC_NAME: &str = "epicName";
/// The stories, in the order of the run.
pub const STORY_RANGE: &str = "storyRange";
/// Where the run is in its lifecycle.
pub const STATUS: &str = "status";
/// The story being worked on.
pub const CURRENT_STORY: &str = "currentStory";
/// The step being worked on; free text.
pub const CURRENT_STEP: &str = "currentStep";
/// The phases that are over.
pub const STEPS_COMPLETED: &str = "stepsCompleted";
/// When the document was last written.
pub const LAST_UPDATED: &str = "lastUpdated";
/// When the run was planned.
pub const CREATED_AT: &str = "createdAt";
/// When the run was wrapped up.
pub const COMPLETED_AT: &str = "completedAt";
/// Any command as the agent.
pub const AI_COMMAND: &str = "aiCommand";
/// The map of [`SKIP_AUTOMATE`] and [`MAX_PARALLEL`].
pub const OVERRIDES: &str = "overrides";
/// Under [`OVERRIDES`]: leaves out the step that writes end-to-end tests.
pub const SKIP_AUTOMATE: &str = "skipAutomate";
/// Under [`OVERRIDES`]: how many stories may be worked on at once.
pub const MAX_PARALLEL: &str = "maxParallel";
/// The user's text for every prompt.
pub const CUSTOM_INSTRUCTIONS: &str = "customInstructions";
/// The path of the agents file.
pub const AGENTS_FILE: &str = "agentsFile";
/// The path of the complexity file.
pub const COMPLEXITY_FILE: &str = "complexityFile";
/// The version of the policy.
pub const POLICY_VERSION: &str = "policyVersion";
/// The path of the policy snapshot.
pub const POLICY_SNAPSHOT_FILE: &str = "policySnapshotFile";
/// The hash of the policy snapshot.
pub const POLICY_SNAPSHOT_HASH: &str = "policySnapshotHash";
/// Whether the run has no snapshot.
pub const LEGACY_POLICY: &str = "legacyPolicy";
/// The agent and model of each step.
pub const AGENT_CONFIG: &str = "agentConfig";
/// The sessions that are running.
pub const ACTIVE_SESSIONS: &str = "activeSessions";
/// The sessions that have ended.
pub const COMPLETED_SESSIONS: &str = "completedSessions";
/// The paths of documents for the prompts, by name.
pub const PROJECT_CONTEXT: &str = "projectContext";
/// The outcome of each epic's retrospective.
pub const RETROSPECTIVES: &str = "retrospectives";
