//! Git processes that stay, and answer one request after another. Starting git costs several times
//! what it takes to store a commit or to move a ref, and every checkpoint does both.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use camino::Utf8Path;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::command::Git;
use crate::{CommitId, Repo};

/// Before 2.34, `update-ref` keeps its answers back until it ends.
const PATIENCE: Duration = Duration::from_secs(2);

/// The command that stores a commit, without its file.
pub(crate) const STORE_COMMIT: [&str; 5] = ["hash-object", "-w", "--no-filters", "-t", "commit"];

/// The command that sets a ref of our own, without its arguments.
pub(crate) const SET_REF: [&str; 3] = ["-c", "core.hooksPath=/dev/null", "update-ref"];

/// Those of one repository, which its worktrees share. Each ends when its input does, and so with us.
///
/// `None` from a method leaves the work to a command of its own, which waits for locks and says why
/// it fails.
#[derive(Debug, Default)]
pub(crate) struct Residents {
    commits: Mutex<Resident>,
    refs: Mutex<Resident>,
}

#[derive(Debug, Default)]
enum Resident {
    #[default]
    Unstarted,
    Running(Process),
    Failed,
}

#[derive(Debug)]
struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
}

impl Residents {
    /// Stores the commit whose text is in `file`.
    pub(crate) fn store_commit(&self, repo: &Repo, file: &Utf8Path) -> Option<CommitId> {
        let git = || outside(repo, &STORE_COMMIT).args(["--stdin-paths"]);
        CommitId::try_from(ask(&self.commits, git, &format!("{file}\n"), 1)?).ok()
    }

    /// Makes or moves a ref that all worktrees share.
    pub(crate) fn set_ref(&self, repo: &Repo, reference: &str, commit: &CommitId) -> Option<()> {
        let git = || outside(repo, &SET_REF).args(["--stdin"]);
        let request = format!("start\nupdate {reference} {commit}\ncommit\n");
        (ask(&self.refs, git, &request, 2)? == "commit: ok").then_some(())
    }
}

/// A git that stood in the checkout would pass for one that may hold the index's lock.
fn outside(repo: &Repo, args: &[&str]) -> Git {
    Git::plain(&repo.settings, Utf8Path::new("/"), args).env("GIT_DIR", repo.common_dir.as_str())
}

/// Gives the last of the `lines` that answer the request.
fn ask(
    resident: &Mutex<Resident>,
    git: impl FnOnce() -> Git,
    request: &str,
    lines: usize,
) -> Option<String> {
    let mut resident = resident.lock().unwrap_or_else(PoisonError::into_inner);
    let process = match std::mem::replace(&mut *resident, Resident::Failed) {
        Resident::Unstarted => Process::start(git()),
        Resident::Running(process) => Ok(process),
        Resident::Failed => return None,
    };
    let answered = process.and_then(|mut process| Ok((process.ask(request, lines)?, process)));
    let (answer, process) =
        answered.inspect_err(|error| tracing::debug!(%error, "a resident git has failed")).ok()?;
    *resident = Resident::Running(process);
    Some(answer)
}

impl Process {
    fn start(git: Git) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(PATIENCE))?;
        Ok(Self { child: git.spawn_on(theirs.into())?, socket: BufReader::new(ours) })
    }

    fn ask(&mut self, request: &str, lines: usize) -> io::Result<String> {
        self.socket.get_mut().write_all(request.as_bytes())?;
        let answer: Vec<_> = (&mut self.socket).lines().take(lines).collect::<io::Result<_>>()?;
        answer.into_iter().nth(lines - 1).ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}

impl Drop for Process {
    /// One that was only slow must not move its ref after a later checkpoint has.
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        // Git removes its lock files on this signal.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::TERM);
        let _ = self.child.wait();
    }
}
