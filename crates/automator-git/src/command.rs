//! Runs one git process, with a deadline.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{GitError, REFLOG_ACTION, Result, Settings, Version};

/// Variables that would point git at another repository, or change what a path means.
const DROPPED: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Settings of the user's that would leave a process behind, garble what we read or write, hide
/// later edits of the files that we stage, or stop the night over an agent's line ends.
const OVERRIDES: &[&str] = &[
    "maintenance.auto=false",
    "log.showSignature=false",
    "i18n.commitEncoding=UTF-8",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    // Writing a scratch index would otherwise expire the file that the checkout's index rests on.
    "splitIndex.sharedIndexExpire=never",
];

/// The time that git gets to remove its lock files after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);

/// A slow command is looked after this often.
pub(crate) const TICK: Duration = Duration::from_millis(200);

/// The alias through which a hook is tried.
pub(crate) const TRY_HOOK: &str = "story-automator-hook";

/// A git command that is ready to run.
pub(crate) struct Git {
    process: Command,
    subcommand: String,
    settings: Settings,
    runs_hooks: bool,
}

/// How a git command ended.
pub(crate) struct Output {
    subcommand: String,
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Git {
    /// `process` is git, or a wrapper that passes further arguments on to it.
    pub(crate) fn new(
        mut process: Command,
        settings: &Settings,
        folder: &Utf8Path,
        args: &[&str],
    ) -> Self {
        let kept = settings.env.iter().filter(|(key, _)| !DROPPED.iter().any(|name| key == name));
        process.env_clear().envs(kept.map(|(key, value)| (key, value)));
        let subcommand = args.iter().find(|arg| !arg.starts_with('-') && !arg.contains('='));
        let subcommand = subcommand.map(ToString::to_string).unwrap_or_default();
        // Hooks keep the user's character set; LANGUAGE alone keeps git's words in English.
        let runs_hooks = matches!(subcommand.as_str(), "commit" | "merge" | "worktree" | TRY_HOOK);
        process.env(if runs_hooks { "LANGUAGE" } else { "LC_ALL" }, "C");
        process.envs([REFLOG_ACTION, ("GIT_TERMINAL_PROMPT", "0"), ("GIT_EDITOR", ":")]);
        process.env("GIT_OPTIONAL_LOCKS", "0").current_dir(folder).process_group(0);
        process.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        Self { process, subcommand, settings: settings.clone(), runs_hooks }.args(args)
    }

    /// A command that changes nothing.
    pub(crate) fn plain(settings: &Settings, folder: &Utf8Path, args: &[&str]) -> Self {
        let mut process = Command::new(&settings.program);
        process.stdin(Stdio::null());
        Self::new(process, settings, folder, args)
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.process.args(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub(crate) fn env(mut self, key: &str, value: &str) -> Self {
        self.process.env(key, value);
        self
    }

    /// Starts it, with this socket for its input and its output.
    pub(crate) fn spawn_on(mut self, socket: OwnedFd) -> io::Result<Child> {
        self.process.stdin(socket.try_clone()?).stdout(socket).stderr(Stdio::null()).spawn()
    }

    /// Runs it, and gives its stdout if it succeeded.
    pub(crate) fn run(self) -> Result<String> {
        self.output()?.success()
    }

    /// Like [`Git::run`], for one line of output.
    pub(crate) fn line(self) -> Result<String> {
        self.run().map(|text| text.trim_end_matches('\n').to_owned())
    }

    /// Runs a command whose exit code 1 means "no", and gives its one line of output otherwise.
    pub(crate) fn ask(self) -> Result<Option<String>> {
        let output = self.output()?;
        if output.code == Some(1) {
            return Ok(None);
        }
        Ok(Some(output.success()?.trim_end_matches('\n').to_owned()))
    }

    /// Runs it, and waits a little where an editor or a prompt holds one of git's locks.
    pub(crate) fn output(mut self) -> Result<Output> {
        for pause in [20, 100, 400, 1000, 2000] {
            let output = self.output_once()?;
            if output.code != Some(128) || !output.stderr.contains(".lock': File exists") {
                return Ok(output);
            }
            thread::sleep(Duration::from_millis(pause));
        }
        self.output_once()
    }

    fn output_once(&mut self) -> Result<Output> {
        tracing::debug!(command = self.subcommand, "running git");
        let started = Instant::now();
        let (status, stdout, stderr) = self.capture().map_err(GitError::Start)?;
        let code = status.and_then(|status| status.code());
        let output = Output { subcommand: self.subcommand.clone(), code, stdout, stderr };
        if status.is_none() {
            let (command, deadline) = (self.subcommand.clone(), self.settings.deadline);
            if self.is_cut_short(started.elapsed()) {
                return Err(GitError::CutShort);
            }
            return Err(GitError::TimedOut { command, deadline, output: output.words() });
        }
        Ok(output)
    }

    fn is_cut_short(&self, waited: Duration) -> bool {
        self.runs_hooks && self.settings.is_out_of_patience(waited)
    }

    /// Output goes to files. With pipes, git would die half-way when we do, and a hook's
    /// background child would keep us waiting.
    fn capture(&mut self) -> io::Result<(Option<ExitStatus>, Vec<u8>, String)> {
        let (stdout, stderr) = (nameless_file()?, nameless_file()?);
        let child = self.process.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let status =
            wait(child, |waited| waited >= self.settings.deadline || self.is_cut_short(waited))?;
        let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
        Ok((status, contents(stdout)?, stderr))
    }
}

impl Settings {
    /// The version of the `git` program.
    pub fn version(&self) -> Result<Version> {
        let line = Git::plain(self, Utf8Path::new("/"), &["version"]).line()?;
        let mut numbers = line.split([' ', '.']).filter_map(|word| word.parse().ok());
        match (numbers.next(), numbers.next()) {
            (Some(major), Some(minor)) => Ok(Version { major, minor }),
            _ => Err(GitError::Failed { command: "version".to_owned(), output: line }),
        }
    }

    /// Fails if the `git` program is older than `needed`.
    pub fn require(&self, needed: Version) -> Result<()> {
        let found = self.version()?;
        if found < needed { Err(GitError::TooOld { found, needed }) } else { Ok(()) }
    }
}

impl Output {
    pub(crate) fn success(self) -> Result<String> {
        if self.code == Some(0) { Ok(self.text()) } else { Err(self.failure()) }
    }

    /// Stdout, with U+FFFD in place of each byte that is not UTF-8.
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub(crate) fn failure(&self) -> GitError {
        let output = Some(self.words()).filter(|words| !words.is_empty());
        let output = output.unwrap_or_else(|| "it gave no reason".to_owned());
        GitError::Failed { command: self.subcommand.clone(), output }
    }

    pub(crate) fn words(&self) -> String {
        format!("{}\n{}", self.text().replace('\0', "\n").trim(), self.stderr).trim().to_owned()
    }
}

/// Gives `None` if it took too long, and then has ended the child's whole group.
fn wait(
    mut child: Child,
    is_too_long: impl Fn(Duration) -> bool,
) -> io::Result<Option<ExitStatus>> {
    let (group, started) = (Pid::from_child(&child), Instant::now());
    if ends_at_once(group) {
        return child.wait().map(Some);
    }
    let (sender, ended) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    while !is_too_long(started.elapsed()) {
        if let Ok(status) = ended.recv_timeout(TICK) {
            return status.map(Some);
        }
    }
    for signal in [Signal::TERM, Signal::KILL] {
        // An error means that the group is gone already.
        let _ = kill_process_group(group, signal);
        let _ = ended.recv_timeout(GRACE);
    }
    Ok(None)
}

/// Most commands take so little time that a thread to wait for them would add a tenth.
#[cfg(target_os = "linux")]
fn ends_at_once(child: Pid) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let moment = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
    rustix::process::pidfd_open(child, rustix::process::PidfdFlags::empty())
        .is_ok_and(|end| poll(&mut [PollFd::new(&end, PollFlags::IN)], Some(&moment)) == Ok(1))
}

#[cfg(not(target_os = "linux"))]
fn ends_at_once(_child: Pid) -> bool {
    false
}

/// In memory where the system can, since making a file on disk may take as long as git itself.
fn nameless_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) = rustix::fs::memfd_create("git-output", rustix::fs::MemfdFlags::CLOEXEC) {
        // Unlike a file that was opened, this one shares its position among writers unguarded.
        rustix::fs::fcntl_setfl(&file, rustix::fs::OFlags::APPEND)?;
        return Ok(file.into());
    }
    tempfile::tempfile()
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
