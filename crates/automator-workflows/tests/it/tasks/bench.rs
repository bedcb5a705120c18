//! Plays the engine's part for one task. Every call is made twice, as after a kill.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fs;

use automator_core::{Item, Outcome, Step, Tries};
use automator_truth::tasks::{Backlog, Config, Summary, Task};
use automator_workflows::tasks::{TaskList, Tasks};
use automator_workflows::{
    Assignment, Brief, End, FileSet, Mark, Opening, Prompts, Result, Site, Tree, Workflow,
};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

pub const FOLDER: &str = "tasks/AB-1-work";

pub struct Project {
    scratch: tempfile::TempDir,
    attempts: Cell<u32>,
}

impl Tree for Project {
    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.scratch.path()).unwrap()
    }

    fn baseline_commit(&self) -> Option<&str> {
        Some("c0ffee")
    }

    fn changed(&self) -> Result<Vec<Utf8PathBuf>> {
        let (mut files, mut open) = (Vec::new(), vec![self.root().to_owned()]);
        while let Some(path) = open.pop() {
            if path.is_dir() {
                open.extend(automator_fs::list(&path)?);
            } else {
                files.push(path.strip_prefix(self.root()).unwrap().to_owned());
            }
        }
        Ok(files)
    }

    fn is_ignored(&self, _path: &Utf8Path) -> Result<bool> {
        Ok(false)
    }

    fn fingerprint(&self, ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String> {
        let files = self.changed()?.into_iter().filter(|path| !ignore(path));
        let bytes = |path| fs::read(self.root().join(path)).unwrap();
        Ok(files.map(|path| format!("{path}={};", bytes(path.clone()).escape_ascii())).collect())
    }
}

impl Project {
    /// A project whose task has three steps of one box each.
    pub fn new(level: u32) -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap(), attempts: Cell::new(0) };
        let steps = (0..3).map(|step| format!("### Step {step}: Part {step}\n- [ ] Do {step}\n"));
        let steps = String::from_iter(steps);
        project
            .put("PROMPT.md", &format!("# Task: AB-1 - Work\n## Review Level: {level}\n{steps}"));
        project
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        automator_fs::write_atomic(&self.root().join(path), text.as_bytes()).unwrap();
    }

    /// Writes a file of the task's folder.
    pub fn put(&self, name: &str, text: &str) {
        self.write(&format!("{FOLDER}/{name}"), text);
    }

    pub fn status(&self) -> String {
        self.read(&format!("{FOLDER}/STATUS.md"))
    }

    pub fn summary(&self) -> Summary {
        Task::read(self.root(), FOLDER.into()).unwrap().summary()
    }

    /// Ticks the open boxes of the first step that has any.
    pub fn work(&self) {
        let mut parts: Vec<String> = self.status().split("### Step").map(Into::into).collect();
        let open = parts.iter_mut().find(|part| part.contains("- [ ]")).unwrap();
        *open = open.replace("- [ ]", "- [x]");
        self.put("STATUS.md", &parts.join("### Step"));
    }

    /// Works, or gives the verdict if it was asked for a review.
    pub fn act(&self, brief: &Brief, verdict: &str) {
        match brief.subject.file.as_ref().unwrap().as_str() {
            FOLDER => self.work(),
            file => self.write(file, &format!("### Verdict: {verdict}\n\n1. Mind the gap.\n")),
        }
    }

    /// The workflow, made from a stored list as on a resume.
    pub fn workflow(&self) -> Tasks {
        let backlog = Backlog::new(self.root(), Config::load(self.root(), None).unwrap());
        let selection = backlog.select(&backlog.find(self.root(), &[]).unwrap()).unwrap();
        let stored = serde_json::to_value(TaskList::new(&selection, backlog.config())).unwrap();
        let list = serde_json::from_value(stored).unwrap();
        Tasks::new(list, Prompts::default(), "feat({{id}}): {{title}}")
            .with_guidance(self.root())
            .unwrap()
    }

    pub fn open(&self) -> Run<'_> {
        let tasks = self.workflow();
        let item = tasks.plan().unwrap().items()[0].clone();
        let (steps, notes) = work_of(tasks.open(self.root(), &item).unwrap());
        let steps = steps.into();
        Run { project: self, tasks, item, notes, steps, launches: Vec::new(), prompts: Vec::new() }
    }
}

fn work_of(opening: Opening) -> (Vec<Step>, Value) {
    let Opening::Work { steps, notes, .. } = opening else { panic!("{opening:?}") };
    (steps, notes)
}

pub struct Run<'a> {
    project: &'a Project,
    pub tasks: Tasks,
    item: Item,
    notes: Value,
    steps: VecDeque<Step>,
    /// `work`, or the name of the review that was asked for.
    pub launches: Vec<String>,
    pub prompts: Vec<String>,
}

impl Run<'_> {
    pub fn site(&self) -> Site<'_> {
        Site::new(self.project, &self.item, &self.notes, jiff::Timestamp::UNIX_EPOCH)
    }

    /// Runs the agents' steps and finishes the task, or gives the reason to set it aside.
    pub fn play(&mut self, mut agent: impl FnMut(&Brief)) -> std::result::Result<(), String> {
        let mut number = 1;
        while let Some(step) = self.steps.front().cloned() {
            let is_last = [Tries::Total(number), Tries::PerAgent(number)].contains(&step.tries);
            match self.attempt(&step, number, &mut agent) {
                Outcome::Proven(proof) => {
                    self.steps.pop_front();
                    proof.next.into_iter().rev().for_each(|next| self.steps.push_front(next));
                    number = 1;
                }
                Outcome::Unproven { .. } if !is_last => number += 1,
                Outcome::Unproven { reason } | Outcome::Blocked { reason } => return Err(reason),
                other => panic!("a task's proof gave {other:?}"),
            }
        }
        assert!(self.passes_the_gate());
        self.mark(Mark::Done);
        assert_eq!(self.tasks.footprint(&self.site()).unwrap().message.subject, "feat(AB-1): Work");
        Ok(())
    }

    /// Whether the task's files call for no further step.
    pub fn passes_the_gate(&self) -> bool {
        self.twice(|| self.tasks.steps_left(&self.site(), Some(Vec::new()))).is_empty()
    }

    fn attempt(&mut self, step: &Step, number: u32, agent: &mut impl FnMut(&Brief)) -> Outcome {
        self.project.attempts.set(self.project.attempts.get() + 1);
        let key = self.project.attempts.get().to_string();
        let attempt = Assignment::new(step, number, &key);
        let brief = self.twice(|| self.tasks.brief(&self.site(), &attempt));
        let file = brief.subject.file.as_ref().unwrap();
        self.launches.push(if file == FOLDER { "work" } else { file.file_stem().unwrap() }.into());
        self.prompts.push(brief.prompt.clone());
        let marks = self.tasks.footprint(&self.site()).unwrap().marks;
        let marks = FileSet::read(self.project.root(), &marks).unwrap();
        agent(&brief);
        let (scratch, remarks) = (tempfile::tempdir().unwrap(), RefCell::default());
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let end = End::new(&brief.before, true, "", folder, &remarks);
        self.twice(|| {
            self.tasks.guard(&self.site(), &marks, &end)?;
            self.tasks.judge(&self.site(), &attempt, &end)
        })
    }

    /// An attempt that only the guard follows. Gives its remarks.
    pub fn fix(&self, agent: impl FnOnce()) -> String {
        let marks = self.tasks.footprint(&self.site()).unwrap().marks;
        let marks = FileSet::read(self.project.root(), &marks).unwrap();
        agent();
        let (scratch, remarks) = (tempfile::tempdir().unwrap(), RefCell::default());
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let end = End::new(&Value::Null, true, "", folder, &remarks);
        self.twice(|| self.tasks.guard(&self.site(), &marks, &end));
        remarks.take().join("\n")
    }

    pub fn mark(&self, mark: Mark<'_>) {
        self.twice(|| self.tasks.mark(&self.site(), mark));
    }

    pub fn retry(&mut self) {
        (_, self.notes) = work_of(self.tasks.open(self.project.root(), &self.item).unwrap());
        self.mark(Mark::Restored);
        let left = Vec::from(self.steps.clone());
        self.steps = self.twice(|| self.tasks.steps_left(&self.site(), Some(left.clone()))).into();
        self.launches.clear();
    }

    /// A repeated call must give the same answer and write nothing new.
    pub fn twice<T: std::fmt::Debug>(&self, call: impl Fn() -> Result<T>) -> T {
        let observe =
            |answer: &T| (format!("{answer:?}"), self.project.fingerprint(&|_| false).unwrap());
        let first = observe(&call().unwrap());
        let again = call().unwrap();
        assert_eq!(observe(&again), first);
        again
    }
}
