//! The kinds of work, as the journal keeps them. This is the one place that tells them apart.

use std::collections::BTreeSet;
use std::sync::Arc;

use automator_policy::Policy;
use automator_workflows::bmad::Pipeline;
use automator_workflows::tasks::{TaskList, Tasks};
use automator_workflows::{Prompts, Workflow, flows};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::stories::Scored;
use crate::{Project, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Work {
    Stories(Stories),
    Tasks(TaskList),
    Flow(flows::Description),
    FlowUpdate(flows::Update),
}

/// The range itself is among the [controls](crate::controls::Controls).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stories {
    /// Unset in an adopted run until it is first resumed.
    pub pipeline: Option<Pipeline>,
    pub spec_folder: Option<Utf8PathBuf>,
    pub finished: BTreeSet<String>,
    pub uncommitted: BTreeSet<String>,
}

/// Work that is ready to run.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub workflow: Arc<dyn Workflow>,
    pub scores: Vec<Scored>,
    pub warnings: Vec<String>,
    pub board: Option<Utf8PathBuf>,
    /// Folders that a lane needs even where git ignores them.
    pub needs: Vec<Utf8PathBuf>,
}

impl Loaded {
    pub fn new(workflow: impl Workflow + 'static) -> Self {
        Self {
            workflow: Arc::new(workflow),
            scores: Vec::new(),
            warnings: Vec::new(),
            board: None,
            needs: Vec::new(),
        }
    }
}

impl Work {
    /// The value of `workKind` in the state document.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Stories(_) => "stories",
            Self::Tasks(_) => "tasks",
            Self::Flow(_) | Self::FlowUpdate(_) => "flow",
        }
    }

    /// Whether it takes over the user's tree and commits. A flow may deploy or switch branch.
    pub fn commits(&self) -> bool {
        matches!(self, Self::Stories(_) | Self::Tasks(_))
    }

    pub fn load(
        &self,
        project: &Project,
        policy: &Policy,
        prompts: &Prompts,
        range: &[String],
    ) -> Result<Loaded> {
        let prompts = prompts.clone();
        Ok(match self {
            Self::Stories(stories) => stories.load(project, policy, prompts, range)?,
            Self::Tasks(list) => {
                let attempts = policy.workflow.crash.attempts();
                let tasks =
                    Tasks::new(list.clone(), prompts, &policy.git.task_commit_subject, attempts);
                let needs = list.folders().map(|(_, folder)| folder.to_owned()).collect();
                Loaded { needs, ..Loaded::new(tasks.in_project(project.root())) }
            }
            Self::Flow(description) => Loaded::new(description.reopen(prompts)?),
            Self::FlowUpdate(update) => Loaded::new(update.clone()),
        })
    }
}
