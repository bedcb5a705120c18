//! A project on disk: the way in to everything else.

use automator_policy::{Effective, Presets, Setting};
use automator_truth::tasks::NewTask;
use automator_workflows::bmad::StoryList;
use automator_workflows::kind::{BacklogList, Chosen, Diagnosis, Kind, Selection};
use automator_workflows::tasks::{Listing, TaskFolders, TaskKind};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::api::flows::Flows;
use crate::api::preview::Preview;
use crate::api::redact::redact_checkup;
use crate::api::stored_run::StoredRun;
use crate::doctor::checkup::{Checkup, diagnose_project};
use crate::error::Result;
use crate::plan::backlog::Backlog;
use crate::plan::draft::{Draft, Proposal};
use crate::project::dir::ProjectDir;
use crate::project::host::Host;
use crate::record::find::{find_run, find_runs};
use crate::record::items::run_with_item;
use crate::record::secrets::{learn_settings, project_secrets};
use crate::runs::clean::{Cleaning, Leftover, clean_runs};
use crate::runs::test_notice::send_test_notice;
use crate::settings::agent_set::installed_agents;
use crate::settings::checks::{PlannedCheck, find_in_checkout};
use crate::settings::init::{Initialized, init_project};
use crate::settings::layers::Stack;
use crate::settings::options::Options;
use crate::settings::presets::{read_presets, save_preset};
use crate::views::validate::{Validation, validate_run};

/// A project, and the host that works on it. It is cheap to clone.
#[derive(Clone)]
pub struct Project(ProjectDir);

impl Project {
    /// Finds the project that `folder` lies in. It writes nothing.
    pub fn open(folder: &Utf8Path, host: Host) -> Result<Self> {
        ProjectDir::open(folder, host).map(Self)
    }

    /// The project's root, as an absolute path.
    pub fn root(&self) -> &Utf8Path {
        self.0.root()
    }

    /// The policy that a new run would get, and where each value came from.
    pub fn policy(&self, options: &Options) -> Result<Effective> {
        Stack::of(options.layer()).effective(&self.0)
    }

    /// Each value of [`Project::policy`], and of the options that stay out of a run's snapshot.
    pub fn settings(&self, options: &Options) -> Result<Vec<Setting>> {
        Stack::of(options.layer()).settings(&self.0)
    }

    /// Reads the BMAD board.
    pub fn stories(&self) -> Result<StoryList> {
        Ok(StoryList::read(self.root())?)
    }

    /// Reads the selection's backlog, of whichever kind.
    pub fn backlog(&self, selection: &Selection) -> Result<BacklogList> {
        Backlog::of(&self.0, selection)?.list()
    }

    /// Plans a run of the selection's backlog, and checks that its agents and skills are there.
    pub fn plan(&self, selection: &Selection, options: &Options) -> Result<Preview> {
        let proposal = Backlog::of(&self.0, selection)?.propose()?;
        Draft::plan(&self.0, proposal, options).map(Preview::of)
    }

    /// Plans a run of a kind from [`Host::with_kind`]. The journal keeps `work`, which the kind
    /// loads now and at each resume.
    pub fn plan_kind(&self, kind: &str, work: Value, options: &Options) -> Result<Preview> {
        let mut chosen = Chosen::default();
        (chosen.work, chosen.label, chosen.title) = (work, kind.to_owned(), kind.to_owned());
        Draft::plan(&self.0, Proposal::new(kind, chosen), options).map(Preview::of)
    }

    /// Reads the tasks that `targets` mean, and writes nothing.
    pub fn tasks(&self, base: &Utf8Path, targets: &[String]) -> Result<Listing> {
        Ok(self.task_folders().list(base, targets)?)
    }

    /// Writes a new task's `PROMPT.md`, and gives its folder from the project's root.
    pub fn create_task(&self, task: &NewTask) -> Result<Utf8PathBuf> {
        Ok(self.task_folders().create(task)?)
    }

    /// Plans a run of the pending tasks among `targets`. A refusal gives every reason at once.
    pub fn plan_tasks(
        &self,
        base: &Utf8Path,
        targets: &[String],
        options: &Options,
    ) -> Result<Preview> {
        let (folders, stack) = (self.task_folders(), Stack::of(options.layer()));
        let proposal = Proposal::new(TaskKind.name(), folders.choose(base, targets)?);
        let mut effective = stack.effective(&self.0)?;
        folders.apply_time_limits(&mut effective)?;
        Draft::new(&self.0, proposal, effective, stack, options).map(Preview::of)
    }

    fn task_folders(&self) -> TaskFolders<'_> {
        TaskFolders::new(self.root(), self.0.host().home())
    }

    /// The way in to flows. They need no git repository.
    pub fn flows(&self) -> Result<Flows> {
        Flows::of(&self.0)
    }

    /// The test commands that the project's files show. Nothing of the project's is run.
    pub fn find_checks(&self) -> Result<Vec<PlannedCheck>> {
        Ok(find_in_checkout(&self.0)?.iter().map(PlannedCheck::found).collect())
    }

    /// Writes a short policy file and its schema. A project that has a policy file is refused.
    pub fn init(&self) -> Result<Initialized> {
        init_project(&self.0)
    }

    /// Validates a run as [`Project::run`] finds it. A document that exists
    /// and cannot be read at all is a critical finding.
    pub fn validate(&self, document: Option<&camino::Utf8Path>) -> Result<Validation> {
        validate_run(&self.0, document)
    }

    /// Lists the worktrees, logs and saved refs of finished runs, and removes them if asked to.
    /// Work that is under no ref is never removed.
    pub fn clean(&self, cleaning: Cleaning) -> Result<Vec<Leftover>> {
        clean_runs(&self.0, cleaning)
    }

    /// The built-in agents whose programs are on `PATH`.
    pub fn installed_agents(&self) -> Vec<String> {
        installed_agents(&self.0)
    }

    /// Sends a notice whose event is `test` to each channel, and says whether it was taken.
    pub fn send_test_notice(&self, options: &Options) -> Result<Vec<Diagnosis>> {
        send_test_notice(&self.0, options)
    }

    /// Checks all that a run with these choices needs. It runs the project's checks.
    pub fn doctor(&self, selection: &Selection, options: &Options) -> Checkup {
        let mut secrets = project_secrets(&self.0);
        learn_settings(&mut secrets, &json!(options.layer()));
        if let Ok(effective) = Stack::of(options.layer()).effective(&self.0) {
            learn_settings(&mut secrets, &json!(effective.policy));
        }
        redact_checkup(&secrets, diagnose_project(&self.0, selection, options))
    }

    /// The saved choices of agents.
    pub fn presets(&self) -> Result<Presets> {
        read_presets(&self.0)
    }

    /// Saves the agents that `options` choose under a name, for `--preset`. Returns the file.
    pub fn save_preset(&self, name: &str, options: &Options) -> Result<Utf8PathBuf> {
        let effective = Stack::of(options.layer()).effective(&self.0)?;
        save_preset(&self.0, name, &effective.policy.agents.config)
    }

    /// Every run, the latest first, and a warning for each document that cannot be read.
    pub fn runs(&self) -> Result<(Vec<StoredRun>, Vec<String>)> {
        let (runs, warnings) = find_runs(&self.0)?;
        Ok((runs.into_iter().map(StoredRun).collect(), warnings))
    }

    /// The latest run that has this item, an unfinished one first. Where none has, it is the run
    /// that [`Project::run`] finds. Of each kind of work, only the latest backlog is searched.
    pub fn run_with_item(&self, item: &str) -> Result<StoredRun> {
        run_with_item(&self.0, item).map(StoredRun)
    }

    /// The run of a state document; without one, the latest that is unfinished, else the latest.
    /// A relative path starts at the project's root.
    pub fn run(&self, document: Option<&Utf8Path>) -> Result<StoredRun> {
        find_run(&self.0, document).map(StoredRun)
    }
}
