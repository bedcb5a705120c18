use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Agents, PathPatterns, Step, StepPolicy, TimeLimit, Workflow, values};

/// The rules of a run. Every key is optional.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    /// The version of this format.
    #[serde(deserialize_with = "values::policy_version")]
    pub version: u32,
    /// Where snapshots of the policy are kept.
    pub snapshot: SnapshotFolder,
    /// Which steps run, and how often.
    pub workflow: Workflow,
    /// The skill, prompt and deadline of single steps.
    #[schemars(schema_with = "crate::step::schema_by_step")]
    pub steps: BTreeMap<Step, StepPolicy>,
    /// Who does the work.
    pub agents: Agents,
    /// The project's own checks.
    pub verify: Verify,
    /// How long things may take.
    pub timeouts: Timeouts,
    /// How much may be spent.
    pub budget: Budget,
    /// Where notices go.
    pub notify: Notify,
    /// What commits look like.
    pub git: Git,
    /// How a worktree is prepared for parallel work.
    pub lanes: Lanes,
    /// How stories are scored.
    pub complexity: Complexity,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            version: values::POLICY_VERSION,
            snapshot: SnapshotFolder::default(),
            workflow: Workflow::default(),
            steps: BTreeMap::new(),
            agents: Agents::default(),
            verify: Verify::default(),
            timeouts: Timeouts::default(),
            budget: Budget::default(),
            notify: Notify::default(),
            git: Git::default(),
            lanes: Lanes::default(),
            complexity: Complexity::default(),
        }
    }
}

impl Policy {
    /// The skill that replaces a step's usual one.
    pub fn skill_name(&self, step: Step) -> Option<&str> {
        self.steps.get(&step)?.assets.skill_name.as_deref()
    }

    /// The instruction added to every prompt of a step.
    pub fn extra_instruction(&self, step: Step) -> Option<&str> {
        self.steps.get(&step)?.prompt.default_extra_instruction.as_deref()
    }

    /// The time that one attempt at a step may take.
    pub fn timeout(&self, step: Step) -> TimeLimit {
        self.steps.get(&step).and_then(|own| own.timeout).unwrap_or(self.timeouts.step)
    }

    /// The JSON Schema of the override file, for editors.
    pub fn json_schema() -> serde_json::Value {
        let mut schema = schemars::schema_for!(Self).to_value();
        schema["properties"]["$schema"] =
            serde_json::json!({"type": "string", "description": "Where editors find this schema."});
        schema
    }
}

/// Where snapshots of the policy are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SnapshotFolder {
    /// A folder in the project. By default, `policy-snapshots` beside the state document.
    #[serde(deserialize_with = "values::optional_project_path")]
    #[schemars(with = "Option<String>")]
    pub relative_dir: Option<Utf8PathBuf>,
}

/// The project's own checks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Verify {
    /// Shell commands that must pass before each commit.
    #[serde(deserialize_with = "values::filled_list")]
    pub commands: Vec<String>,
    /// Where `commands` is empty, uses the test commands that the project's files show.
    pub find: bool,
    /// What a run found as it began. Only its snapshot holds this, and no layer can set it. It is
    /// `None` for a run that an earlier release began, which must not gain checks halfway.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub found: Option<Vec<PinnedCheck>>,
    /// Globs of test files, beyond those that the usual conventions name.
    #[schemars(with = "Vec<String>")]
    pub test_patterns: PathPatterns,
    /// Runs an item's new tests once without its other changes, to tell whether they notice.
    pub try_new_tests: bool,
    /// Lets several lanes run the checks at the same time, also while they wait to land. Turn it off
    /// for checks that share a port or a database.
    pub at_once: bool,
}

impl Default for Verify {
    fn default() -> Self {
        Self {
            commands: Vec::new(),
            find: true,
            found: None,
            test_patterns: PathPatterns::default(),
            try_new_tests: true,
            at_once: true,
        }
    }
}

/// A test command that a run found, and keeps whatever becomes of its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PinnedCheck {
    /// A line for `/bin/sh`.
    pub command: String,
    /// The file that it came from, from the project's root.
    pub source: Utf8PathBuf,
}

/// How long things may take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Timeouts {
    /// One attempt at a step.
    pub step: TimeLimit,
    /// An agent's silence.
    pub idle: TimeLimit,
    /// One verify command.
    pub verify: TimeLimit,
    /// One git command, with its hooks.
    pub git: TimeLimit,
}

impl Default for Timeouts {
    fn default() -> Self {
        let minutes = TimeLimit::minutes;
        Self { step: minutes(180), idle: minutes(30), verify: minutes(60), git: minutes(15) }
    }
}

/// How much may be spent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// On one step.
    pub step: Cap,
    /// On one story or task.
    pub story: Cap,
    /// On the whole run.
    pub run: Cap,
}

/// A limit on spending. By default there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Cap {
    /// In US dollars.
    #[serde(deserialize_with = "values::optional_positive")]
    pub cost_usd: Option<f64>,
    /// In tokens.
    #[serde(deserialize_with = "values::optional_positive")]
    pub tokens: Option<u64>,
}

/// Where notices go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Notify {
    /// A shell command that gets each notice as JSON on stdin.
    #[serde(deserialize_with = "values::optional_filled")]
    pub command: Option<String>,
    /// The name of an environment variable that holds a webhook's URL.
    #[serde(deserialize_with = "values::variable_name")]
    pub webhook_env: Option<String>,
}

/// What commits look like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Git {
    /// The subject of a story's commit, with `{{id}}` and `{{title}}`.
    #[serde(deserialize_with = "values::subject")]
    pub commit_subject: String,
    /// The subject of a task's commit, with `{{id}}` and `{{title}}`.
    #[serde(deserialize_with = "values::subject")]
    pub task_commit_subject: String,
    /// Whether the text of a subject like `type(scope): text` starts in lower case, has no full stop
    /// and is cut at 100 characters, as commitlint's usual preset demands.
    pub tidy_subjects: bool,
    /// Whether the run's record is committed at wrap-up.
    pub commit_record: bool,
    /// Whether `pre-commit` and `commit-msg` are tried without any work, to find those that would
    /// refuse every item.
    pub try_hooks: bool,
    /// Globs of paths that may be committed although they look like a secret, a package folder, a
    /// large file or a conflict.
    #[schemars(with = "Vec<String>")]
    pub allow: PathPatterns,
}

impl Default for Git {
    fn default() -> Self {
        Self {
            commit_subject: "feat(story-{{id}}): {{title}}".into(),
            task_commit_subject: "feat({{id}}): {{title}}".into(),
            tidy_subjects: true,
            commit_record: true,
            try_hooks: true,
            allow: PathPatterns::default(),
        }
    }
}

/// How a worktree is prepared for parallel work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Lanes {
    /// Files and folders that git ignores and each lane needs, beyond the usual ones.
    #[serde(deserialize_with = "values::project_paths")]
    #[schemars(with = "Vec<String>")]
    pub copy: Vec<Utf8PathBuf>,
    /// A shell command that readies a lane: for each item, and when the lane takes in landed work.
    #[serde(deserialize_with = "values::optional_filled")]
    pub setup: Option<String>,
    /// Runs the project's install in a lane when a manifest or a lock file has changed.
    pub install: bool,
}

impl Default for Lanes {
    fn default() -> Self {
        Self { copy: Vec::new(), setup: None, install: true }
    }
}

/// How stories are scored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Complexity {
    /// A file in the project whose rules replace the built-in ones.
    #[serde(deserialize_with = "values::optional_project_path")]
    #[schemars(with = "Option<String>")]
    pub rules_file: Option<Utf8PathBuf>,
}
