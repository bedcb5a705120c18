use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::{TimeLimit, values};

/// A kind of step that an agent performs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Step {
    /// Writes a story file.
    Create,
    /// Implements a story.
    Dev,
    /// Writes end-to-end tests.
    Auto,
    /// Reviews a story.
    Review,
    /// Repairs what a check or a hook refused.
    Fix,
    /// Reads an item's changes, and approves them or asks for a fix.
    Audit,
    /// Holds an epic's retrospective.
    Retro,
    /// Plans, implements and reviews a story in one session.
    Build,
    /// Works on a task.
    Task,
    /// Reviews a task.
    TaskReview,
    /// Performs one step of a flow.
    Flow,
}

impl Step {
    /// Every step.
    pub const ALL: &[Self] = &[
        Self::Create,
        Self::Dev,
        Self::Auto,
        Self::Review,
        Self::Fix,
        Self::Audit,
        Self::Retro,
        Self::Build,
        Self::Task,
        Self::TaskReview,
        Self::Flow,
    ];

    /// The step's key in the policy.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Dev => "dev",
            Self::Auto => "auto",
            Self::Review => "review",
            Self::Fix => "fix",
            Self::Audit => "audit",
            Self::Retro => "retro",
            Self::Build => "build",
            Self::Task => "task",
            Self::TaskReview => "task-review",
            Self::Flow => "flow",
        }
    }

    /// The step with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|step| step.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The step whose agent serves when none is named for this one.
    pub(crate) fn akin(self) -> Option<Self> {
        match self {
            Self::Fix | Self::Build | Self::Task => Some(Self::Dev),
            Self::Audit | Self::TaskReview => Some(Self::Review),
            _ => None,
        }
    }
}

/// How complex a story is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Simple.
    Low,
    /// Ordinary, or not scored.
    Medium,
    /// Hard.
    High,
}

impl Level {
    /// The level's key in the policy.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    /// The level with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let levels = [Self::Low, Self::Medium, Self::High];
        levels.into_iter().find(|level| level.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// The skill, prompt and deadline of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct StepPolicy {
    /// The skill to use.
    pub(crate) assets: Assets,
    /// What the agent is told.
    pub prompt: StepPrompt,
    /// Replaces `timeouts.step` for this step.
    pub(crate) timeout: Option<TimeLimit>,
}

/// Names each step, where a derived schema would allow any key.
pub(crate) fn schema_by_step(generator: &mut SchemaGenerator) -> Schema {
    let one = generator.subschema_for::<StepPolicy>();
    let steps: BTreeMap<_, _> = Step::ALL.iter().map(|step| (step.name(), &one)).collect();
    json_schema!({"type": "object", "properties": steps, "additionalProperties": false})
}

/// The skill of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub(crate) struct Assets {
    /// An installed skill that replaces the usual one.
    #[serde(deserialize_with = "values::optional_filled")]
    pub(crate) skill_name: Option<String>,
}

/// The prompt of one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct StepPrompt {
    /// A file in the project that replaces the built-in prompt. It may hold placeholders such as
    /// `{{story_id}}`.
    #[serde(deserialize_with = "values::optional_filled")]
    pub template_file: Option<String>,
    /// Text added to this step's prompt.
    pub(crate) default_extra_instruction: Option<String>,
}
