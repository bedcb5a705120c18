//! Finding and ending the processes that a test has started.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::TestProject;
use crate::project::SYSTEM_PATH;
use crate::wait::poll;

impl TestProject {
    /// Ends all that was started in this project at once, as a power cut would.
    ///
    /// Without `/proc` it reaches only the project's tmux servers.
    pub fn kill_everything(&self) {
        // Stop all first, so that none reacts to another's end.
        let mut stopped = Vec::new();
        loop {
            let found: Vec<_> = self.descendants().filter(|pid| !stopped.contains(pid)).collect();
            if found.is_empty() {
                break;
            }
            found.iter().for_each(|pid| send(*pid, Signal::STOP));
            stopped.extend(found);
        }
        stopped.iter().for_each(|pid| send(*pid, Signal::KILL));
        poll(|| stopped.iter().all(|pid| !is_alive(*pid)).then_some(()));
        let sockets = self.dir.join(format!("tmux-{}", rustix::process::getuid().as_raw()));
        for socket in sockets.read_dir().into_iter().flatten().flatten() {
            let mut tmux = Command::new("tmux");
            let _ = tmux
                .env_clear()
                .env("PATH", SYSTEM_PATH)
                .arg("-S")
                .arg(socket.path())
                .arg("kill-server")
                .output();
        }
    }

    /// The processes that inherited this project's private tmux folder.
    fn descendants(&self) -> impl Iterator<Item = u32> {
        let mark = format!("TMUX_TMPDIR={}", self.dir);
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(move |pid| {
            let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            environment.split(|byte| *byte == 0).any(|variable| variable == mark.as_bytes())
        })
    }
}

/// Whether a process exists and is not a zombie.
pub fn is_alive(pid: u32) -> bool {
    match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('Z')),
        Err(_) => to_pid(pid).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok()),
    }
}

fn to_pid(pid: u32) -> Option<Pid> {
    Pid::from_raw(pid.try_into().ok()?)
}

pub(crate) fn send(pid: u32, signal: Signal) {
    // An error means that it has ended already.
    let _ = to_pid(pid).map(|pid| kill_process(pid, signal));
}
