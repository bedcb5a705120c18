//! Taskplane tasks: a fresh worker for each iteration, with the reviews that the task calls for.
//!
//! A task opens with one agent's step, and each proof names the next one from what the task's
//! folder then holds. That is safe because each proof first takes back what the agent had no
//! right to write: a `.DONE`, or a review.

mod claims;
mod folder;
mod kind;
mod list;
mod reviewer;
mod schedule;
mod select;
mod worker;

use std::collections::BTreeSet;

use automator_core::{Item, Outcome, Plan, Step};
use automator_text::{Diagnostic, one_line};
use automator_truth::tasks::{
    DONE_FILE, PROMPT_FILE, REVIEWS_FOLDER, STATUS_FILE, StatusFile, Task,
};
use camino::Utf8Path;
use serde_json::json;

use self::folder::{Folder, Notes};
pub(crate) use self::kind::PROMPTS;
pub use self::kind::TaskKind;
pub use self::list::TaskList;
use self::schedule::{Duty, Ledger, Turn};
pub use self::select::{Listing, TaskFolders};
use crate::{
    Assignment, Brief, End, Files, Message, Opening, Prompts, Result, Site, Subject, Workflow,
    prompts, steps,
};

/// The step of a worker.
const WORK: &str = "task";
/// The step of a reviewer.
const REVIEW: &str = "task-review";

/// A run of tasks.
#[derive(Clone, Debug)]
pub struct Tasks {
    list: TaskList,
    prompts: Prompts,
    commit_subject: String,
    fix_attempts: u32,
    unfinished: BTreeSet<String>,
}

impl Tasks {
    /// `commit_subject` may hold `{{id}}` and `{{title}}`. Each agent gets `fix_attempts` at a
    /// failing check.
    pub fn new(list: TaskList, prompts: Prompts, commit_subject: &str, fix_attempts: u32) -> Self {
        let (commit_subject, unfinished) = (commit_subject.to_owned(), BTreeSet::new());
        Self { list, prompts, commit_subject, fix_attempts, unfinished }
    }

    /// Notes which tasks have no `.DONE` in the project now, so that a resume runs a finished one
    /// again if people have taken its mark away. One that they archived stays finished.
    #[must_use]
    pub fn in_project(mut self, root: &Utf8Path) -> Self {
        let has = |folder: &Utf8Path, file| root.join(folder).join(file).exists();
        let pending = self
            .list
            .folders()
            .filter(|(_, folder)| has(folder, PROMPT_FILE) && !has(folder, DONE_FILE));
        self.unfinished = pending.map(|(id, _)| id.to_string()).collect();
        self
    }

    fn folder(&self, site: &Site<'_>) -> Result<Folder<'_>> {
        let notes = serde::Deserialize::deserialize(site.notes)?;
        Ok(Folder::new(site.tree.root(), self.list.entry(site.item)?, notes))
    }

    /// The first agent's step with fresh limits, if one is needed, and then the closing steps.
    fn first_steps(&self, folder: &Folder<'_>, void: Vec<u32>) -> Result<Vec<Step>> {
        let state = folder.read()?;
        let ledger = Ledger::opening(&state, void);
        let duty = state.duty(&ledger, None);
        let first = duty.map(|duty| Turn { duty, ledger }.into_step(self.list.limits()));
        Ok(first.transpose()?.into_iter().chain(steps::closing(self.fix_attempts)).collect())
    }
}

impl Workflow for Tasks {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.list.items())?)
    }

    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening> {
        let entry = self.list.entry(item)?;
        let task = Task::read(tree, &entry.folder)?;
        if task.done {
            let remark = Some(format!("{} already has a {DONE_FILE}", item.id));
            return Ok(Opening { remark, ..Opening::default() });
        }
        if let Some(problem) = task.errors().into_iter().next() {
            return Err(problem.into());
        }
        let notes = Notes::take(tree, &task)?;
        let kept = serde_json::to_value(&notes)?;
        let steps = self.first_steps(&Folder::new(tree, entry, notes), Vec::new())?;
        Ok(Opening { steps, notes: kept, remark: None, skipped: None })
    }

    fn reopen(&self, site: &Site<'_>, left: Vec<Step>) -> Result<Vec<Step>> {
        let folder = self.folder(site)?;
        folder.edit(site.now, |status| {
            status.bring_back(site.now);
            Ok(())
        })?;
        let turn = left.first().and_then(|step| Turn::of(step).ok());
        self.first_steps(&folder, turn.map(|turn| turn.ledger.void).unwrap_or_default())
    }

    fn position(&self, site: &Site<'_>) -> Result<String> {
        let folder = self.folder(site)?;
        if folder.place.join(DONE_FILE).exists() {
            return Ok("done".to_owned());
        }
        let state = folder.read()?;
        let finished = state.steps.iter().filter(|step| state.is_finished(step.number)).count();
        let reviews = state.reviews.len();
        Ok(format!("{finished} of {} steps finished, {reviews} reviews", state.steps.len()))
    }

    fn has_work_left(&self, item: &Item) -> bool {
        self.unfinished.contains(item.id.as_str())
    }

    fn subject(&self, site: &Site<'_>) -> Result<Subject> {
        let entry = self.list.entry(site.item)?;
        Ok(Subject { name: entry.id.to_string(), file: Some(entry.folder.clone()) })
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        let session = Session::new(self, site, attempt)?;
        match session.turn.duty {
            Duty::Work { step, rejection } => session.brief_worker(step, rejection),
            Duty::Review { step, kind } => session.brief_reviewer(step, kind),
        }
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        let session = Session::new(self, site, attempt)?;
        match session.turn.duty {
            Duty::Work { step, rejection } => session.judge_worker(end, step, rejection),
            Duty::Review { .. } => session.judge_reviewer(end),
        }
    }

    fn checks(&self) -> Vec<String> {
        self.list.checks().to_vec()
    }

    fn finish(&self, site: &Site<'_>) -> Result<Message> {
        let folder = self.folder(site)?;
        if let Some(duty) = folder.read()?.duty(&Ledger::default(), None) {
            let (Duty::Work { step, .. } | Duty::Review { step, .. }) = duty;
            let problem =
                Diagnostic::new(format!("step {step} is no longer finished and approved"))
                    .in_file(folder.entry.folder.join(STATUS_FILE))
                    .with_hint("put back what was changed in the task's folder, then resume");
            return Err(problem.into());
        }
        folder.complete(site.now)?;
        let values = json!({ "id": folder.entry.id, "title": folder.prompt.name });
        let subject = one_line(&prompts::fill(&self.commit_subject, &values));
        Ok(Message { subject, body: format!("Task: {}", folder.entry.folder) })
    }

    fn retract(&self, site: &Site<'_>) -> Result<()> {
        self.folder(site)?.retract(site.now)
    }

    fn files(&self, site: &Site<'_>) -> Result<Files> {
        let folder = &self.list.entry(site.item)?.folder;
        let kept = vec![folder.join(STATUS_FILE), folder.join(REVIEWS_FOLDER)];
        Ok(Files { own: vec![folder.clone()], kept })
    }

    fn put_back(&self, site: &Site<'_>, reason: &str) -> Result<()> {
        let folder = self.folder(site)?;
        automator_fs::remove_if_present(&folder.place.join(DONE_FILE))?;
        let baseline = StatusFile::parse(folder.notes.status.as_str());
        folder.edit(site.now, |status| {
            status.set_aside(&baseline, reason, site.now);
            Ok(())
        })
    }
}

/// One attempt by a worker or a reviewer.
struct Session<'a> {
    tasks: &'a Tasks,
    site: &'a Site<'a>,
    attempt: &'a Assignment<'a>,
    folder: Folder<'a>,
    turn: Turn,
}

impl<'a> Session<'a> {
    fn new(tasks: &'a Tasks, site: &'a Site<'a>, attempt: &'a Assignment<'a>) -> Result<Self> {
        Ok(Self {
            tasks,
            site,
            attempt,
            folder: tasks.folder(site)?,
            turn: Turn::of(attempt.step)?,
        })
    }

    /// Fills a prompt from `values` and from what both prompts share.
    fn prompt(&self, name: &str, mut values: serde_json::Value) -> Result<String> {
        let folder = &self.folder.entry.folder;
        values["id"] = json!(self.folder.entry.id);
        values["title"] = json!(self.folder.prompt.name);
        values["prompt_file"] = json!(folder.join(PROMPT_FILE));
        values["status_file"] = json!(folder.join(STATUS_FILE));
        self.tasks.prompts.render(name, &values)
    }

    /// Accepts the attempt and names what comes next, unless the limits forbid it.
    fn go_on(&self, evidence: String, ledger: Ledger, answered: Option<u32>) -> Result<Outcome> {
        let state = self.folder.read()?;
        self.folder.mark_passed_steps(&state, &ledger, self.site.now)?;
        let mut proof = automator_core::Proof::new(evidence);
        let limits = self.tasks.list.limits();
        match state.duty(&ledger, answered) {
            Some(Duty::Work { step, .. }) if ledger.workers >= limits.iterations => {
                let (limit, open) = (limits.iterations, state.what_is_open(step));
                let reason = format!("the limit of {limit} worker iterations is reached; {open}");
                return Ok(Outcome::Blocked { reason });
            }
            Some(duty) => proof.next.push(Turn { duty, ledger }.into_step(limits)?),
            None => proof.remarks = state.left_open(),
        }
        Ok(Outcome::Proven(proof))
    }
}
