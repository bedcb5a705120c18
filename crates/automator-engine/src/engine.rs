//! Everything that a run's jobs need. An edit of the run makes a new one, and jobs that are under
//! way keep the old.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use automator_core::{Cap, Item, Retry, Rules, StepName, Worker};
use automator_git::Repo;
use automator_runs::RunFolder;
use automator_secrets::Secrets;
use automator_supervisor::Launch;
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use crate::env_files::{learn_env_files, learn_remembered};
use crate::sessions::Sessions;
use crate::workflow::{Brief, ProjectFiles, Workflow};
use crate::{Error, Result};

/// What to run, where, and with whom.
#[derive(Clone)]
pub struct Engine {
    /// The project's root in the user's checkout.
    pub root: Utf8PathBuf,
    /// That checkout; `None` for work that commits nothing, which runs where it is started.
    pub repo: Option<Repo>,
    /// The run's private files.
    pub folder: RunFolder,
    /// The kind of work.
    pub workflow: Arc<dyn Workflow>,
    /// The files that it declares for all its items.
    pub files: ProjectFiles,
    /// The limits, and who does what.
    pub rules: Rules,
    /// How many fixes each agent gets.
    pub fixes: u32,
    /// What must pass before work lands.
    pub checks: Checks,
    /// What the gate knows beyond the checks.
    pub gate: GateSettings,
    /// How lanes are readied.
    pub lanes: LaneSettings,
    /// Turns an order into a process.
    pub agents: Arc<dyn Agents>,
    /// Starts processes that outlive this one.
    pub sessions: Sessions,
    /// What agents and checks inherit.
    pub env: BTreeMap<String, String>,
    /// Whether a path in the project is one of the run's own records, and so is nobody's work.
    pub is_record: Arc<PathFilter>,
}

/// Says whether a path in the project is of some kind.
pub type PathFilter = dyn Fn(&Utf8Path) -> bool + Send + Sync;

/// A check that gets the tree, and says what is wrong with it.
pub type InProcessCheck = dyn Fn(&Utf8Path) -> std::result::Result<(), String> + Send + Sync;

/// The project's checks.
#[derive(Clone, Default)]
pub struct Checks {
    /// For the shell.
    pub commands: Vec<String>,
    /// They follow the commands. Each has a name.
    pub in_process: Vec<(String, Arc<InProcessCheck>)>,
    /// For one command, and for an install.
    pub timeout: Duration,
    /// Whether each item's tree is searched for further commands.
    pub find: bool,
    /// The files that `commands` were found in. They give no further ones.
    pub found_in: Vec<Utf8PathBuf>,
    /// Whether an item's tests are also run on the code as it was before.
    pub try_new_tests: bool,
    /// Whether several lanes may run their checks at the same time.
    pub at_once: bool,
}

impl Checks {
    /// Whether no item can have any.
    pub(crate) fn are_off(&self) -> bool {
        self.commands.is_empty() && self.in_process.is_empty() && !self.find
    }
}

/// What the gate knows beyond the checks.
#[derive(Clone)]
pub struct GateSettings {
    /// What must be in no commit.
    pub secrets: Secrets,
    /// Whether a path may be committed, whatever it looks like.
    pub is_allowed: Arc<PathFilter>,
    /// Whether a path is a test, beyond the usual conventions.
    pub is_test: Arc<PathFilter>,
    /// Whether every item gets an [audit](crate::steps::AUDIT).
    pub audit_all: bool,
    /// Whether a hook that refuses an item is also tried on its base.
    pub try_hooks: bool,
    /// Whether a subject of the form `type(scope): text` is made to keep that form's usual rules.
    pub tidies_subjects: bool,
}

impl GateSettings {
    /// The same, with the secrets that the tree at `root` holds now, and those that agents have
    /// written in any tree.
    pub(crate) fn in_tree(&self, root: &Utf8Path, run: &RunFolder) -> Self {
        let mut gate = self.clone();
        learn_env_files(&mut gate.secrets, root);
        learn_remembered(&mut gate.secrets, run);
        gate
    }
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            secrets: Secrets::default(),
            is_allowed: Arc::new(|_| false),
            is_test: Arc::new(|_| false),
            audit_all: false,
            try_hooks: true,
            tidies_subjects: true,
        }
    }
}

/// What a lane gets beyond the usual.
#[derive(Clone, Debug, Default)]
pub struct LaneSettings {
    /// Further paths that git ignores.
    pub copy: Vec<Utf8PathBuf>,
    /// A command that runs whenever a lane takes in landed work, in place of the install.
    pub setup: Option<String>,
    /// Whether the project's install runs when a manifest or a lock file has changed.
    pub install: bool,
}

/// The agents, as the program around the engine knows them.
pub trait Agents: Send + Sync {
    /// Whether this worker is a function of this process, and not a program.
    fn is_in_process(&self, worker: &Worker) -> bool;

    /// Has such a worker do the attempt. It answers with its report, or with why it failed.
    fn call(
        &self,
        order: &Order<'_>,
    ) -> std::result::Result<std::result::Result<String, String>, Diagnostic>;

    /// The process that does the attempt.
    fn launch(&self, order: &Order<'_>) -> std::result::Result<Launch, Diagnostic>;
}

/// One attempt, as an agent is to get it.
pub struct Order<'a> {
    /// The item.
    pub item: &'a Item,
    /// The step.
    pub step: &'a StepName,
    /// From 1 within the step.
    pub number: u32,
    /// Who does it.
    pub worker: &'a Worker,
    /// The most that it may spend.
    pub allowance: Cap,
    /// The workflow's words. That of a [fix](crate::steps::FIX) or an [audit](crate::steps::AUDIT) has no prompt.
    pub brief: Brief,
    /// What was wrong last time.
    pub feedback: Option<&'a str>,
    /// Why the item was set aside, and what a person answered.
    pub retry: Option<&'a Retry>,
    /// The project's root in the item's tree.
    pub root: &'a Utf8Path,
    /// That tree, if the work commits.
    pub repo: Option<&'a Repo>,
    /// The environment for that tree.
    pub env: BTreeMap<String, String>,
    /// The attempt's private folder.
    pub folder: &'a Utf8Path,
}

impl Engine {
    /// The user's checkout, for work that commits.
    pub(crate) fn checkout(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or(Error::NoCommit)
    }

    /// The environment for a process in this tree.
    pub(crate) fn env_in(&self, tree: Option<&Repo>) -> BTreeMap<String, String> {
        let mut env = self.env.clone();
        if let Some((checkout, tree)) = self.repo.as_ref().zip(tree)
            && checkout.top() != tree.top()
        {
            automator_toolchain::point_into_lane(&mut env, checkout.top(), tree.top());
        }
        env
    }
}
