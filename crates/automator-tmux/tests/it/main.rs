//! The driver against a real tmux server on a private socket.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use automator_tmux::{NewSession, Server, SessionName, TmuxError};
use camino::Utf8PathBuf;

struct Lab {
    server: Server,
    env: BTreeMap<String, String>,
    path: Utf8PathBuf,
    _folder: tempfile::TempDir,
}

impl Lab {
    fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let path = Utf8PathBuf::try_from(folder.path().canonicalize().unwrap()).unwrap();
        let search = std::env::var("PATH").unwrap();
        let env = [
            ("TMUX_TMPDIR", path.as_str()),
            ("HOME", path.as_str()),
            ("PATH", &search),
            ("API_KEY", "made-up"),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { server: Server::named("tmux", "test", &env), env, path, _folder: folder }
    }

    fn screen_with(&self, name: &SessionName, wanted: &str) -> String {
        let began = Instant::now();
        loop {
            let screen = self.server.capture(name, 200).unwrap().unwrap();
            if screen.contains(wanted) {
                return screen;
            }
            assert!(began.elapsed() < Duration::from_secs(60), "{screen}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn script(&self, name: &str, body: &str) -> String {
        let path = self.path.join(name);
        // Written by a child: a handle of ours could leak into another test's fork, and keep
        // the file too busy to execute.
        let write = ["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#, path.as_str(), body];
        assert!(std::process::Command::new("sh").args(write).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path.into()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        for session in self.server.list().unwrap_or_default() {
            let _ = self.server.kill(&SessionName::new(&session.name));
        }
    }
}

fn session(name: &str, command: &[&str]) -> NewSession {
    NewSession::new(SessionName::new(name), command.iter().map(|word| word.to_string()).collect())
}

#[test]
fn without_a_server_there_are_no_sessions() {
    let (lab, name) = (Lab::new(), SessionName::new("sa-1"));
    assert!(lab.server.version().unwrap().contains('.'));
    assert_eq!(lab.server.list().unwrap(), []);
    assert!(!lab.server.kill(&name).unwrap());
    assert_eq!(lab.server.capture(&name, 0).unwrap(), None);
}

#[test]
fn targets_are_exact_and_a_duplicate_is_named() {
    let lab = Lab::new();
    let (long, short) = (session("sa-1.10", &["sleep", "100"]), SessionName::new("sa-1.1"));
    lab.server.start(&long).unwrap();
    assert!(matches!(lab.server.start(&long), Err(TmuxError::Duplicate(_))));
    assert_eq!(lab.server.capture(&short, 0).unwrap(), None);
    assert!(!lab.server.kill(&short).unwrap());
    assert_eq!(lab.server.list().unwrap()[0].name, "sa-1-10");
    assert!(lab.server.kill(&long.name).unwrap());
    assert_eq!(lab.server.list().unwrap(), []);
}

#[test]
fn words_and_tag_arrive_unchanged_and_secrets_do_not() {
    let lab = Lab::new();
    let script = r#"printf '[%s]' "$API_KEY" "$@"; echo end; sleep 100"#;
    let mut new = session("a", &["sh", "-c", script, "sh", "a;", ";", r"b\;", "#{pid}", "$HOME"]);
    new.project = Some("/my #{shop}\nü;".to_owned());
    lab.server.start(&new).unwrap();
    let screen = lab.screen_with(&new.name, "]end");
    assert_eq!(screen.trim(), r"[][a;][;][b\;][#{pid}][$HOME]end");
    assert_eq!(lab.server.list().unwrap()[0].project, new.project);
}

#[test]
fn a_session_holds_up_under_the_users_configuration() {
    let mut lab = Lab::new();
    // The lab's own `TMUX_TMPDIR` makes this a private server too.
    lab.server = Server::users_default("tmux", &lab.env).keeping_panes();
    let settings = "set -g destroy-unattached on\nset -g base-index 1\nset -g pane-base-index 1\n";
    fs::write(lab.path.join(".tmux.conf"), settings).unwrap();
    let new = session("a", &["sh", "-c", "echo running; sleep 100"]);
    lab.server.start(&new).unwrap();
    assert_eq!(lab.screen_with(&new.name, "running").trim(), "running");
}

#[test]
fn a_lone_word_is_a_program() {
    let lab = Lab::new();
    let new = session("a", &[&lab.script("my $program", "echo running; sleep 100")]);
    lab.server.start(&new).unwrap();
    assert_eq!(lab.screen_with(&new.name, "running").trim(), "running");
}

#[test]
fn a_server_that_is_exiting_is_asked_again() {
    let lab = Lab::new();
    let body = r#"mkdir "$HOME/once" 2>/dev/null || exec tmux "$@"
        echo server exited unexpectedly >&2; exit 1"#;
    let flaky = Server::named(&lab.script("flaky", body), "test", &lab.env);
    flaky.start(&session("a", &["sleep", "100"])).unwrap();
    assert_eq!(lab.server.list().unwrap().len(), 1);
}

#[test]
fn silence_and_a_missing_program_are_not_an_empty_list() {
    let lab = Lab::new();
    let silent = Server::named(&lab.script("silent", "exec sleep 100"), "test", &lab.env);
    let answer = silent.with_timeout(Duration::from_millis(50)).list();
    assert!(matches!(answer, Err(TmuxError::NoAnswer(_))), "{answer:?}");
    let missing = Server::named("no-such-tmux", "test", &lab.env);
    assert!(matches!(missing.list(), Err(TmuxError::CannotRun { .. })));
}

#[test]
fn attaching_switches_only_inside_the_same_server() {
    for (tmux, verb) in [
        ("", "attach-session"),
        ("/run/tmux-7/other,12,0", "attach-session"),
        ("/run/tmux-7/test,12,0", "switch-client"),
    ] {
        let server = Server::named("tmux", "test", &[("TMUX".into(), tmux.into())].into());
        let command = server.attach_command(&SessionName::new("a"));
        assert_eq!(command.get_args().skip(4).collect::<Vec<_>>(), [verb, "-t", "=a"]);
    }
}

#[test]
fn a_held_server_outlasts_its_sessions() {
    let lab = Lab::new();
    let _hold = lab.server.hold().unwrap();
    let server_pid = || {
        let mut tmux = std::process::Command::new("tmux");
        tmux.env_clear().envs(&lab.env).args(["-L", "test", "display-message", "-p", "#{pid}"]);
        Some(tmux.output().unwrap().stdout).filter(|pid| !pid.is_empty())
    };
    let first = (0..5000).find_map(|_| server_pid()).unwrap();
    let new = session("a", &["sleep", "100"]);
    lab.server.start(&new).unwrap();
    assert!(lab.server.kill(&new.name).unwrap());
    assert_eq!((lab.server.list().unwrap(), server_pid()), (Vec::new(), Some(first)));
}
