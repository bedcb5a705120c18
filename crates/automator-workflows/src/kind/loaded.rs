//! A run's work on its way from being chosen to being ready to run.

use std::sync::Arc;

use automator_policy::Policy;
use automator_text::Diagnostic;
use automator_truth::bmad::Complexity;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::{ProjectFiles, Prompts, Result, Workflow};

/// The work that a selection names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Chosen {
    /// What the journal keeps, and [`Kind::load`](super::Kind::load) gets.
    pub work: Value,
    /// The items with work left, in run order.
    pub range: Vec<String>,
    /// Goes into the name of the run's files.
    pub label: String,
    /// The run's title.
    pub title: String,
    /// What the user should know of the selection.
    pub warnings: Vec<String>,
}

/// What a kind is told when it loads a run's work.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Loading<'a> {
    /// The project's root, as an absolute path.
    pub root: &'a Utf8Path,
    /// The folder of the project's state documents, from the root.
    pub records: &'a Utf8Path,
    /// The run's policy.
    pub policy: &'a Policy,
    /// The run's templates.
    pub prompts: &'a Prompts,
    /// The run's items. A run that is planned without any gets those of its first plan.
    pub range: &'a [String],
    /// Whether the usual agent of a step has the step's skill.
    pub has_skill: &'a dyn Fn(&str) -> bool,
}

impl<'a> Loading<'a> {
    /// Groups what a kind is told.
    pub fn new(
        root: &'a Utf8Path,
        records: &'a Utf8Path,
        policy: &'a Policy,
        prompts: &'a Prompts,
        range: &'a [String],
        has_skill: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        Self { root, records, policy, prompts, range, has_skill }
    }
}

/// Gives the command that shows whether the skill with this entry file can work, if it needs one.
pub type SkillTrial = fn(root: &Utf8Path, entry: &Utf8Path) -> Option<Trial>;

/// Work that is ready to run. Start from [`Loaded::new`]. Paths count from the project's root.
#[derive(Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// What the engine asks.
    pub workflow: Arc<dyn Workflow>,
    /// The work to keep in the journal from now on, if loading has decided something.
    pub settled: Option<Value>,
    /// Which of the kind's pipelines the run has, if there are several.
    pub pipeline: Option<&'static str>,
    /// What the user should know before starting.
    pub warnings: Vec<String>,
    /// How hard the items look, which chooses their agents.
    pub scores: Vec<Scored>,
    /// Shell commands that must pass before each commit, after the user's own.
    pub checks: Vec<String>,
    /// The files that have a special part for all items.
    pub files: ProjectFiles,
    /// Whether the items come from a board, whose dependencies can be drafted.
    pub has_board: bool,
    /// The documents that describe the items, for the agent that is asked which need which.
    pub described_in: Vec<Utf8PathBuf>,
    /// Any further files that declare dependencies.
    pub ordered_by: Vec<Utf8PathBuf>,
    /// Files that briefs read, besides the item's own and the shared ones.
    pub read_by_briefs: Vec<Utf8PathBuf>,
    /// Folders outside the project that its agents must be able to write.
    pub outside_folders: Vec<Utf8PathBuf>,
    /// Programs that must be on `PATH`, each with the refusal for when it is not.
    pub programs: Vec<(&'static str, Diagnostic)>,
    /// Tries a skill before anything is spent.
    pub skill_trial: Option<SkillTrial>,
    /// Called whenever the run stops, complete or not.
    pub at_stop: Option<Arc<dyn Fn() -> Result<()> + Send + Sync>>,
}

impl Loaded {
    /// Work that needs nothing but its workflow.
    pub fn new(workflow: impl Workflow + 'static) -> Self {
        Self::sharing(Arc::new(workflow))
    }

    pub(crate) fn sharing(workflow: Arc<dyn Workflow>) -> Self {
        Self {
            workflow,
            settled: None,
            pipeline: None,
            warnings: Vec::new(),
            scores: Vec::new(),
            checks: Vec::new(),
            files: ProjectFiles::default(),
            has_board: false,
            described_in: Vec::new(),
            ordered_by: Vec::new(),
            read_by_briefs: Vec::new(),

            outside_folders: Vec::new(),
            programs: Vec::new(),
            skill_trial: None,
            at_stop: None,
        }
    }
}

/// An item with its complexity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scored {
    /// Its name in the run.
    pub item: String,
    /// Its key on the board.
    pub key: String,
    /// Its id, if it has one.
    pub id: Option<String>,
    /// Its title.
    pub title: String,
    /// How hard it looks.
    pub complexity: Complexity,
}

/// A command that must succeed, and the words for how it came out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trial {
    /// The [`Diagnosis::check`](super::Diagnosis::check).
    pub check: &'static str,
    /// The program, which runs in the project's root.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// What a success shows.
    pub passed: String,
    /// What a failure shows. The program's ending follows it.
    pub failed: String,
    /// What to do about a failure.
    pub fix: String,
}
