//! What an attempt has printed, in readable form, and the tmux session that shows it.

use std::io::{self, Write};
use std::process::Command;
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use automator_core::AttemptId;
use automator_secrets::Secrets;
use automator_supervisor::{Session, State};
use automator_text::printable;
use automator_tmux::SessionName;
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::record::files::RunFiles;
use crate::views::attempts::{Attempt, read_attempts};
use crate::views::revision::{Revision, revision_of};
use automator_engine::{session_name, sessions_of};

/// How often a follower looks for the next session.
const LOOK_INTERVAL: Duration = Duration::from_millis(150);

/// The output of one attempt: its agent's, or that of each of its checks. All text that it gives
/// is safe to print on a terminal, and has `[secret]` for the secrets that the run knows of.
#[derive(Clone)]
pub struct AttemptLog {
    run: RunFiles,
    id: AttemptId,
    folder: Utf8PathBuf,
    session: String,
    secrets_in_settings: OnceLock<Secrets>,
}

pub(crate) fn log_of(stored: &RunFiles, attempt: &Attempt) -> AttemptLog {
    let Attempt { id, item, step, .. } = attempt;
    AttemptLog {
        run: stored.clone(),
        id: *id,
        folder: stored.folder.attempt(*id, item, step),
        session: session_name(stored.project.store().slug(), &stored.folder, *id, item, step),
        secrets_in_settings: OnceLock::new(),
    }
}

pub(crate) fn next_attempt(
    stored: &RunFiles,
    last: Option<&Attempt>,
    wanted: impl Fn(&Attempt) -> bool,
) -> Result<Option<Attempt>> {
    loop {
        let (revision, is_live) = (revision_of(stored), stored.is_live());
        let attempts = read_attempts(stored)?;
        let mut candidates = attempts.iter().filter(|attempt| wanted(attempt));
        let follows =
            |next: &&Attempt| last.is_none_or(|last| next.lane == last.lane && next.id > last.id);
        let is_under_way = |next: &&Attempt| {
            next.ended_at.is_none() && last.is_none_or(|last| next.id != last.id) && is_live
        };
        let next = candidates.clone().find(follows).or_else(|| candidates.find(is_under_way));
        if next.is_some() || !is_live {
            return Ok(next.cloned());
        }
        while revision_of(stored) == revision {
            thread::sleep(LOOK_INTERVAL);
        }
    }
}

impl AttemptLog {
    /// Whether it started a process. A commit starts none, nor does an embedder's own agent.
    pub fn exists(&self) -> bool {
        !self.begun().is_empty()
    }

    /// Whether its agent or one of its checks runs now.
    pub fn is_running(&self) -> bool {
        sessions_of(&self.folder).iter().any(|session| session.state() == State::Running)
    }

    /// Changes when there is more output.
    pub fn revision(&self) -> Revision {
        let files = |session: &Session| automator_fs::list(session.folder()).unwrap_or_default();
        Revision::of(sessions_of(&self.folder).iter().flat_map(files))
    }

    /// The last 16 KiB of each of its processes.
    pub fn tail(&self) -> String {
        let tail = printable(&self.begun().iter().map(Session::log_tail).collect::<String>());
        self.secrets().redact(&tail).into_owned()
    }

    /// Hands each line so far to `take`, and stops at its first error.
    pub fn read(&self, take: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        let mut lines = Lines { take, secrets: self.secrets(), followed: None, rest: Vec::new() };
        self.begun().iter().try_for_each(|session| {
            session.write_log(&mut lines)?;
            lines.finish()
        })
    }

    /// Like [`AttemptLog::read`], and goes on until the attempt is over.
    pub fn follow(&self, take: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        let followed = Some(&self.run);
        let mut lines = Lines { take, secrets: self.secrets(), followed, rest: Vec::new() };
        let (mut shown, mut seen, mut is_over) = (Vec::new(), None, false);
        loop {
            // Asked first, so that a session that begins meanwhile is not missed.
            let revision = Some(revision_of(&self.run));
            if revision != seen {
                (seen, is_over) = (revision, self.is_over());
            }
            for session in self.begun() {
                if !shown.iter().any(|folder: &Utf8PathBuf| folder == session.folder()) {
                    shown.push(session.folder().to_owned());
                    session.follow_log(&mut lines)?;
                    lines.finish()?;
                }
            }
            if is_over {
                return Ok(());
            }
            thread::sleep(LOOK_INTERVAL);
        }
    }

    /// The command that shows its tmux session on the caller's terminal, also from inside tmux.
    /// The view is read-only, since a Ctrl-C in the pane would stop the agent.
    pub fn attach_command(&self) -> Result<Command> {
        let instead = "`story-automator logs --follow` shows the same text";
        let Some(server) = self.run.project.host().tmux() else {
            return Err(Error::refused("tmux is not installed", instead));
        };
        let name = SessionName::new(&self.session);
        // A check's session has a suffix.
        let is_ours = |found: &String| {
            let rest = found.strip_prefix(name.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let sessions = server.list().map_err(Error::failed)?;
        let Some(found) = sessions.into_iter().map(|session| session.name).rfind(is_ours) else {
            return Err(Error::refused("this step has no tmux session now", instead));
        };
        let mut command = server.attach_command(&SessionName::new(&found));
        if command.get_args().any(|argument| argument == "attach-session") {
            // An enclosing tmux takes the first press of the prefix.
            let is_nested = self.run.project.host().var("TMUX").is_some();
            let keys = if is_nested { "Ctrl-b Ctrl-b d" } else { "Ctrl-b d" };
            command.args(["-r", ";", "set-option", "status-right", &format!("{keys} leaves ")]);
        }
        Ok(command)
    }

    fn secrets(&self) -> Secrets {
        let read = || self.run.run_state().ok().flatten().unwrap_or_default().secrets_in_settings;
        let mut secrets = self.run.current_secrets();
        secrets.merge(self.secrets_in_settings.get_or_init(read).clone());
        secrets
    }

    fn begun(&self) -> Vec<Session> {
        let mut sessions = sessions_of(&self.folder);
        sessions.retain(|session| !matches!(session.state(), State::Nothing | State::Requested));
        sessions
    }

    fn is_over(&self) -> bool {
        let is_open = |attempt: &Attempt| attempt.id == self.id && attempt.ended_at.is_none();
        !(self.run.is_live() && read_attempts(&self.run).is_ok_and(|all| all.iter().any(is_open)))
    }
}

/// Cuts bytes into lines, so that no character or escape sequence is split when it is cleaned.
struct Lines<'a, F> {
    take: F,
    secrets: Secrets,
    /// Its agent may write an env file at any time, and print a value of it at once.
    followed: Option<&'a RunFiles>,
    rest: Vec<u8>,
}

impl<F: FnMut(&str) -> io::Result<()>> Lines<'_, F> {
    fn finish(&mut self) -> io::Result<()> {
        if self.rest.is_empty() {
            return Ok(());
        }
        let line = printable(&String::from_utf8_lossy(&std::mem::take(&mut self.rest)));
        (self.take)(&self.secrets.redact(line.trim_end_matches('\n')))
    }
}

impl<F: FnMut(&str) -> io::Result<()>> Write for Lines<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(run) = self.followed {
            self.secrets.merge(run.current_secrets());
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.rest.extend(piece);
            if piece.ends_with(b"\n") {
                self.finish()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
