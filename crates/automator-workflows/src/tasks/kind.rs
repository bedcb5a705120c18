//! Tasks as a kind of work.

use automator_core::Phase;
use automator_state::Column;
use automator_truth::tasks::{DONE_FILE, TaskId};
use camino::Utf8Path;
use serde_json::Value;

use super::{REVIEW, TaskList, Tasks, WORK};
use crate::bmad::joins;
use crate::kind::{
    Finding, Kind, KindSpec, Loaded, Loading, Role, RunView, Severity, StepSpec, decode,
};
use crate::{ProjectFiles, Result, SharedFile};

const STEPS: &[StepSpec] = &[
    StepSpec::new(WORK, Role::Task, &[Column::Dev]),
    StepSpec::new(REVIEW, Role::TaskReview, &[Column::Review]),
];

pub(crate) const PROMPTS: &[(&str, &str)] =
    &[(WORK, include_str!("prompts/task.md")), (REVIEW, include_str!("prompts/task-review.md"))];

/// Taskplane's task folders. A run's work is a [`TaskList`].
#[derive(Clone, Copy, Debug)]
pub struct TaskKind;

impl Kind for TaskKind {
    fn name(&self) -> &str {
        "tasks"
    }

    fn spec(&self) -> KindSpec {
        KindSpec {
            prompts: PROMPTS,
            start_command: Some(|_, item| {
                ["task", "run", item.unwrap_or("all")].map(str::to_owned).to_vec()
            }),
            findings: Some(findings),
            ..KindSpec::new(STEPS)
        }
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        let (list, policy): (TaskList, _) = (decode(work)?, loading.policy);
        let mut files = ProjectFiles::default();
        files.planning = list.folders().map(|(_, folder)| folder.to_owned()).collect();
        let needed = list.others().iter().filter(|task| task.is_needed);
        files.planning.extend(needed.map(|task| task.folder.clone()));
        let shared = |path| SharedFile { path, join: joins::appended };
        files.shared = list.contexts().iter().cloned().map(shared).collect();
        let checks = list.checks().to_vec();
        let tasks = Tasks::new(list, loading.prompts.clone(), &policy.git.task_commit_subject)
            .with_checkout(loading.root)
            .with_guidance(loading.root)?;
        files.planning.extend(tasks.project_context.clone());
        files.rules.clone_from(&tasks.project_context);
        Ok(Loaded { files, checks, ..Loaded::new(tasks) })
    }
}

fn findings(view: &RunView<'_>) -> Vec<Finding> {
    let Some((work, run)) = view.journal else { return Vec::new() };
    let list: TaskList = match decode(work) {
        Ok(list) => list,
        Err(error) => {
            return vec![Finding::new(
                "structure",
                Severity::Critical,
                error.to_string(),
                "upgrade story-automator",
            )];
        }
    };
    let disagrees = |(id, folder): (&TaskId, &Utf8Path)| {
        let is_done = run.item(&id.as_str().into())?.phase == Phase::Done;
        let message = match (is_done, view.root.join(folder).join(DONE_FILE).exists()) {
            (true, false) => format!("{id} is done in this run, and {folder} has no .DONE"),
            (false, true) => format!("{folder} has a .DONE, and this run has not proven {id}"),
            _ => return None,
        };
        let hint = "`story-automator task status` shows its files";
        Some(Finding::new("truth", Severity::Warning, message, hint))
    };
    list.folders().filter_map(disagrees).collect()
}
