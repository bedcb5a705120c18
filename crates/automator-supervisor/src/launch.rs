use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use automator_agents::{CommandLine, Dialect, Provisions};
use automator_core::Cap;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

/// A command that passes its last argument, a folder, to [`supervise`](crate::supervise).
///
/// It runs with a minimal environment, in the root folder, and must print nothing itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    program: Utf8PathBuf,
    args: Vec<String>,
}

impl Host {
    /// The argument by which a program that has other uses is asked to supervise.
    pub const ARGUMENT: &str = "__supervise";

    /// An absolute path, and the arguments that come before the folder.
    pub fn new(
        program: impl Into<Utf8PathBuf>,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect() }
    }

    pub(crate) fn program(&self) -> &str {
        self.program.as_str()
    }

    pub(crate) fn args(&self, folder: &Utf8Path) -> impl Iterator<Item = String> {
        self.args.iter().cloned().chain([folder.to_string()])
    }
}

/// One process to run under a supervisor.
///
/// Deadlines use the monotonic clock: setting the time moves none, and a sleeping machine's
/// agent is not charged for the sleep.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Launch {
    /// A path, or a name to find on the `PATH` of `env`.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its whole environment.
    pub env: BTreeMap<String, String>,
    /// Its working folder, as an absolute path.
    pub cwd: Utf8PathBuf,
    /// Its stdin.
    pub prompt: String,
    /// Private files to write before it starts.
    pub files: BTreeMap<Utf8PathBuf, String>,
    /// What must be on disk while it runs.
    #[serde(default)]
    pub provisions: Provisions,
    /// The agent's CLI itself, if it can be asked about its records.
    #[serde(default)]
    pub own_program: Option<String>,
    /// How to read its output.
    pub dialect: Dialect,
    /// How long it may go without progress.
    pub idle_timeout: Option<Duration>,
    /// How long it may run.
    pub total_timeout: Duration,
    /// What it may spend, as far as its stream tells while it runs.
    pub cap: Cap,
    /// Whether it may go on once it is billed beyond its subscription.
    #[serde(default)]
    pub allows_paid_use: bool,
    /// The first line of the pane and the readable log.
    pub title: String,
}

impl Launch {
    /// A plain command with an empty environment, no prompt and no other limit.
    pub fn new(program: &str, cwd: impl Into<Utf8PathBuf>, total_timeout: Duration) -> Self {
        Self {
            program: program.to_owned(),
            args: Vec::new(),
            env: BTreeMap::new(),
            cwd: cwd.into(),
            prompt: String::new(),
            files: BTreeMap::new(),
            provisions: Provisions::default(),
            own_program: None,
            dialect: Dialect::Plain,
            idle_timeout: None,
            total_timeout,
            cap: Cap::default(),
            allows_paid_use: false,
            title: String::new(),
        }
    }

    /// An agent's command, in the [environment](CommandLine::environment) that it makes of `env`.
    pub fn agent(
        command: CommandLine,
        env: &BTreeMap<String, String>,
        cwd: impl Into<Utf8PathBuf>,
        total_timeout: Duration,
    ) -> Self {
        let plain = Self::new(&command.program, cwd, total_timeout);
        let mut env = command.environment(env);
        // OpenCode works wherever this points, and not in its own folder.
        env.insert("PWD".to_owned(), plain.cwd.to_string());
        let CommandLine { args, files, dialect, provisions, own_program, .. } = command;
        Self { env, args, files, dialect, provisions, own_program, ..plain }
    }

    /// A command for `/bin/sh`. Exit codes 126 and 127 are reported as the environment's fault.
    pub fn shell(
        script: &str,
        env: &BTreeMap<String, String>,
        cwd: impl Into<Utf8PathBuf>,
        total_timeout: Duration,
    ) -> Self {
        let args = vec!["-c".to_owned(), script.to_owned()];
        Self { args, env: env.clone(), ..Self::new("/bin/sh", cwd, total_timeout) }
    }
}

/// Leaves out the environment, which holds secrets.
impl fmt::Debug for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut launch = formatter.debug_struct("Launch");
        launch.field("title", &self.title).field("program", &self.program).field("cwd", &self.cwd);
        launch.finish_non_exhaustive()
    }
}
