//! Starts the agent in a session of its own, and records it before it can do anything.
//!
//! Safe Rust cannot act between fork and exec. So the supervisor starts the host once more; that
//! process leaves the session, waits for its orders on stdin, and replaces itself with the agent.
//! If the supervisor dies before it has recorded the process, no orders come.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use camino::Utf8PathBuf;
use rustix::process::Pid;

use crate::folder::{Family, Folder};
use crate::process::Process;
use crate::{Launch, SessionError};

/// The last part of the host's argument when it is to become the agent.
pub(super) const AGENT_ROLE: &str = ".become-agent";
const EXEC_LIMIT: Duration = Duration::from_secs(60);

pub(super) struct Agent {
    pub pid: Pid,
    pub process: Process,
    /// Its stdout and stderr.
    pub pipes: [PipeReader; 2],
}

/// A copy of the host that waits for its orders, and ends if this is dropped without any.
pub(super) struct Standby {
    child: Child,
    orders: UnixStream,
    pipes: [PipeReader; 2],
}

impl Standby {
    /// Runs this process's own command line again, with another last argument.
    pub fn spawn(folder: &Folder) -> io::Result<Self> {
        // Orphans then come to us and not to init, so the sweep finds them.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        let words: Vec<_> = std::env::args_os().collect();
        let [program, args @ .., _] = &words[..] else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        let (orders, their_orders) = UnixStream::pair()?;
        let ((stdout, their_stdout), (stderr, their_stderr)) = (io::pipe()?, io::pipe()?);
        for pipe in [&stdout, &stderr] {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        let child = Command::new(program)
            .args(args)
            .arg(folder.0.join(AGENT_ROLE))
            .stdin(OwnedFd::from(their_orders))
            .stdout(their_stdout)
            .stderr(their_stderr)
            .spawn()
            .map_err(|cause| io::Error::other(format!("`{}`: {cause}", program.display())))?;
        Ok(Self { child, orders, pipes: [stdout, stderr] })
    }

    fn order(self, folder: &Folder, launch: &Launch) -> io::Result<Agent> {
        let Self { mut child, orders, pipes } = self;
        let pid = Pid::from_child(&child);
        let process = Process::of(pid);
        let recorded = folder.write(&Family { members: vec![process.clone()] });
        let sent = recorded.map_err(io::Error::other).and_then(|()| send(orders, folder, launch));
        if let Err(error) = sent {
            child.kill()?;
            child.wait()?;
            return Err(error);
        }
        Ok(Agent { pid, process, pipes })
    }
}

/// The error is a reason for people to read.
pub(super) fn start(
    standby: io::Result<Standby>,
    folder: &Folder,
    launch: &Launch,
) -> Result<Agent, String> {
    let Launch { program, cwd, .. } = launch;
    if !cwd.is_dir() {
        return Err(format!("cannot run `{program}` in `{cwd}`: it is not a folder"));
    }
    let agent = standby.and_then(|standby| standby.order(folder, launch));
    agent.map_err(|cause| format!("cannot run `{program}`: {cause}"))
}

/// A successful exec closes the socket without a word.
fn send(mut orders: UnixStream, folder: &Folder, launch: &Launch) -> io::Result<()> {
    orders.set_read_timeout(Some(EXEC_LIMIT))?;
    orders.set_write_timeout(Some(EXEC_LIMIT))?;
    orders.write_all(&serde_json::to_vec(&(launch, folder.prompt()))?)?;
    orders.shutdown(Shutdown::Write)?;
    let mut complaint = String::new();
    orders.read_to_string(&mut complaint)?;
    if complaint.is_empty() { Ok(()) } else { Err(io::Error::other(complaint)) }
}

/// Returns only if the agent could not be started.
pub(super) fn become_agent() -> Result<(), SessionError> {
    let stdin = io::stdin().as_fd().try_clone_to_owned();
    let mut orders = File::from(stdin.map_err(SessionError::on("read the launch"))?);
    let Err(error) = exec(&mut orders);
    orders.write_all(error.to_string().as_bytes()).map_err(SessionError::on("report a failure"))
}

fn exec(orders: &mut File) -> io::Result<std::convert::Infallible> {
    let mut bytes = Vec::new();
    orders.read_to_end(&mut bytes)?;
    let (launch, prompt): (Launch, Utf8PathBuf) = serde_json::from_slice(&bytes)?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.args).env_clear().envs(&launch.env).current_dir(&launch.cwd);
    Err(command.stdin(File::open(prompt)?).exec())
}
