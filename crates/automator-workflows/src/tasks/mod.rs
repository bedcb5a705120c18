//! Taskplane tasks: a fresh worker for each iteration, with the reviews that the task calls for.
//!
//! A task opens with one agent's step, and each proof names the next one from what the task's
//! folder then holds. That is safe because each proof first takes back what the agent had no
//! right to write: a `.DONE`, or a review.

mod claims;
mod folder;
mod kind;
mod list;
mod outputs;
mod reviewer;
mod schedule;
mod select;
mod whole_boxes;
mod worker;

use std::collections::BTreeSet;

use automator_core::{Item, Outcome, Plan, Step};
use automator_text::{one_line, shortened};
use automator_truth::findings;
use automator_truth::tasks::{
    DONE_FILE, Guidance, PROMPT_FILE, REVIEWS_FOLDER, ReviewKind, STATUS_FILE, StatusFile, Task,
    TaskId, Verdict,
};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use self::folder::{Folder, Notes, unseen_by_git};
pub(crate) use self::kind::PROMPTS;
pub use self::kind::TaskKind;
use self::list::Entry;
pub use self::list::TaskList;
use self::schedule::{Duty, Ledger, Turn};
pub use self::select::{Listing, TaskFolders};
use crate::file_copy::FileCopy;
use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Message, Opening, Prompts, Result, Site,
    Standing, State, Workflow, others, project_context, prompts,
};

/// The step of a worker.
const WORK: &str = "task";
/// The step of a reviewer.
const REVIEW: &str = "task-review";

/// A longer text is cut in a prompt, which also names its file.
const MAX_QUOTED_CHARS: usize = 12_000;

/// A run of tasks.
#[derive(Clone, Debug)]
pub struct Tasks {
    list: TaskList,
    prompts: Prompts,
    commit_subject: String,
    checkout: Option<Utf8PathBuf>,
    project_context: Option<Utf8PathBuf>,
    worker_guidance: Option<Guidance>,
    reviewer_guidance: Option<Guidance>,
}

impl Tasks {
    /// `commit_subject` may hold `{{id}}` and `{{title}}`.
    pub fn new(list: TaskList, prompts: Prompts, commit_subject: &str) -> Self {
        let commit_subject = commit_subject.to_owned();
        Self {
            list,
            prompts,
            commit_subject,
            checkout: None,
            project_context: None,
            worker_guidance: None,
            reviewer_guidance: None,
        }
    }

    /// Names the user's own tree, so that any other is known for a lane, and finds the project's
    /// rules for code there.
    pub fn with_checkout(mut self, root: &Utf8Path) -> Self {
        self.project_context = project_context::find(root, &[]);
        self.checkout = Some(root.to_owned());
        self
    }

    /// Reads what the project at `root` tells its workers and reviewers.
    pub fn with_guidance(mut self, root: &Utf8Path) -> Result<Self> {
        self.worker_guidance = Guidance::of_workers(root)?;
        self.reviewer_guidance = Guidance::of_reviewers(root)?;
        Ok(self)
    }

    fn folder(&self, site: &Site<'_>) -> Result<Folder<'_>> {
        let notes = serde::Deserialize::deserialize(site.notes)?;
        Ok(Folder::new(site.tree.root(), self.list.entry(site.item)?, notes))
    }

    fn reopen(&self, site: &Site<'_>, change: Option<&str>) -> Result<()> {
        let (root, entry) = (site.tree.root(), self.list.entry(site.item)?);
        let notes = Notes::take(root, &Task::read(root, &entry.folder)?)?;
        Folder::new(root, entry, notes).reopen(change, site.now)
    }

    /// A task that `entry` needs, directly or not, and that people have removed unfinished. The
    /// engine lets an item begin once those before it are done or skipped.
    fn removed_need(&self, tree: &Utf8Path, entry: &Entry) -> Option<&TaskId> {
        let (mut open, mut seen) = (vec![entry], BTreeSet::new());
        while let Some(entry) = open.pop() {
            // People may have taken the dependency out together with the task.
            let Ok(task) = Task::read(tree, &entry.folder) else { continue };
            let named = &task.prompt.dependencies;
            let needs = entry.after.iter().filter(|id| named.iter().any(|it| it.id == **id));
            for need in needs.filter_map(|id| self.list.find(id)) {
                if !seen.insert(&need.id) || self.is_finished(tree, need) {
                    continue;
                }
                if is_removed(tree, need) {
                    return Some(&need.id);
                }
                open.push(need);
            }
        }
        None
    }

    /// An archive that is not committed is only in the user's checkout.
    fn is_finished(&self, tree: &Utf8Path, entry: &Entry) -> bool {
        let mut roots = [tree].into_iter().chain(self.checkout.as_deref());
        roots.any(|root| Task::is_finished(root, &entry.folder))
    }

    /// Whether the task has produced something that the engine does not take for work: a file in
    /// its ignored folder, or a change to a shared context file that its scope names.
    fn has_unseen_work(&self, site: &Site<'_>) -> Result<bool> {
        if site.notes.is_null() {
            return Ok(false);
        }
        let folder = self.folder(site)?;
        for context in self.list.contexts().iter().filter(|it| folder.entry.is_about(it)) {
            if site.tree.changed()?.contains(context) {
                return Ok(true);
            }
        }
        Ok(!unseen_by_git(&folder, site)?.is_empty())
    }

    /// The next agent's step with fresh limits, if one is needed.
    fn first_steps(&self, folder: &Folder<'_>, void: Vec<u32>) -> Result<Vec<Step>> {
        let state = folder.read()?;
        let ledger = Ledger::opening(&state, void);
        let duty = state.duty(&ledger, None);
        let first = duty.map(|duty| Turn { duty, ledger }.into_step(self.list.limits(), &state));
        Ok(Vec::from_iter(first.transpose()?))
    }
}

/// Keeps the headings of a file's text apart from the prompt's own.
fn quoted(text: &str) -> String {
    let text = shortened(text.trim(), MAX_QUOTED_CHARS);
    let lines = text.lines().map(|line| format!("> {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn is_removed(tree: &Utf8Path, entry: &Entry) -> bool {
    matches!(tree.join(&entry.folder).join(PROMPT_FILE).try_exists(), Ok(false))
}

impl Workflow for Tasks {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.list.items())?)
    }

    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening> {
        let entry = self.list.entry(item)?;
        if is_removed(tree, entry) {
            let prompt = entry.folder.join(PROMPT_FILE);
            return Ok(Opening::Skipped(format!("{prompt} was removed after the run began")));
        }
        let task = Task::read(tree, &entry.folder)?;
        if task.done {
            return Ok(Opening::Done(Some(format!("{} already has a {DONE_FILE}", item.id))));
        }
        if let Some(need) = self.removed_need(tree, entry) {
            let reason = format!("it depends on {need}, which was removed after the run began");
            return Ok(Opening::Skipped(reason));
        }
        if let Some(problem) = task.errors().into_iter().next() {
            return Err(problem.into());
        }
        let notes = Notes::take(tree, &task)?;
        let kept = serde_json::to_value(&notes)?;
        let steps = self.first_steps(&Folder::new(tree, entry, notes), Vec::new())?;
        Ok(Opening::Work { steps, notes: kept, pause_after: None })
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let standing = |item: &&Item| {
            let folder = &self.list.entry(item)?.folder;
            if root.join(folder).join(DONE_FILE).exists() {
                return Ok(Standing::new(State::Closed, "done"));
            }
            // One that people have archived stays finished.
            let Ok(task) = Task::read(root, folder) else {
                let is_removed = is_removed(root, self.list.entry(item)?);
                return Ok(Standing::new(State::Unknown, if is_removed { "removed" } else { "" }));
            };
            let folder = Folder::new(root, self.list.entry(item)?, Notes::take(root, &task)?);
            let state = folder.read()?;
            let finished = state.steps.iter().filter(|step| state.is_finished(step.number)).count();
            let (steps, reviews) = (state.steps.len(), state.reviews.len());
            Ok(Standing::new(
                State::Open,
                format!("{finished} of {steps} steps finished, {reviews} reviews"),
            ))
        };
        items.iter().map(standing).collect()
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let (entry, folder) = (self.list.entry(site.item)?, &self.list.entry(site.item)?.folder);
        let values = json!({ "id": entry.id, "title": site.item.title });
        let subject = one_line(&prompts::fill(&self.commit_subject, &values));
        let mut footprint =
            Footprint::new(entry.subject(), Message { subject, body: format!("Task: {folder}") });
        // Ticks from before its turn stand for code that is in the project already.
        let opened_with = StatusFile::parse(site.notes["status"].as_str().unwrap_or_default());
        let is_new = opened_with.steps().iter().all(|it| it.checked() == 0 && !it.is_finished());
        footprint.needs_work = is_new && !self.has_unseen_work(site)?;
        footprint.own = vec![folder.clone()];
        footprint.paperwork = outputs::paperwork(folder);
        footprint.marks = claims::marks(&self.list, site.tree.root());
        footprint.history = vec![folder.join(STATUS_FILE), folder.join(REVIEWS_FOLDER)];
        Ok(footprint)
    }

    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        let turn = unproven.iter().flatten().next().and_then(|step| Turn::of(step).ok());
        let (folder, void) = (self.folder(site)?, turn.map(|turn| turn.ledger.void));
        let mut steps = self.first_steps(&folder, void.unwrap_or_default())?;
        if let Some(first) = steps.first_mut().filter(|_| unproven.is_some_and(|it| it.is_empty()))
            && let Duty::Work { step, .. } = Turn::of(first)?.duty
        {
            first.feedback = Some(folder.read()?.what_is_open(step));
        }
        Ok(steps)
    }

    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        if others::is_in_lane(site, self.checkout.as_deref()) {
            claims::restore_removed_tasks(&self.list, site, before, end)?;
            claims::restore_other_tasks(&self.list, site, before, end)?;
        }
        claims::take_back_marks(&self.list, site, before, end)?;
        whole_boxes::keep(&self.folder(site)?, site, before, claims::planned_step(end), end)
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
        let outcome = match session.turn.duty {
            Duty::Work { step, rejection } => session.judge_worker(end, step, rejection),
            Duty::Review { .. } => session.judge_reviewer(end),
        }?;
        end.leave(session.findings()?);
        Ok(outcome)
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        let now = site.now;
        match mark {
            Mark::Done => self.folder(site)?.complete(now),
            Mark::Unproven => self.folder(site)?.retract(now),
            Mark::SetAside(reason) => self.folder(site)?.set_aside(reason, now),
            Mark::Restored => self.folder(site)?.edit(now, |status| {
                status.bring_back(now);
                Ok(())
            }),
            Mark::Skipped => Ok(()),
            Mark::Redo(change) => self.reopen(site, Some(change)),
            Mark::Undone => self.reopen(site, None),
        }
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

    /// The boxes that are left to a person, and the issues that an approving review let pass.
    fn findings(&self) -> Result<Vec<automator_core::ItemFinding>> {
        let state = self.folder.read()?;
        let status = FileCopy::read(&self.folder.place, STATUS_FILE.into());
        let mut found = findings::jobs_in(&status.map(|copy| copy.text()).unwrap_or_default());
        for review in state.reviews.iter().filter(|it| it.verdict == Verdict::Approve) {
            // The issues of a plan are settled by the code, which has a review of its own.
            if review.kind != ReviewKind::Plan {
                found.extend(findings::in_review(&self.copy_of(review).text()));
            }
        }
        Ok(found)
    }

    /// Fills a prompt from `values` and from what both prompts share.
    fn prompt(&self, name: &str, mut values: serde_json::Value) -> Result<String> {
        let folder = &self.folder.entry.folder;
        values["id"] = json!(self.folder.entry.id);
        values["title"] = json!(self.folder.prompt.name);
        values["prompt_file"] = json!(folder.join(PROMPT_FILE));
        values["status_file"] = json!(folder.join(STATUS_FILE));
        values["project_context"] = json!(self.tasks.project_context);
        let guidance =
            if name == WORK { &self.tasks.worker_guidance } else { &self.tasks.reviewer_guidance };
        values["guidance_file"] = json!(guidance.as_ref().map(|it| &it.file));
        values["guidance"] = json!(guidance.as_ref().map(|it| quoted(&it.text)));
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
            Some(duty) => proof.next.push(Turn { duty, ledger }.into_step(limits, &state)?),
            None => proof.remarks = state.left_open(),
        }
        Ok(Outcome::Proven(proof))
    }
}
