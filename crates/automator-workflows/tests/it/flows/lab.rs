//! A scratch project and home, and a stand-in for the engine.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use automator_core::{Item, Outcome};
use automator_git::Settings;
use automator_truth::flows::{NewFlow, Scope, Store};
use automator_workflows::flows::doctor::Doctor;
use automator_workflows::flows::{FlowRun, Request};
use automator_workflows::{Assignment, Brief, End, Opening, Prompts, Result, Site, Tree, Workflow};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

pub const NOW: Timestamp = Timestamp::constant(1_893_456_000, 0);
pub const RUN: &str = "project/.codevoyant/runs/ship";
pub const LOCAL: &str = "project/.codevoyant/flows/ship";
pub const GLOBAL: &str = "home/.codevoyant/flows/ship";

pub struct Lab {
    _folder: TempDir,
    pub root: Utf8PathBuf,
    pub store: Store,
    attempts: Cell<u32>,
    pub remarks: RefCell<Vec<String>>,
}

/// A briefed attempt.
pub struct Attempt {
    item: Item,
    step: automator_core::Step,
    key: String,
    pub brief: Brief,
}

impl Lab {
    pub fn new(scope: Scope) -> Self {
        Self::with_steps(scope, ["/spec new {{input}}", "/spec go", "/deploy {{env}}"])
    }

    pub fn with_steps(scope: Scope, steps: impl IntoIterator<Item: Into<String>>) -> Self {
        let folder = TempDir::new().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().canonicalize_utf8().unwrap();
        let store = Store::new(root.join("project"), root.join("home"));
        fs::create_dir(store.project()).unwrap();
        let mut flow = NewFlow::new("ship", steps);
        flow.scope = scope;
        store.create(&flow, &NOW.to_string()).unwrap();
        Self { _folder: folder, root, store, attempts: Cell::new(0), remarks: RefCell::default() }
    }

    fn environment(&self) -> [(&str, String); 3] {
        let path = std::env::var("PATH").unwrap();
        let ceiling = ("GIT_CEILING_DIRECTORIES", self.root.to_string());
        [("PATH", path), ("HOME", self.store.home().to_string()), ceiling]
    }

    /// Makes the project a repository with the branches `main` and `kept`.
    pub fn init_git(&self) {
        let commit =
            "-c user.name=Test -c user.email=test@example.com commit -qm Start --allow-empty";
        for arguments in ["init -q -b main", commit, "branch kept"] {
            let mut git = Command::new("git");
            git.env_clear().envs(self.environment()).current_dir(self.store.project());
            assert!(git.args(arguments.split(' ')).status().unwrap().success());
        }
    }

    pub fn doctor(&self) -> Doctor {
        Doctor::new(&self.store, &Settings::new(self.environment()), None, None).unwrap()
    }

    pub fn read(&self, folder: &str, name: &str) -> String {
        fs::read_to_string(self.root.join(folder).join(name)).unwrap()
    }

    pub fn write(&self, folder: &str, name: &str, text: &str) {
        automator_fs::write_atomic(&self.root.join(folder).join(name), text.as_bytes()).unwrap();
    }

    pub fn edit(&self, folder: &str, name: &str, old: &str, new: &str) {
        let text = self.read(folder, name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(folder, name, &text.replace(old, new));
    }

    pub fn remove(&self, folder: &str, name: &str) {
        fs::remove_file(self.root.join(folder).join(name)).unwrap();
    }

    /// Every file below `folder` but git's, by its path from the lab's root.
    pub fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for path in automator_fs::list(&self.root.join(folder)).unwrap() {
            let name = path.strip_prefix(&self.root).unwrap().as_str();
            if path.is_file() {
                files.insert(name.to_owned(), fs::read_to_string(&path).unwrap());
            } else if !path.ends_with(".git") {
                files.extend(self.files(name));
            }
        }
        files
    }

    /// The markdown files that differ from `before`, for a snapshot.
    pub fn changes(&self, before: &BTreeMap<String, String>) -> String {
        let after = self.files("");
        let gone = before.keys().filter(|name| !after.contains_key(*name));
        let changed = after
            .iter()
            .filter(|(name, text)| name.ends_with(".md") && before.get(*name) != Some(text));
        let parts = gone.map(|name| format!("--- {name} is gone\n"));
        self.steady(
            &parts
                .chain(changed.map(|(name, text)| format!("--- {name}\n{text}")))
                .collect::<String>(),
        )
    }

    pub fn steady(&self, text: &str) -> String {
        text.replace(self.root.as_str(), "LAB")
    }

    pub fn go(&self, request: &Request) -> FlowRun {
        request.choose(&self.store, &[]).unwrap().begin(Prompts::default(), NOW).unwrap()
    }

    /// The refusal of a request, which must write nothing.
    pub fn refusal(&self, request: &Request) -> String {
        let before = self.files("");
        let refusal = request.choose(&self.store, &[]).unwrap_err().to_string();
        assert_eq!(self.files(""), before);
        refusal
    }

    /// Briefs the first item that has something to do.
    pub fn next(&self, work: &dyn Workflow, note: Option<&str>) -> Option<Attempt> {
        let opened = |item: &Item| match work.open(self.root(), item).unwrap() {
            Opening::Work { mut steps, .. } => Some((item.clone(), steps.pop()?)),
            Opening::Done(_) | Opening::Skipped(_) => None,
        };
        let (item, step) = work.plan().unwrap().items().iter().find_map(opened)?;
        let key = self.attempts.replace(self.attempts.get() + 1).to_string();
        let mut assignment = Assignment::new(&step, 1, &key);
        assignment.note = note;
        let brief = work.brief(&Site::new(self, &item, &Value::Null, NOW), &assignment).unwrap();
        Some(Attempt { item, step, key, brief })
    }

    pub fn judge(
        &self,
        work: &dyn Workflow,
        attempt: &Attempt,
        clean: bool,
        report: &str,
    ) -> Result<Outcome> {
        let site = Site::new(self, &attempt.item, &Value::Null, NOW);
        let end = End::new(&attempt.brief.before, clean, report, &self.root, &self.remarks);
        work.judge(&site, &Assignment::new(&attempt.step, 1, &attempt.key), &end)
    }

    /// Plays the next step, and gives its prompt and verdict.
    pub fn play(&self, work: &dyn Workflow, report: &str) -> (String, Outcome) {
        let attempt = self.next(work, None).unwrap();
        let outcome = self.judge(work, &attempt, true, report).unwrap();
        (attempt.brief.prompt, outcome)
    }

    /// Leaves a run stopped after its first step.
    pub fn interrupt(&self, handoff: &str) {
        self.play(&self.go(&request("rounding")), &format!("HANDOFF: {handoff}"));
    }
}

impl Tree for Lab {
    fn root(&self) -> &Utf8Path {
        self.store.project()
    }

    fn baseline_commit(&self) -> Option<&str> {
        None
    }

    fn changed(&self) -> Result<Vec<Utf8PathBuf>> {
        Ok(Vec::new())
    }

    fn is_ignored(&self, _path: &Utf8Path) -> Result<bool> {
        Ok(false)
    }

    fn fingerprint(&self, _ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String> {
        Ok(String::new())
    }
}

pub fn request(input: &str) -> Request {
    let mut request = Request::new("ship");
    request.input = vec![input.to_owned()];
    request.set = vec!["env=stage".to_owned()];
    request
}
