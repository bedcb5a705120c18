//! The caller's side of a session.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use automator_fs::{FsError, Lock, create_private_dir, write_private, write_transient};
use automator_tmux::{NewSession, Server, SessionName, TmuxError, minimal_environment};
use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::Signal;

use crate::bell::Bell;
use crate::folder::{Folder, Request, Started};
use crate::log::{Cursor, Log, READABLE};
use crate::{Ending, Host, Launch, Outcome, SessionError, State, lost};

/// How long a supervisor may take to appear.
const CLAIM_LIMIT: Duration = Duration::from_secs(15);
const FOLLOW_INTERVAL: Duration = Duration::from_millis(150);

/// A handle on one attempt's folder, in which at most one process ever runs.
///
/// It holds no state: any number of handles, in any processes, see the same session.
#[derive(Clone, Debug)]
pub struct Session {
    folder: Folder,
    project: Option<String>,
}

impl Session {
    /// The session in `folder`, which need not exist yet.
    pub fn at(folder: impl Into<Utf8PathBuf>) -> Self {
        Self { folder: Folder(folder.into()), project: None }
    }

    /// Tags the tmux session with its project, for [`Server::list`].
    #[must_use]
    pub fn tagged(self, project: &str) -> Self {
        Self { project: Some(project.to_owned()), ..self }
    }

    /// The session's folder.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder.0
    }

    /// How far it has come. This writes nothing.
    pub fn state(&self) -> State {
        self.folder.state()
    }

    /// Starts a supervisor, in the tmux session `name` or detached, and waits until it is there.
    ///
    /// It is safe to repeat at any time: a session that has begun is left alone. After an error
    /// nothing runs and nothing will, so the caller may try again without tmux.
    pub fn start(
        &self,
        host: &Host,
        tmux: Option<&Server>,
        name: &str,
        launch: &Launch,
    ) -> Result<(), SessionError> {
        self.start_with(host, tmux, name, || Some(launch))
    }

    /// Like [`Session::start`], with a launch that is prepared while tmux brings the supervisor.
    /// If there is none after all, nothing runs.
    pub fn start_with<'a>(
        &self,
        host: &Host,
        tmux: Option<&Server>,
        name: &str,
        prepare: impl FnOnce() -> Option<&'a Launch>,
    ) -> Result<(), SessionError> {
        create_private_dir(self.folder())?;
        let path = self.folder().canonicalize_utf8().map_err(FsError::on("find", self.folder()))?;
        // A supervisor that comes early waits for this lock.
        let claim = self.folder.claim_lock()?;
        if self.has_begun() {
            return Ok(());
        }
        let host_failed = Arc::new(AtomicBool::new(false));
        let (bell, spawned) = thread::scope(|scope| {
            let in_tmux =
                tmux.map(|server| scope.spawn(|| self.spawn_in_tmux(server, name, host, &path)));
            let bell = Bell::listen(&self.folder);
            let requested =
                prepare().ok_or(SessionError::Withdrawn).and_then(|launch| self.request(launch));
            // A request that a killed caller left would start an agent that nobody waits for.
            let launch = requested.or_else(|error| {
                self.folder.remove::<Request>().map_err(Into::into).and(Err(error))
            })?;
            drop(claim);
            let spawned = match in_tmux {
                Some(call) => call.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                None => spawn_detached(host, launch, path.clone(), Arc::clone(&host_failed)),
            };
            Ok::<_, SessionError>((bell, spawned))
        })?;
        let began = Instant::now();
        if spawned.is_ok() {
            bell.wait_for_claim(&self.folder, CLAIM_LIMIT, || host_failed.load(Ordering::SeqCst));
        }
        // Even a tmux that failed may have started the supervisor, or may do so later.
        let _claim = self.folder.claim_lock()?;
        if self.has_begun() {
            return Ok(());
        }
        self.folder.remove::<Request>()?;
        spawned?;
        Err(SessionError::NeverAppeared { host: host.program().into(), waited: began.elapsed() })
    }

    /// Blocks, using no CPU, until the session has ended and none of its processes is left.
    ///
    /// A request that nobody takes up ends as [`Ending::CouldNotStart`], so after a restart call
    /// [`Session::start`] again first.
    pub fn wait(&self) -> Result<Outcome, SessionError> {
        if self.state() == State::Requested {
            Bell::listen(&self.folder).wait_for_claim(&self.folder, CLAIM_LIMIT, || false);
            self.cancel(Ending::CouldNotStart("no supervisor appeared".to_owned()))?;
        }
        if self.state() == State::Nothing {
            return Err(SessionError::NotStarted(self.folder.0.clone()));
        }
        Lock::wait_until_free(&self.folder.lock())?;
        self.folder.read()?.map_or_else(|| self.settle_lost(), Ok)
    }

    /// Asks the session to end; [`Session::wait`] tells when it has. If it has not begun, it
    /// never will. The processes of a lost one are ended at once, which may take five seconds.
    pub fn stop(&self) -> Result<(), SessionError> {
        create_private_dir(self.folder())?;
        self.cancel(Ending::Stopped)?;
        if let Some(started) = self.folder.read::<Started>()?
            && self.state() == State::Running
            && started.supervisor.signal(Signal::USR1)
        {
            started.supervisor.signal(Signal::CONT);
        }
        if self.state() == State::Lost {
            self.settle_lost()?;
        }
        Ok(())
    }

    /// The last 16 KiB of what the pane has shown.
    pub fn log_tail(&self) -> String {
        Log::new(&self.folder, READABLE).tail()
    }

    /// Writes what the pane has shown so far, as far as it is kept.
    pub fn write_log(&self, output: &mut dyn Write) -> io::Result<()> {
        Cursor::new(Log::new(&self.folder, READABLE)).read_on(|bytes| output.write_all(bytes))
    }

    /// Like [`Session::write_log`], and goes on for as long as the supervisor lives.
    pub fn follow_log(&self, output: &mut dyn Write) -> io::Result<()> {
        Bell::listen(&self.folder).wait_for_claim(&self.folder, CLAIM_LIMIT, || false);
        let mut cursor = Cursor::new(Log::new(&self.folder, READABLE));
        loop {
            let is_live = self.state() == State::Running;
            cursor.read_on(|bytes| output.write_all(bytes))?;
            output.flush()?;
            if !is_live {
                return Ok(());
            }
            thread::sleep(FOLLOW_INTERVAL);
        }
    }

    fn has_begun(&self) -> bool {
        !matches!(self.state(), State::Nothing | State::Requested)
    }

    fn request<'a>(&self, launch: &'a Launch) -> Result<&'a Launch, SessionError> {
        self.folder.reserve_result()?;
        write_transient(&self.folder.prompt(), launch.prompt.as_bytes())?;
        for (path, text) in &launch.files {
            write_private(path, text.as_bytes())?;
        }
        self.folder
            .write(&Request { launch: Launch { prompt: String::new(), ..launch.clone() } })?;
        Ok(launch)
    }

    fn spawn_in_tmux(
        &self,
        server: &Server,
        name: &str,
        host: &Host,
        path: &Utf8Path,
    ) -> Result<(), SessionError> {
        let command = [host.program().to_owned()].into_iter().chain(host.args(path)).collect();
        let mut session = NewSession::new(SessionName::new(name), command);
        session.project.clone_from(&self.project);
        match server.start(&session) {
            // An earlier call got this far, and its supervisor will take the request.
            Err(TmuxError::Duplicate(_)) => Ok(()),
            other => Ok(other?),
        }
    }

    /// Ends a session that has not begun.
    fn cancel(&self, ending: Ending) -> Result<(), SessionError> {
        let _claim = self.folder.claim_lock()?;
        if !self.has_begun() {
            self.folder.write(&Outcome::unstarted(ending))?;
            self.folder.remove::<Request>()?;
            Bell::ring(&self.folder);
        }
        Ok(())
    }

    fn settle_lost(&self) -> Result<Outcome, SessionError> {
        let _claim = self.folder.claim_lock()?;
        if let Some(outcome) = self.folder.read()? {
            return Ok(outcome);
        }
        lost::end_processes(&self.folder)?;
        self.folder.remove::<Request>()?;
        let outcome = lost::outcome_from_logs(&self.folder)?;
        self.folder.write(&outcome)?;
        Ok(outcome)
    }
}

/// The supervisor leaves our terminal's session by itself.
fn spawn_detached(
    host: &Host,
    launch: &Launch,
    path: Utf8PathBuf,
    failed: Arc<AtomicBool>,
) -> Result<(), SessionError> {
    let mut command = Command::new(host.program());
    command.args(host.args(&path)).current_dir("/");
    command.env_clear().envs(minimal_environment(&launch.env));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child =
        command.spawn().map_err(SessionError::on(format!("run `{}`", host.program())))?;
    let reap = move || {
        let mut ended = child.wait();
        // Our terminal closed in the moment before the supervisor had left it.
        if ended.as_ref().is_ok_and(|status| status.signal() == Some(Signal::HUP.as_raw())) {
            ended = command.status();
        }
        // A host that fails at once need not be waited for any longer.
        if !ended.is_ok_and(|status| status.success()) {
            failed.store(true, Ordering::SeqCst);
            Bell::ring(&Folder(path));
        }
    };
    thread::Builder::new().spawn(reap).map(drop).map_err(SessionError::on("start a thread"))
}
