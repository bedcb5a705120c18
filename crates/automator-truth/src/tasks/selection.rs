//! Checks that chosen tasks can run, and puts them in order.

use std::collections::{BTreeSet, HashMap};

use automator_text::Diagnostic;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::backlog::{Known, outside};
use super::names::is_archived;
use super::{
    Backlog, DONE_FILE, PROMPT_FILE, REVIEWS_FOLDER, Reference, STATUS_FILE, Task, TaskId,
};

/// The tasks of one run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// The tasks to run, each after those that it depends on.
    pub pending: Vec<Selected>,
    /// The project's other tasks. Of the archived ones, only those that a pending task names.
    pub others: Vec<Unselected>,
    /// The areas' `CONTEXT.md` files, which workers read and add to.
    pub contexts: Vec<Utf8PathBuf>,
    /// What does not stop the run, but should be seen before it.
    pub warnings: Vec<Diagnostic>,
}

/// A task that can run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected {
    /// Its id, which no other pending task has.
    pub id: TaskId,
    /// Its files.
    pub task: Task,
    /// The tasks of this run that it waits for.
    pub depends_on: Vec<TaskId>,
}

/// A task that is not to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unselected {
    /// Its id.
    pub id: TaskId,
    /// Its folder, relative to the project's root.
    pub folder: Utf8PathBuf,
    /// Whether it is finished.
    pub done: bool,
    /// Whether a task of the run depends on it.
    pub is_needed: bool,
}

impl Backlog {
    /// Turns folders from [`Backlog::find`] into a run, or gives every reason why not.
    pub fn select(&self, folders: &[Utf8PathBuf]) -> Result<Selection, Vec<Diagnostic>> {
        let (mut selection, mut errors) = (Selection::default(), Vec::new());
        for folder in folders {
            match Task::read(&self.root, folder) {
                Ok(task) if task.done => selection.pass_over(&task),
                Ok(task) => {
                    errors.extend(task.errors().into_iter().chain(self.misplaced(&task)));
                    selection.add(task);
                }
                Err(problem) => errors.push(problem),
            }
        }
        let known = self.known(folders).map_err(|problem| vec![problem])?;
        errors.extend(link(&mut selection.pending, &known));
        if !errors.is_empty() {
            return Err(errors);
        }
        selection.pending = ordered(selection.pending).map_err(|cycle| vec![cycle])?;
        selection.others = unselected(&selection.pending, known);
        selection.contexts = self.contexts(folders);
        Ok(selection)
    }

    fn misplaced(&self, task: &Task) -> Option<Diagnostic> {
        let mut written =
            [STATUS_FILE, REVIEWS_FOLDER, DONE_FILE].iter().map(|it| task.folder.join(it));
        if let Some(path) = written.find(|path| !automator_fs::is_inside(&self.root, path)) {
            return Some(outside(&path));
        }
        if is_archived(&task.folder) {
            let problem = Diagnostic::new("an archived task is never run").in_file(&task.folder);
            return Some(problem.with_hint("move it out of the archive"));
        }
        let repository = task.prompt.repositories.first().filter(|_| self.config.is_workspace)?;
        let message = format!("the task is for the repository `{repository}` of a workspace");
        let hint = "a run covers one repository; run a workspace's tasks with Taskplane";
        Some(in_prompt(task, message).with_hint(hint))
    }
}

impl Selection {
    fn pass_over(&mut self, task: &Task) {
        let disagreement = task.disagreements().into_iter().find(|it| it.starts_with(DONE_FILE));
        self.warnings.extend(disagreement.map(|message| {
            let hint = "it counts as done; remove .DONE to run it";
            Diagnostic::new(message).in_file(&task.folder).with_hint(hint)
        }));
    }

    fn add(&mut self, task: Task) {
        self.warnings.extend(task.warnings());
        self.warnings.extend(task.prompt.repositories.first().map(|repository| {
            in_prompt(&task, format!("the task names the repository `{repository}`"))
                .with_hint("it runs in this one")
        }));
        let id = task.prompt.id.clone();
        self.pending.extend(id.map(|id| Selected { id, task, depends_on: Vec::new() }));
    }
}

fn unselected(pending: &[Selected], known: Vec<Known>) -> Vec<Unselected> {
    let chosen: BTreeSet<_> = pending.iter().map(|it| &it.task.folder).collect();
    let needs: Vec<_> = pending.iter().flat_map(|it| &it.task.prompt.dependencies).collect();
    let mut others = Vec::new();
    for task in known.into_iter().filter(|task| !chosen.contains(&task.folder)) {
        let is_needed = needs.iter().any(|reference| task.answers_to(reference));
        if is_needed || !is_archived(&task.folder) {
            let Known { id, folder, done, .. } = task;
            others.push(Unselected { id, folder, done, is_needed });
        }
    }
    others
}

fn in_prompt(task: &Task, message: String) -> Diagnostic {
    Diagnostic::new(message).in_file(task.folder.join(PROMPT_FILE))
}

/// Fills in `depends_on`, and gives what cannot be resolved.
fn link(pending: &mut [Selected], known: &[Known]) -> Vec<Diagnostic> {
    let chosen: BTreeSet<Utf8PathBuf> = pending.iter().map(|it| it.task.folder.clone()).collect();
    let mut by_id: HashMap<&TaskId, Vec<&Known>> = HashMap::new();
    known.iter().for_each(|task| by_id.entry(&task.id).or_default().push(task));
    let with_id = |id: &TaskId| by_id.get(id).map_or(&[][..], Vec::as_slice);
    let mut errors = Vec::new();
    for Selected { id, task, depends_on } in pending {
        let twin = with_id(id).iter().find(|other| !other.done && other.folder != task.folder);
        errors.extend(twin.map(|twin| {
            in_prompt(task, format!("the id {id} is also used by `{}`", twin.folder))
                .with_hint("give one of them another id")
        }));
        for reference in &task.prompt.dependencies {
            match resolve(reference, with_id(&reference.id), &chosen) {
                Ok(true) if !depends_on.contains(&reference.id) => {
                    depends_on.push(reference.id.clone())
                }
                Ok(_) => {}
                Err((cause, hint)) => {
                    let message = format!("{id} depends on {reference}, {cause}");
                    errors.push(in_prompt(task, message).with_hint(hint));
                }
            }
        }
    }
    errors
}

/// Whether the run must wait for the task that `reference` names; else a cause and a hint.
fn resolve(
    reference: &Reference,
    candidates: &[&Known],
    chosen: &BTreeSet<Utf8PathBuf>,
) -> Result<bool, (String, String)> {
    let matches: Vec<_> = candidates.iter().filter(|task| task.answers_to(reference)).collect();
    match matches[..] {
        [] => Err((
            "which is neither a pending nor a finished task".into(),
            "correct the id, or remove it from `## Dependencies`".into(),
        )),
        _ if matches.iter().all(|task| task.done) => Ok(false),
        [task] if chosen.contains(&task.folder) => Ok(true),
        [task] => Err((
            "which is unfinished and not part of this run".into(),
            format!("add `{}` to the targets", task.folder),
        )),
        [first, second, ..] => Err((
            format!("which could be `{}` or `{}`", first.folder, second.folder),
            format!("name its area, as in `{}/{}`, or change one id", first.area, first.id),
        )),
    }
}

/// Dependencies first; otherwise by id.
fn ordered(mut tasks: Vec<Selected>) -> Result<Vec<Selected>, Diagnostic> {
    tasks.sort_by(|a, b| (a.id.parts(), &a.id).cmp(&(b.id.parts(), &b.id)));
    let index: HashMap<&TaskId, usize> = tasks.iter().map(|task| &task.id).zip(0..).collect();
    let needs =
        |task: &Selected| task.depends_on.iter().filter_map(|id| index.get(id).copied()).collect();
    let mut needs: Vec<BTreeSet<usize>> = tasks.iter().map(needs).collect();
    let mut needed_by = vec![Vec::new(); tasks.len()];
    for (task, others) in needs.iter().enumerate() {
        others.iter().for_each(|other| needed_by[*other].push(task));
    }
    let mut free: BTreeSet<usize> = (0..tasks.len()).filter(|it| needs[*it].is_empty()).collect();
    let mut order = Vec::new();
    while let Some(next) = free.pop_first() {
        order.push(next);
        for &waiting in &needed_by[next] {
            needs[waiting].remove(&next);
            free.extend(needs[waiting].is_empty().then_some(waiting));
        }
    }
    if let Some(stuck) = needs.iter().position(|others| !others.is_empty()) {
        return Err(cycle(&tasks, &needs, stuck));
    }
    let mut tasks: Vec<Option<Selected>> = tasks.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|next| tasks[next].take()).collect())
}

/// Each task that is left waits for another that is left, so following them comes full circle.
fn cycle(tasks: &[Selected], needs: &[BTreeSet<usize>], mut at: usize) -> Diagnostic {
    let (mut path, mut places) = (Vec::new(), HashMap::new());
    while !places.contains_key(&at) {
        places.insert(at, path.len());
        path.push(tasks[at].id.as_str());
        at = needs[at].first().copied().unwrap_or(at);
    }
    let circle = path[places[&at]..].join(" -> ");
    in_prompt(
        &tasks[at].task,
        format!("the dependencies form a cycle: {circle} -> {}", tasks[at].id),
    )
    .with_hint("remove one of them from its `## Dependencies`")
}
