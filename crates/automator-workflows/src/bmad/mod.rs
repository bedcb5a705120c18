//! BMAD stories: a sprint on a board, by either pipeline, or the stories of a spec folder.

mod blocks;
mod board;
mod build;
mod classic;
mod joins;
mod retro;
mod settings;
mod spec_stories;
mod sprint;
mod sprint_workflow;

pub use settings::{Pipeline, Scope, Settings};
pub use spec_stories::SpecStories;
pub use sprint::Sprint;

/// The names that a step's skill has had, the best first. A step without a skill has none.
pub fn skill_names(step: &str) -> &'static [&'static str] {
    match step {
        "create" => &["bmad-create-story"],
        "dev" => &["bmad-dev-story"],
        "auto" => &["bmad-qa-generate-e2e-tests"],
        "retro" => &["bmad-retrospective"],
        "build" => &["bmad-build-auto", "bmad-dev-auto"],
        _ => &[],
    }
}
