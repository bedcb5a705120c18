//! A scratch project, sealed off from the user's home, tmux server and agents.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

pub(crate) const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin";

const GIT_CONFIG: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";

/// An empty git repository with a home, a `PATH` and a tmux folder of its own.
///
/// The scripted agent is installed as `scripted`, `claude` and `codex`. Dropping the project ends
/// all that was started in it. Its folder is kept, and named, when the test has failed.
#[derive(Debug)]
pub struct TestProject {
    pub(crate) binary: Utf8PathBuf,
    pub(crate) dir: Utf8PathBuf,
    root: Utf8PathBuf,
    env: Mutex<BTreeMap<String, String>>,
    serial: AtomicUsize,
    guard: TempDir,
}

impl TestProject {
    /// `binary` is the program under test: `env!("CARGO_BIN_EXE_story-automator")`.
    pub fn new(binary: impl Into<Utf8PathBuf>) -> Self {
        // Not the user's temporary folder: a socket's path must be short.
        let guard = tempfile::Builder::new().prefix("sa-test-").tempdir_in("/tmp").unwrap();
        let dir = Utf8Path::from_path(guard.path()).unwrap().canonicalize_utf8().unwrap();
        for folder in ["my shop", "home", "bin", "tmp", "logs"] {
            fs::create_dir(dir.join(folder)).unwrap();
        }
        let env = [
            ("PATH", format!("{dir}/bin:{SYSTEM_PATH}")),
            ("HOME", format!("{dir}/home")),
            ("TMPDIR", format!("{dir}/tmp")),
            ("TMUX_TMPDIR", dir.to_string()),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
            ("LANG", "C.UTF-8".to_owned()),
            ("TERM", "xterm-256color".to_owned()),
            ("TZ", "UTC".to_owned()),
        ];
        let env = Mutex::new(env.map(|(key, value)| (key.to_owned(), value)).into());
        let (binary, root) = (binary.into(), dir.join("my shop"));
        let project = Self { binary, dir, root, env, serial: AtomicUsize::new(1), guard };
        project.write(project.home().join(".gitconfig"), GIT_CONFIG);
        project.install_agent();
        project.git(["init", "--quiet"]);
        project
    }

    /// The project's folder. Its name has a space.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Takes another folder for the project, such as one that the program has made.
    pub fn set_root(&mut self, root: impl Into<Utf8PathBuf>) {
        self.root = root.into();
    }

    /// The scratch folder around the project, for files that must lie outside it.
    pub fn dir(&self) -> &Utf8Path {
        &self.dir
    }

    /// The scratch home.
    pub fn home(&self) -> Utf8PathBuf {
        self.dir.join("home")
    }

    /// The whole environment of what is started here.
    pub fn env(&self) -> BTreeMap<String, String> {
        self.env.lock().unwrap().clone()
    }

    /// Sets a variable for all that is started from now on.
    pub fn set_env(&self, key: &str, value: impl Into<String>) {
        self.env.lock().unwrap().insert(key.to_owned(), value.into());
    }

    /// Removes a variable for all that is started from now on.
    pub fn remove_env(&self, key: &str) {
        self.env.lock().unwrap().remove(key);
    }

    /// Narrows `PATH` to the project's own programs and these: `["git", "sh"]` leaves out tmux.
    pub fn limit_path_to(&self, programs: &[&str]) {
        for name in programs {
            self.link_program(name, &system_program(name));
        }
        self.set_env("PATH", self.dir.join("bin"));
    }

    pub(crate) fn link_program(&self, name: &str, target: &Utf8Path) {
        let link = self.dir.join("bin").join(name);
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(target, link).unwrap();
    }

    pub(crate) fn next_serial(&self) -> usize {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    /// Writes a file, and its folders. Here and below, a relative path starts at the root.
    pub fn write(&self, path: impl AsRef<Utf8Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Reads a file as text.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Utf8Path>) -> String {
        let path = self.root.join(path);
        match fs::read(&path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => panic!("cannot read {path}: {error}"),
        }
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn replace(&self, path: impl AsRef<Utf8Path>, old: &str, new: &str) {
        let text = self.read(&path);
        assert!(text.contains(old), "no {old:?} in:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Whether a file or folder exists.
    pub fn exists(&self, path: impl AsRef<Utf8Path>) -> bool {
        self.root.join(path).exists()
    }

    /// Every file of the project outside `.git`, to show that a command wrote nothing.
    pub fn files(&self) -> BTreeMap<Utf8PathBuf, Vec<u8>> {
        let (mut files, mut open) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = open.pop() {
            for entry in folder
                .read_dir_utf8()
                .unwrap()
                .flatten()
                .filter(|entry| entry.file_name() != ".git")
            {
                let path = entry.path();
                if entry.file_type().unwrap().is_dir() {
                    open.push(path.to_owned());
                } else if path.is_file() {
                    files.insert(
                        path.strip_prefix(&self.root).unwrap().into(),
                        fs::read(path).unwrap(),
                    );
                }
            }
        }
        files
    }

    /// Puts a shell script first on `PATH`.
    pub fn program(&self, name: &str, body: &str) {
        self.write_script(&self.dir.join("bin").join(name), body);
    }

    /// Installs a shell script as a git hook.
    pub fn hook(&self, name: &str, body: &str) {
        self.write_script(&self.root.join(".git/hooks").join(name), body);
    }

    pub(crate) fn write_script(&self, path: &Utf8Path, body: &str) {
        // Writing through a link would change the real program behind it.
        let _ = fs::remove_file(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::create(path).unwrap();
        write!(file, "#!/bin/sh\n{body}\n").unwrap();
        file.set_permissions(fs::Permissions::from_mode(0o755)).unwrap();
        // A child that another test is starting may have inherited the open file, and until it lets
        // go the script cannot run ("Text file busy"). The lock lasts as long as any such copy.
        file.lock().unwrap();
        drop(file);
        File::open(path).unwrap().lock_shared().unwrap();
    }

    /// A command with the sealed environment, in the project's folder.
    pub fn sealed(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env()).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    /// Runs a shell script, which must succeed, and gives its stdout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.invoke("/bin/sh", ["-ec", script]).run().success().stdout
    }

    /// Runs git, which must succeed, and gives its stdout.
    #[track_caller]
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        // Looking must not take the index lock from under a live run.
        self.invoke("git", args).env("GIT_OPTIONAL_LOCKS", "0").run().success().stdout
    }

    /// Commits all that is in the tree.
    pub fn commit_all(&self) {
        self.sh("git add --all && git commit --quiet --allow-empty --message 'Set up'");
    }

    /// The output of `git status --porcelain`; empty for a clean tree.
    pub fn git_status(&self) -> String {
        self.git(["status", "--porcelain"])
    }

    /// The subjects of all commits, oldest first.
    pub fn subjects(&self) -> Vec<String> {
        self.git(["log", "--reverse", "--topo-order", "--format=%s"])
            .lines()
            .map(Into::into)
            .collect()
    }

    /// The ids in the subjects that read `feat(story-ID): …`, oldest first.
    pub fn commits(&self) -> Vec<String> {
        let id = |subject: &String| {
            Some(subject.strip_prefix("feat(story-")?.split_once("): ")?.0.to_owned())
        };
        self.subjects().iter().filter_map(id).collect()
    }

    /// Runs tmux on this project's private `story-automator` server, and gives its stdout.
    pub fn tmux(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        self.tmux_on("story-automator", args)
    }

    pub(crate) fn tmux_on(
        &self,
        server: &str,
        args: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> String {
        let tmux = self.invoke("tmux", ["-u", "-L", server]).args(args);
        tmux.env("PATH", &format!("{}/bin:{SYSTEM_PATH}", self.dir))
            .env("TMUX_TMPDIR", self.dir.as_str())
            .run()
            .stdout
    }

    /// The names of the live agent sessions.
    pub fn sessions(&self) -> Vec<String> {
        let names = self.tmux(["list-sessions", "-F", "#S"]);
        names.lines().filter(|name| name.starts_with("sa-")).map(Into::into).collect()
    }

    /// The marker files of a live run.
    pub fn markers(&self) -> Vec<Utf8PathBuf> {
        let folders = self.root.read_dir_utf8().unwrap().flatten();
        folders
            .map(|entry| entry.path().join(".story-automator-active"))
            .filter(|path| path.exists())
            .collect()
    }

    /// The state document that `status` names.
    #[track_caller]
    pub fn state_file(&self) -> Utf8PathBuf {
        self.root.join(self.json(["status"])["state_file"].as_str().expect("a state document"))
    }
}

pub(crate) fn system_program(name: &str) -> Utf8PathBuf {
    let mut places = SYSTEM_PATH.split(':').map(|folder| Utf8Path::new(folder).join(name));
    places.find(|path| path.exists()).expect("a program of that name")
}

impl Drop for TestProject {
    fn drop(&mut self) {
        self.kill_everything();
        if std::thread::panicking() {
            self.guard.disable_cleanup(true);
            eprintln!("the project and the logs of its commands are kept in {}", self.dir);
        }
    }
}
