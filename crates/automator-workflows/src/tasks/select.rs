//! Finds, makes and chooses the tasks of a project.

use automator_policy::{Effective, Origin, TimeLimit};
use automator_text::Diagnostic;
use automator_truth::tasks::{Backlog, Config, NewTask, Summary, Task};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::TaskList;
use crate::Result;
use crate::kind::{Chosen, told};

/// Some tasks. As JSON, it is what `task list --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listing {
    /// What each one's files say, finished ones included.
    pub tasks: Vec<Summary>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// The tasks of a project. A target is `all`, an area, a task's id, or a path from a call's `base`.
#[derive(Clone, Copy, Debug)]
pub struct TaskFolders<'a> {
    root: &'a Utf8Path,
    home: Option<&'a Utf8Path>,
}

impl<'a> TaskFolders<'a> {
    /// `home` holds the user's own Taskplane preferences.
    pub fn new(root: &'a Utf8Path, home: Option<&'a Utf8Path>) -> Self {
        Self { root, home }
    }

    /// Reads the tasks that `targets` mean, and writes nothing.
    pub fn list(&self, base: &Utf8Path, targets: &[String]) -> Result<Listing> {
        // A folder that is named by its path can be read without the configuration.
        let (config, broken) = match self.config() {
            Ok(config) => (config, None),
            Err(problem) => (Config::default(), Some(problem)),
        };
        let found = Backlog::new(self.root, config).find(base, targets);
        let folders = found.map_err(|problem| broken.clone().unwrap_or(problem))?;
        let mut listing = Listing { warnings: told(&broken), ..Listing::default() };
        for folder in &folders {
            match Task::read(self.root, folder) {
                Ok(task) => listing.tasks.push(task.summary()),
                Err(problem) if folders.len() == 1 => return Err(problem.into()),
                Err(problem) => listing.warnings.extend(told([&problem])),
            }
        }
        Ok(listing)
    }

    /// Writes a new task's `PROMPT.md`, and gives its folder from the project's root.
    pub fn create(&self, task: &NewTask) -> Result<Utf8PathBuf> {
        Ok(Backlog::new(self.root, self.config()?).create(task)?)
    }

    /// The pending tasks among `targets`. A refusal gives every reason at once.
    pub fn choose(&self, base: &Utf8Path, targets: &[String]) -> Result<Chosen> {
        let backlog = Backlog::new(self.root, self.config()?);
        let selection = backlog.select(&backlog.find(base, targets)?).map_err(together)?;
        Ok(Chosen {
            work: serde_json::to_value(TaskList::new(&selection, backlog.config()))?,
            range: selection.pending.iter().map(|task| task.id.to_string()).collect(),
            label: "tasks".to_owned(),
            title: if targets.is_empty() { "all".to_owned() } else { targets.join(", ") },
            warnings: told(&Diagnostic::joined(&selection.warnings)),
        })
    }

    /// Taskplane's limits replace our defaults, and yield to the policy and the flags.
    pub fn apply_time_limits(&self, effective: &mut Effective) -> Result<()> {
        let config = self.config()?;
        let (settings, timeouts) = (effective.settings(), &mut effective.policy.timeouts);
        for (key, name, minutes, limit) in [
            ("timeouts.step", "maxWorkerMinutes", config.worker_minutes, &mut timeouts.step),
            ("timeouts.idle", "stallTimeout", config.stall_minutes, &mut timeouts.idle),
        ] {
            let is_set = settings
                .iter()
                .any(|setting| setting.key == key && setting.origin != Origin::Default);
            if let Some(minutes) = minutes.filter(|_| !is_set) {
                *limit = format!("{minutes}m").parse::<TimeLimit>().map_err(|problem| {
                    problem.with_hint(format!("lower `{name}` in Taskplane's configuration"))
                })?;
            }
        }
        Ok(())
    }

    fn config(&self) -> std::result::Result<Config, Diagnostic> {
        Config::load(self.root, self.home)
    }
}

fn together(problems: Vec<Diagnostic>) -> Diagnostic {
    if let [only] = problems.as_slice() {
        return only.clone();
    }
    let lines = told(&problems).join("\n- ");
    Diagnostic::new(format!("{} problems keep the tasks from running:\n- {lines}", problems.len()))
}
