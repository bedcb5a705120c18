//! Running the program under test, and judging how it ended.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::Signal;
use serde_json::Value;

use crate::TestProject;
use crate::signals::send;
use crate::wait::poll;

/// A command that has not started yet.
#[derive(Debug)]
#[must_use]
pub struct Invocation {
    command: Command,
    /// The start of the names of its stdin, stdout and stderr.
    log: Utf8PathBuf,
}

/// A command that is running. Dropping it kills that process alone.
#[derive(Debug)]
pub struct Background {
    child: Child,
    line: String,
    log: Utf8PathBuf,
}

/// How a command ended.
#[derive(Debug, Clone)]
pub struct Output {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
    line: String,
}

impl TestProject {
    /// Prepares any program, for the sealed environment and the project's folder.
    pub fn invoke(
        &self,
        program: &str,
        args: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Invocation {
        let log = self.dir.join(format!("logs/{}", self.next_serial()));
        Invocation { command: self.sealed(program), log }.args(args)
    }

    /// Prepares the program under test, for a run that needs more than arguments.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Invocation {
        self.invoke(self.binary.as_str(), args)
    }

    /// Runs the program under test to its end.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Output {
        self.command(args).run()
    }

    /// Starts the program under test.
    #[track_caller]
    pub fn start(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Background {
        self.command(args).start()
    }

    /// Runs it with `--json`, wants success, and gives the object.
    #[track_caller]
    pub fn json(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
        self.command(["--json"]).args(args).run().success().json()
    }
}

impl Invocation {
    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for arg in args {
            self.command.arg(arg.as_ref());
        }
        self
    }

    /// Sets a variable for this command.
    pub fn env(mut self, key: &str, value: &str) -> Self {
        self.command.env(key, value);
        self
    }

    /// Runs it in another folder.
    pub fn current_dir(mut self, folder: impl AsRef<Utf8Path>) -> Self {
        self.command.current_dir(folder.as_ref());
        self
    }

    /// Gives it this text on stdin, in place of none.
    pub fn stdin(mut self, text: &str) -> Self {
        let path = self.log.with_extension("in");
        fs::write(&path, text).unwrap();
        self.command.stdin(Stdio::from(File::open(path).unwrap()));
        self
    }

    /// Starts it. Its output goes to files, which a detached child cannot keep us waiting on.
    #[track_caller]
    pub fn start(mut self) -> Background {
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
        let line = shell_words::join(words.map(|word| word.to_string_lossy()));
        let file = |extension| File::create(self.log.with_extension(extension)).unwrap();
        match self.command.stdout(file("out")).stderr(file("err")).process_group(0).spawn() {
            Ok(child) => Background { child, line, log: self.log },
            Err(error) => panic!("cannot start {line}: {error}"),
        }
    }

    /// Runs it to its end.
    #[track_caller]
    pub fn run(self) -> Output {
        self.start().wait()
    }

    /// Runs it to its end, with the patience that many launches of a real CLI need.
    #[track_caller]
    pub fn run_long(self) -> Output {
        let mut background = self.start();
        let _ = (0..4).find_map(|_| poll(|| (!background.is_running()).then_some(())));
        background.wait()
    }
}

impl Background {
    /// The process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Whether it has not ended yet.
    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// What it has printed so far, stdout first.
    pub fn text(&self) -> String {
        self.output(None).text()
    }

    /// Sends SIGINT.
    pub fn interrupt(&self) {
        send(self.pid(), Signal::INT);
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        send(self.pid(), Signal::TERM);
    }

    /// Sends SIGHUP.
    pub fn hang_up(&self) {
        send(self.pid(), Signal::HUP);
    }

    /// Sends SIGKILL to this process alone, and waits for its end.
    #[track_caller]
    pub fn kill(mut self) -> Output {
        self.child.kill().unwrap();
        self.wait()
    }

    /// Waits for its end. A panic in it fails the test.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        let status = poll(|| self.child.try_wait().unwrap());
        let output = self.output(status.and_then(|status| status.code()));
        assert!(status.is_some(), "it did not end: {output}");
        assert!(!output.stderr.contains("panicked at"), "it panicked: {output}");
        output
    }

    fn output(&self, code: Option<i32>) -> Output {
        let read = |extension| {
            String::from_utf8_lossy(&fs::read(self.log.with_extension(extension)).unwrap())
                .into_owned()
        };
        Output { code, stdout: read("out"), stderr: read("err"), line: self.line.clone() }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Output {
    /// Wants exit code 0.
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    /// Wants this exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "wanted exit code {code}: {self}");
        self
    }

    /// Wants these words on stdout or stderr.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "wanted {words:?}: {self}");
        self
    }

    /// Stdout, then stderr.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// Stdout as one JSON value a line.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        let parse =
            |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {self}"));
        self.stdout.lines().map(parse).collect()
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { code, stdout, stderr, line } = self;
        write!(formatter, "{line}\nexit code: {code:?}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}
