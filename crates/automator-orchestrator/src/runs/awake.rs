//! Keeps the machine from sleeping while a run is live.

use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::thread;

use crate::project::dir::ProjectDir;
use automator_engine::Control;

/// Each keeps the machine awake while `cat` runs, and `cat` ends when we do, however we end.
const INHIBITORS: [(&str, &[&str]); 2] = [
    ("caffeinate", &["-i", "cat"]),
    (
        "systemd-inhibit",
        &["--what=idle:sleep", "--who=story-automator", "--why=Agents are working", "cat"],
    ),
];

/// The machine stays awake until the result is dropped. If that cannot be had, the run is told.
pub(super) fn keep_awake(project: &ProjectDir, control: Control) -> Option<ChildStdin> {
    let cannot = move |cause: &str| {
        control.remark(format!(
            "cannot keep this machine awake ({cause}); if it sleeps, the run waits"
        ))
    };
    let host = project.host();
    let Some((program, args)) =
        INHIBITORS.iter().find_map(|(name, args)| Some((host.which(name, project.root())?, args)))
    else {
        cannot("it has neither caffeinate nor systemd-inhibit");
        return None;
    };
    let mut command = Command::new(&program);
    command
        .args(*args)
        .env_clear()
        .envs(automator_tmux::minimal_environment(&host.env))
        .process_group(0);
    let mut child =
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Ok(child) => child,
            Err(error) => {
                cannot(&format!("{program}: {error}"));
                return None;
            }
        };
    let hold = child.stdin.take();
    thread::spawn(move || {
        if !child.wait().is_ok_and(|status| status.success()) {
            cannot(&format!("{program} refused"));
        }
    });
    hold
}
