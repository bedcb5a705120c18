//! What the library is told about the machine. It asks for nothing by itself.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;

use automator_fs::FsError;
use automator_policy::Policy;
use automator_workflows::kind::Kind;
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, Result};
use crate::kinds::Kinds;

/// The argument with which a host program starts itself as a supervisor.
const SUPERVISE: &str = automator_supervisor::Host::ARGUMENT;

/// The program that embeds this library, and its environment.
#[derive(Clone)]
#[non_exhaustive]
pub struct Host {
    /// The environment for agents, checks and git. `HOME`, `PATH` and `XDG_STATE_HOME` are read
    /// from it too.
    pub env: BTreeMap<String, String>,
    /// A program that calls [`supervise_if_asked`](crate::supervise_if_asked) first thing.
    pub program: Utf8PathBuf,
    pub(crate) agents: BTreeMap<String, Arc<OwnAgent>>,
    pub(crate) checks: Vec<(String, Arc<OwnCheck>)>,
    pub(crate) kinds: Kinds,
}

pub(crate) type OwnAgent = dyn Fn(&AgentCall) -> std::result::Result<String, String> + Send + Sync;
type OwnCheck = dyn Fn(&Utf8Path) -> std::result::Result<(), String> + Send + Sync;

/// What an agent of the host's own is asked. The fields are those of the `STORY_AUTOMATOR_*` variables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentCall {
    /// The step, such as `dev`.
    pub step: String,
    /// The story's key, the epic, the task's id or the flow step's number.
    pub item: String,
    /// The file to work from or to write, as an absolute path.
    pub file: Option<Utf8PathBuf>,
    /// From 1 within the step.
    pub attempt: u32,
    /// The tree to work in.
    pub folder: Utf8PathBuf,
    /// The whole prompt.
    pub prompt: String,
}

impl Host {
    /// A host with exactly this environment.
    pub fn new(program: impl Into<Utf8PathBuf>, env: BTreeMap<String, String>) -> Self {
        Self {
            env,
            program: program.into(),
            agents: BTreeMap::new(),
            checks: Vec::new(),
            kinds: Kinds::built_in(),
        }
    }

    /// Adds an agent that runs in this process, chosen by `name` like any other. It returns its
    /// report, or why it failed. Its work is proven like anyone's, but it has no deadline and
    /// does not outlive this process.
    #[must_use]
    pub fn with_agent(
        mut self,
        name: &str,
        agent: impl Fn(&AgentCall) -> std::result::Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        self.agents.insert(name.to_lowercase(), Arc::new(agent));
        self
    }

    /// Adds a check that runs in this process, after the `--verify` commands. It gets the tree, and
    /// what it says of a failure goes to the agent that must fix it.
    #[must_use]
    pub fn with_check(
        mut self,
        name: &str,
        check: impl Fn(&Utf8Path) -> std::result::Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push((name.to_owned(), Arc::new(check)));
        self
    }

    /// Adds a kind of work, for [`Project::plan_kind`](crate::Project::plan_kind). A host that resumes one of its runs must
    /// add it again.
    #[must_use]
    pub fn with_kind(mut self, kind: impl Kind + 'static) -> Self {
        self.kinds.add(Arc::new(kind));
        self
    }

    /// This program, with its environment. Variables that are not UTF-8 are left out.
    pub fn from_process() -> Result<Self> {
        let program = std::env::current_exe().map_err(Error::failed)?;
        let env = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(Self::new(Utf8PathBuf::try_from(program).map_err(Error::failed)?, env.collect()))
    }

    pub(crate) fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// What agents, checks and probes inherit. They have no use for the webhook's secret, and git's
    /// own variables would lead them out of a lane.
    pub(crate) fn inherited(&self, policy: &Policy) -> BTreeMap<String, String> {
        let mut env = self.env.clone();
        let gits = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
        for name in gits.into_iter().chain(policy.notify.webhook_env.as_deref()) {
            env.remove(name);
        }
        let (name, value) = automator_git::REFLOG_ACTION;
        env.insert(name.to_owned(), value.to_owned());
        env
    }

    pub(crate) fn home(&self) -> Option<&Utf8Path> {
        self.var("HOME").map(Utf8Path::new)
    }

    pub(crate) fn state_home(&self) -> Result<Utf8PathBuf> {
        let set =
            self.var("XDG_STATE_HOME").map(Utf8PathBuf::from).filter(|path| path.is_absolute());
        set.or_else(|| Some(self.home()?.join(".local/state"))).ok_or_else(|| {
            Error::refused(
                "there is no place for the run's private files",
                "set HOME or XDG_STATE_HOME",
            )
        })
    }

    pub(crate) fn supervisor(&self) -> automator_supervisor::Host {
        automator_supervisor::Host::new(&self.program, [SUPERVISE])
    }

    /// Our own tmux server, if tmux is installed.
    pub(crate) fn tmux(&self) -> Option<automator_tmux::Server> {
        let program = self.which("tmux", Utf8Path::new("/"))?;
        Some(automator_tmux::Server::named(program.as_str(), "story-automator", &self.env))
    }

    /// Finds a program as a shell in `folder` would.
    pub(crate) fn which(&self, program: &str, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = self.var("PATH").unwrap_or("/usr/bin:/bin");
        automator_fs::find_program(program, path, Some(folder))?.try_into().ok()
    }

    /// Makes a private folder that did not exist, with a name that is easy to type.
    pub fn new_temporary_folder(&self, name: &str) -> Result<Utf8PathBuf> {
        let parent = Utf8Path::new(self.var("TMPDIR").unwrap_or("/tmp"));
        let parent = parent.canonicalize_utf8().map_err(FsError::on("open", parent))?;
        let (mut folder, mut number) = (parent.join(name), 1);
        loop {
            match std::fs::DirBuilder::new().mode(0o700).create(&folder) {
                Ok(()) => return Ok(folder),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(FsError::on("create", &folder)(error).into()),
            }
            folder = parent.join(format!("{name}-{number}"));
        }
    }
}
