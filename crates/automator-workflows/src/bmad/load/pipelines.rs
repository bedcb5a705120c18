//! Chooses the pipeline of a run, and of each story that its own files have put on the other.

use std::collections::BTreeSet;

use automator_text::Diagnostic;
use automator_truth::bmad::{Project, Status, Story};

use crate::Result;
use crate::bmad::Pipeline;
use crate::kind::Loading;

/// The way of working is read from so many of the latest stories, since projects change it.
const RECENT: usize = 3;

/// The pipelines that a run may use.
pub(super) struct Choice {
    asked: Option<Pipeline>,
    has_classic: bool,
    has_build: bool,
}

impl Choice {
    pub fn new(loading: &Loading<'_>) -> Self {
        let has_skill = loading.has_skill;
        let asked = match loading.policy.workflow.pipeline {
            automator_policy::Pipeline::Classic => Some(Pipeline::Classic),
            automator_policy::Pipeline::Build => Some(Pipeline::Build),
            _ => None,
        };
        let has_classic = has_skill("create") && has_skill("dev");
        Self { asked, has_classic, has_build: has_skill("build") }
    }

    pub fn for_spec_folder(&self) -> Result<Pipeline> {
        if self.asked == Some(Pipeline::Classic) {
            let problem = Diagnostic::new("a spec folder needs the build pipeline");
            return Err(problem.with_hint("leave out `--pipeline classic`").into());
        }
        Ok(Pipeline::Build)
    }

    /// The pipeline of a board's new stories.
    pub fn for_board(&self, project: &Project) -> Pipeline {
        match self.asked {
            Some(asked) => asked,
            None if self.has_build && (!self.has_classic || builds_by_specs(project)) => {
                Pipeline::Build
            }
            None => Pipeline::Classic,
        }
    }

    /// The keys of the stories that take another pipeline than the `usual` one.
    pub fn others(&self, project: &Project, usual: Pipeline) -> BTreeSet<String> {
        let differs = |story: &&Story| self.by_files(story).is_some_and(|own| own != usual);
        project.stories().iter().filter(differs).map(|story| story.key.clone()).collect()
    }

    fn by_files(&self, story: &Story) -> Option<Pipeline> {
        // A review needs no skill, and the build skill would write the code a second time.
        if story.goes_by_story_file() && story.status == Status::Review {
            return Some(Pipeline::Classic);
        }
        match self.asked {
            None if self.has_classic && story.goes_by_story_file() => Some(Pipeline::Classic),
            None if self.has_build && story.goes_by_spec() => Some(Pipeline::Build),
            _ => None,
        }
    }
}

fn builds_by_specs(project: &Project) -> bool {
    let begun = project.stories().iter().filter(|it| it.goes_by_spec() || it.goes_by_story_file());
    let recent: Vec<bool> = begun.rev().take(RECENT).map(Story::goes_by_spec).collect();
    let specs = recent.iter().filter(|by_spec| **by_spec).count();
    2 * specs > recent.len() || 2 * specs == recent.len() && recent.first() == Some(&true)
}
