//! BMAD stories: a sprint on a board, by either pipeline, or the stories of a spec folder.

mod adoption;
mod backlogs;
pub(crate) mod blocks;
mod board;
mod build;
pub(crate) mod claims;
mod classic;
mod dependencies;
mod doctor;
mod infer;
pub(crate) mod joins;
mod kind;
mod list;
mod load;
mod reopen;
mod retro;
mod select;
mod settings;
mod spec_stories;
mod sprint;
mod sprint_workflow;
mod stories;

pub(crate) use build::put_back_ignored;
pub use doctor::diagnose;
pub(crate) use doctor::rendering_trial;
pub use infer::Inference;
pub(crate) use kind::PROMPTS;
pub use kind::StoryKind;
pub use list::{BoardStory, StoryList};
pub use settings::{Pipeline, Scope, Settings};
pub use spec_stories::SpecStories;
pub use sprint::Sprint;

/// The names that a step's skill has had, the best first. A step without a skill has none.
pub fn skill_names(step: &str) -> &'static [&'static str] {
    let step = kind::STEPS.iter().find(|spec| spec.name == step);
    step.and_then(|spec| spec.skills).unwrap_or_default()
}
