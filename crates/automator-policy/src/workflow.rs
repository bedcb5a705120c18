use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values;

/// Which steps run, and how often.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Workflow {
    /// The steps that a story goes through.
    pub pipeline: Pipeline,
    /// Leaves out the step that writes end-to-end tests.
    pub skip_automate: bool,
    /// How many items may be worked on at once.
    #[serde(deserialize_with = "values::positive")]
    #[schemars(range(min = 1))]
    pub max_parallel: u32,
    /// Works in your checkout, not in a worktree. It allows only one lane.
    pub in_place: bool,
    /// Lets an item start on the checked code of one that is still being tested and reviewed.
    pub overlap: bool,
    /// Lets an epic start without the one before it.
    pub independent_epics: bool,
    /// Keeps to the assumed order, and never asks an agent for the real one.
    pub in_order: bool,
    /// Starts although the tree has changes, and leaves them alone.
    pub allow_dirty: bool,
    /// Has a fresh agent audit every item before it lands, and not only a fix that touched old tests.
    pub audit: bool,
    /// Text added to every prompt.
    pub instructions: String,
    /// How many of the follow-up reviews that the build skill recommends may run for one story.
    pub followup_reviews: u32,
    /// The run pauses when this many items in a row are set aside.
    #[serde(deserialize_with = "values::positive")]
    #[schemars(range(min = 1))]
    pub set_aside_streak: u32,
    /// Where the run waits for a person.
    pub checkpoints: Checkpoints,
    /// The bounds of steps that loop.
    pub repeat: Repeat,
    /// What follows a failed attempt.
    pub crash: Crash,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            pipeline: Pipeline::Auto,
            skip_automate: false,
            max_parallel: 1,
            in_place: false,
            overlap: false,
            independent_epics: false,
            in_order: false,
            allow_dirty: false,
            audit: false,
            instructions: String::new(),
            followup_reviews: 1,
            set_aside_streak: 3,
            checkpoints: Checkpoints::default(),
            repeat: Repeat::default(),
            crash: Crash::default(),
        }
    }
}

/// The steps that a story goes through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pipeline {
    /// Chosen from the installed skills.
    #[default]
    Auto,
    /// Create, develop, test and review, each with its own skill.
    Classic,
    /// The one unattended build skill.
    Build,
}

/// Where the run waits for a person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Checkpoints {
    /// After each story.
    pub story: bool,
    /// After each epic.
    pub epic: bool,
    /// After a story is planned and before it is built.
    pub plan: bool,
}

/// The bounds of steps that loop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Repeat {
    /// The review loop.
    pub review: ReviewLoop,
}

/// The review loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ReviewLoop {
    /// How many reviews a story may get.
    #[serde(deserialize_with = "values::positive")]
    #[schemars(range(min = 1))]
    pub max_cycles: u32,
}

impl Default for ReviewLoop {
    fn default() -> Self {
        Self { max_cycles: 5 }
    }
}

/// What follows a failed attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Crash {
    /// How many more attempts each agent gets at a step.
    pub max_retries: u32,
}

impl Crash {
    /// How many attempts each agent gets at a step, the first included.
    pub fn attempts(&self) -> u32 {
        self.max_retries.saturating_add(1)
    }
}

impl Default for Crash {
    fn default() -> Self {
        Self { max_retries: 2 }
    }
}
