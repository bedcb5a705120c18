use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use automator_supervisor::{Host, Launch, Outcome, Session};
use automator_tmux::Server;
use camino::{Utf8Path, Utf8PathBuf};

pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Lab {
    pub path: Utf8PathBuf,
    pub session: Session,
    pub tmux: Server,
    _folder: tempfile::TempDir,
}

pub fn host() -> Host {
    Host::new(Utf8PathBuf::try_from(std::env::current_exe().unwrap()).unwrap(), ["supervise"])
}

pub fn env(path: &Utf8Path) -> BTreeMap<String, String> {
    let search = std::env::var("PATH").unwrap();
    let env = [("TMUX_TMPDIR", path.as_str()), ("PATH", &search), ("KEY", "made-up-secret")];
    env.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
}

pub fn until<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain");
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn is_alive(pid: i32) -> bool {
    let ps = Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()]).output().unwrap();
    ps.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

impl Lab {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let path = Utf8PathBuf::try_from(folder.path().to_owned()).unwrap();
        let tmux = Server::named("tmux", "test", &env(&path));
        Self { session: Session::at(path.join("my attempt;")), tmux, path, _folder: folder }
    }

    pub fn shell(&self, script: &str) -> Launch {
        Launch::shell(script, &env(&self.path), &self.path, PATIENCE)
    }

    pub fn start(&self, launch: &Launch) {
        self.session.start(&host(), None, "sa-1", launch).unwrap();
    }

    pub fn start_in_tmux(&self, launch: &Launch) {
        self.session.start(&host(), Some(&self.tmux), "sa-1", launch).unwrap();
    }

    pub fn run(&self, launch: &Launch) -> Outcome {
        self.start(launch);
        self.session.wait().unwrap()
    }

    /// The process id that the script writes to the file `name`.
    pub fn pid(&self, name: &str) -> i32 {
        until(|| fs::read_to_string(self.path.join(name)).ok()?.trim().parse().ok())
    }

    pub fn record(&self, name: &str) -> String {
        fs::read_to_string(self.session.folder().join(name)).unwrap_or_default()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        let _ = self.session.stop();
        let _ = self.session.wait();
    }
}
