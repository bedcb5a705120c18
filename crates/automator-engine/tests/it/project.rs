//! A scratch project with a home of its own, and a run of chores in it.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use automator_core::{Crew, Ending, Event, Item, Phase, Rules, Worker};
use automator_engine::workflow::{ProjectFiles, Workflow};
use automator_engine::{
    Agents, Checks, Engine, Entry, LaneSettings, Order, Progress, RunLoop, Sessions,
};
use automator_git::{REFLOG_ACTION, Repo, Settings};
use automator_runs::Store;
use automator_supervisor::{Host, Launch};
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use crate::chores::Chores;
use crate::owner::{MemoryOwner, replay};

type Env = BTreeMap<String, String>;

/// An agent that does its step well. Its work is a line in the file that is named after its item.
pub const WORKS: &str = "echo $STEP >> $ITEM; prove";

pub struct Project {
    pub root: Utf8PathBuf,
    /// The shell script of every agent. It has `$ITEM`, `$STEP`, `$NUMBER` and `$HOME`,
    /// and the command `prove` writes the step's note.
    pub agent: String,
    /// The shell script of the one check.
    pub check: String,
    pub rules: Rules,
    pub journal: Vec<String>,
    /// Each call of an agent so far, as `ITEM STEP`.
    pub launches: Vec<String>,
    items: Vec<Item>,
    env: Env,
    home: TempDir,
}

impl Project {
    /// A repository with one commit on `main`, and a run of these items that has not begun.
    pub fn new(items: &[&str]) -> Self {
        let home = TempDir::new().unwrap();
        let place = Utf8Path::from_path(home.path()).unwrap().canonicalize_utf8().unwrap();
        let root = place.join("my shop");
        std::fs::create_dir(&root).unwrap();
        let env = [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", place.to_string()),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
        ];
        let mut project = Self {
            root,
            agent: WORKS.to_owned(),
            check: "true".to_owned(),
            rules: Rules::new(|_, _| Crew::new(Worker::new("script", None), None)),
            journal: Vec::new(),
            launches: Vec::new(),
            items: items.iter().map(|id| Item::new(*id, *id)).collect(),
            env: env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            home,
        };
        project.sh("git config --global user.name Test
            git config --global user.email test@example.invalid
            git init -q -b main; echo node_modules/ > .gitignore; echo {} > package.json
            echo start > readme; git add -A; git commit -qm start");
        project.record(Event::Planned { items: Chores(project.items.clone()).plan().unwrap() });
        project
    }

    /// Runs a script in the checkout, as its user.
    pub fn sh(&self, script: &str) -> String {
        shell(script, &self.root, &self.env).unwrap_or_else(|error| panic!("{script}: {error}"))
    }

    /// The subjects of a branch's commits, the oldest first.
    pub fn log(&self, branch: &str) -> Vec<String> {
        let log = self.sh(&format!("git log --reverse --topo-order --format=%s {branch}"));
        log.lines().map(str::to_owned).collect()
    }

    pub fn record(&mut self, event: Event) {
        self.journal.push(serde_json::to_string(&Entry::from(event)).unwrap());
    }

    pub fn progress(&self) -> Progress {
        replay(&self.journal)
    }

    pub fn events(&self) -> Vec<Event> {
        let event = |line: &String| match serde_json::from_str(line).unwrap() {
            Entry::Record(record) => Some(record.event),
            _ => None,
        };
        self.journal.iter().filter_map(event).collect()
    }

    pub fn phase(&self, item: &str) -> Phase {
        self.progress().run.item(&item.into()).unwrap().phase.clone()
    }

    /// Why an item was set aside, and the ref that has its work.
    #[track_caller]
    pub fn aside(&self, item: &str) -> (String, String) {
        match self.phase(item) {
            Phase::Aside { reason, saved_ref } => (reason, saved_ref.unwrap()),
            other => panic!("{item} is {other:?}"),
        }
    }

    /// Starts or resumes the run, and gives the reason for the ending that it must have.
    #[track_caller]
    pub fn run_to(&mut self, wanted: Ending) -> String {
        let (ending, reason) = self.run_with_room_for(usize::MAX).unwrap();
        assert_eq!(ending, wanted, "{reason}\n{}", self.journal.join("\n"));
        reason
    }

    /// Starts or resumes the run, with a disk that holds so many lines of the journal.
    pub fn run_with_room_for(
        &mut self,
        lines: usize,
    ) -> automator_engine::Result<(Ending, String)> {
        let (launched, launches) = mpsc::channel();
        let engine = self.engine(ScriptedAgents { script: self.agent.clone(), launched });
        let end = RunLoop::default().run(&mut MemoryOwner::new(engine, &mut self.journal, lines));
        // Each job holds the agents, so the channel closes only once no job of this run is left.
        self.launches.extend(launches);
        end
    }

    fn engine(&self, agents: ScriptedAgents) -> Engine {
        let home = Utf8Path::from_path(self.home.path()).unwrap().canonicalize_utf8().unwrap();
        let (script, env) = (self.check.clone(), self.env.clone());
        let check = Arc::new(move |root: &Utf8Path| shell(&script, root, &env).map(drop));
        let host = Host::new(home.join("no-supervisor"), [Host::ARGUMENT]);
        Engine {
            gate: Default::default(),
            root: self.root.clone(),
            repo: Repo::open(&self.root, &Settings::new(self.env.clone())).unwrap(),
            folder: Store::new(&home.join("state"), &self.root).run("night"),
            workflow: Arc::new(Chores(self.items.clone())),
            files: ProjectFiles::default(),
            rules: self.rules.clone(),
            fixes: 1,
            checks: Checks {
                in_process: vec![("check".to_owned(), check)],
                at_once: true,
                ..Checks::default()
            },
            lanes: LaneSettings::default(),
            agents: Arc::new(agents),
            sessions: Sessions {
                host,
                tmux: None,
                project: self.root.clone(),
                slug: "shop".into(),
            },
            env: self.env.clone(),
            is_record: Arc::new(|_| false),
        }
    }
}

struct ScriptedAgents {
    script: String,
    launched: Sender<String>,
}

impl Agents for ScriptedAgents {
    fn is_in_process(&self, _worker: &Worker) -> bool {
        true
    }

    fn call(&self, order: &Order<'_>) -> Result<Result<String, String>, Diagnostic> {
        let (item, step, number) = (&order.item.id, order.step, order.number);
        self.launched.send(format!("{item} {step}")).unwrap();
        let script = format!(
            "export {}={}; ITEM={item} STEP={step} NUMBER={number}
            prove() {{ mkdir -p notes/$ITEM; touch notes/$ITEM/$STEP; }}
            {}",
            REFLOG_ACTION.0, REFLOG_ACTION.1, self.script
        );
        Ok(shell(&script, order.root, &order.env))
    }

    fn launch(&self, _order: &Order<'_>) -> Result<Launch, Diagnostic> {
        Err(Diagnostic::new("these agents are all in this process"))
    }
}

fn shell(script: &str, folder: &Utf8Path, env: &Env) -> Result<String, String> {
    let mut shell = Command::new("sh");
    let output = shell.args(["-ec", script]).current_dir(folder).env_clear().envs(env).output();
    let output = output.unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
