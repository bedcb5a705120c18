use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use camino::Utf8Path;

use crate::call::output_within;
use crate::{Hold, NewSession, SessionInfo, SessionName, TmuxError};

const TRIES: usize = 5;

/// The variables that a long-lived helper process may keep: no secrets, and no `TMUX`.
pub fn minimal_environment(env: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    const KEPT: [&str; 10] = [
        "HOME",
        "LANG",
        "LC_ALL",
        "LC_CTYPE",
        "PATH",
        "TERM",
        "TERMINFO",
        "TERMINFO_DIRS",
        "TMUX_TMPDIR",
        "XDG_CONFIG_HOME",
    ];
    KEPT.iter().filter_map(|name| Some((name.to_string(), env.get(*name)?.clone()))).collect()
}

/// A tmux server, which need not be running: the first session starts it.
#[derive(Clone, Debug)]
pub struct Server {
    program: String,
    socket: Option<String>,
    env: BTreeMap<String, String>,
    /// The caller's `TMUX`, if it runs in a pane.
    enclosing: Option<String>,
    timeout: Duration,
    keeps_panes: bool,
}

impl Server {
    /// The server on the named socket, which ignores the user's tmux configuration.
    ///
    /// Of `env`, tmux sees only the [`minimal_environment`].
    pub fn named(program: &str, socket: &str, env: &BTreeMap<String, String>) -> Self {
        Self { socket: Some(socket.to_owned()), ..Self::users_default(program, env) }
    }

    /// The server that a bare `tmux` reaches outside any pane, with the user's configuration.
    pub fn users_default(program: &str, env: &BTreeMap<String, String>) -> Self {
        Self {
            program: program.to_owned(),
            socket: None,
            env: minimal_environment(env),
            enclosing: env.get("TMUX").filter(|value| !value.is_empty()).cloned(),
            timeout: Duration::from_secs(10),
            keeps_panes: false,
        }
    }

    /// Sets how long one call may take. The default is ten seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Makes each new session 200 by 50, and lets it outlive its program until it is killed.
    #[must_use]
    pub fn keeping_panes(self) -> Self {
        Self { keeps_panes: true, ..self }
    }

    /// The program's version, such as `3.3a`. It starts no server.
    pub fn version(&self) -> Result<String, TmuxError> {
        let answer = self.call(&["-V"])?;
        Ok(answer.trim().trim_start_matches("tmux ").to_owned())
    }

    /// Keeps the server up between sessions, which saves starting it anew for each.
    ///
    /// This does not wait for tmux, and a hold that fails changes nothing but the speed.
    pub fn hold(&self) -> Result<Hold, TmuxError> {
        Hold::take(self.client())
            .map_err(|cause| TmuxError::CannotRun { program: self.program.clone(), cause })
    }

    /// Starts a session. Success does not show that its program exists.
    pub fn start(&self, session: &NewSession) -> Result<(), TmuxError> {
        match self.call(&session.arguments(self.keeps_panes)) {
            Err(TmuxError::Refused(words)) if words.starts_with("duplicate session") => {
                Err(TmuxError::Duplicate(session.name.to_string()))
            }
            other => other.map(drop),
        }
    }

    /// Every session, in one call. With no server running there are none.
    pub fn list(&self) -> Result<Vec<SessionInfo>, TmuxError> {
        let answer = self.call_if_present(&["list-sessions", "-F", &SessionInfo::format()])?;
        Ok(answer.unwrap_or_default().lines().filter_map(SessionInfo::parse).collect())
    }

    /// Hangs up a session, and says whether there was one. Its processes may survive that.
    pub fn kill(&self, name: &SessionName) -> Result<bool, TmuxError> {
        Ok(self.call_if_present(&["kill-session", "-t", &name.session_target()])?.is_some())
    }

    /// The screen of a session and up to `history` lines above it; `None` without the session.
    pub fn capture(&self, name: &SessionName, history: u32) -> Result<Option<String>, TmuxError> {
        let (start, target) = (format!("-{history}"), name.pane_target());
        self.call_if_present(&["capture-pane", "-p", "-J", "-S", &start, "-t", &target])
    }

    /// The command that shows a session on the caller's terminal, also from inside tmux.
    pub fn attach_command(&self, name: &SessionName) -> Command {
        let mut command = self.client();
        match self.enclosing.as_ref().filter(|tmux| self.is_socket_of(tmux)) {
            Some(tmux) => command.env("TMUX", tmux).arg("switch-client"),
            None => command.arg("attach-session"),
        };
        command.args(["-t", &name.session_target()]);
        command
    }

    /// `TMUX` reads `SOCKET,PID,SESSION`.
    fn is_socket_of(&self, tmux: &str) -> bool {
        let socket = tmux.rsplitn(3, ',').last().and_then(|path| Utf8Path::new(path).file_name());
        socket == Some(self.socket.as_deref().unwrap_or("default"))
    }

    fn client(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(&self.env);
        if let Some(socket) = &self.socket {
            command.args(["-L", socket, "-f", "/dev/null"]);
        }
        command
    }

    fn call_if_present(&self, args: &[&str]) -> Result<Option<String>, TmuxError> {
        match self.call(args) {
            Err(error) if error.is_absence() => Ok(None),
            other => other.map(Some),
        }
    }

    fn call(&self, args: &[impl AsRef<str>]) -> Result<String, TmuxError> {
        for _ in 1..TRIES {
            match self.call_once(args) {
                Err(error) if error.is_server_exit() => tracing::debug!(%error, "asking again"),
                other => return other,
            }
        }
        self.call_once(args)
    }

    fn call_once(&self, args: &[impl AsRef<str>]) -> Result<String, TmuxError> {
        let mut command = self.client();
        // A server keeps its first client's folder, which may be a worktree that is removed later.
        command.current_dir("/").arg("-u").args(args.iter().map(AsRef::as_ref));
        let output = output_within(command, self.timeout).map_err(|cause| match cause.kind() {
            ErrorKind::TimedOut => TmuxError::NoAnswer(self.timeout),
            _ => TmuxError::CannotRun { program: self.program.clone(), cause },
        })?;
        let words = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        // A server that cannot make its socket says so, and the client still exits with 0.
        if output.status.success() && !words.starts_with("error creating") {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Err(TmuxError::Refused(if words.is_empty() { output.status.to_string() } else { words }))
    }
}
