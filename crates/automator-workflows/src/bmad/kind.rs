//! Stories as a kind of work, and their steps.

use automator_core::ItemId;
use automator_state::Column;
use automator_truth::bmad::StoryId;
use serde_json::Value;

use super::{Sprint, adoption, backlogs, doctor, load, select};
use crate::Result;
use crate::kind::{Kind, KindSpec, Loaded, Loading, Role, StepSpec, decode};

/// The steps of both pipelines. A review calls no skill unless the policy names one.
pub(super) const STEPS: &[StepSpec] = &[
    StepSpec::new("create", Role::Create, &[Column::Create]).with_skills(&["bmad-create-story"]),
    StepSpec::new("dev", Role::Dev, &[Column::Dev]).with_skills(&["bmad-dev-story"]),
    StepSpec::new("auto", Role::Auto, &[Column::Automate])
        .with_skills(&["bmad-qa-generate-e2e-tests"])
        .optional(),
    StepSpec::new("review", Role::Review, &[Column::Review]).with_skills(&[]),
    StepSpec::new("retro", Role::Retro, &[]).with_skills(&["bmad-retrospective"]).optional(),
    StepSpec::new("build", Role::Build, &[Column::Create, Column::Dev, Column::Review])
        .with_skills(&["bmad-build-auto", "bmad-dev-auto"]),
];

pub(crate) const PROMPTS: &[(&str, &str)] = &[
    ("create", include_str!("prompts/create.md")),
    ("dev", include_str!("prompts/dev.md")),
    ("auto", include_str!("prompts/auto.md")),
    ("review", include_str!("prompts/review.md")),
    ("build", include_str!("prompts/build.md")),
    ("retro", include_str!("prompts/retro.md")),
];

/// BMAD stories, of a board or of a spec folder. [`Selection`](crate::kind::Selection) chooses them.
#[derive(Clone, Copy, Debug)]
pub struct StoryKind;

impl Kind for StoryKind {
    fn name(&self) -> &str {
        "stories"
    }

    fn spec(&self) -> KindSpec {
        KindSpec {
            prompts: PROMPTS,
            keeps_record: true,
            can_rehearse: true,
            start_command: Some(|_, item| {
                ["run"].into_iter().chain(item).map(str::to_owned).collect()
            }),
            findings: Some(doctor::findings),
            is_spelling_of: Some(is_spelling_of),
            retrospective_of: Some(Sprint::epic_of_retrospective),
            backlogs: Some(&backlogs::StoryBacklogs),
            backlog_of: Some(|work| decode::<super::stories::Stories>(work).ok()?.spec_folder),
            ranges: Some(&select::StoryRanges),
            adoption: Some(&adoption::StoryAdoption),
            ..KindSpec::new(STEPS)
        }
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        let mut loaded = load::load(decode(work)?, loading)?;
        loaded.files.rules =
            loaded.files.planning.iter().find(|path| path.ends_with("project-context.md")).cloned();
        Ok(loaded)
    }
}

fn is_spelling_of(name: &str, item: &ItemId) -> bool {
    let id = StoryId::parse(name).or_else(|| StoryId::from_key(name));
    id.is_some() && StoryId::parse(item.as_str()) == id
}
