//! Knows processes by more than their ids, which are reused, and ends whole trees of them.

mod table;

use std::collections::{HashMap, HashSet};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

/// How long a process may take to obey SIGTERM.
pub(crate) const TERM_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Process {
    pid: i32,
    /// When it began, in the system's own terms.
    birth: String,
}

impl Process {
    /// Whatever has this id now.
    pub fn of(pid: Pid) -> Self {
        let pid = pid.as_raw_pid();
        table::entry(pid).map_or(Self { pid, birth: String::new() }, |entry| entry.process)
    }

    /// Sends the signal, unless the process has ended or its id has gone to another.
    pub fn signal(&self, signal: Signal) -> bool {
        self.pid > 1
            && table::entry(self.pid).is_some_and(|entry| entry.process == *self)
            && Pid::from_raw(self.pid).is_some_and(|pid| kill_process(pid, signal).is_ok())
    }
}

/// Those of `roots` that live, and all who descend from them or are in a group that one of them
/// leads. The calling process is never among them.
pub(crate) fn family_of(roots: &[Process]) -> Vec<Process> {
    let (entries, own) = (table::all(), rustix::process::getpid().as_raw_pid());
    let mut followers: HashMap<i32, Vec<&Process>> = HashMap::new();
    for entry in &entries {
        followers.entry(entry.parent).or_default().push(&entry.process);
        followers.entry(entry.group).or_default().push(&entry.process);
    }
    let roots: HashSet<_> = roots.iter().collect();
    let mut waiting: Vec<_> = entries.iter().map(|entry| &entry.process).collect();
    waiting.retain(|process| roots.contains(process));
    let mut found = HashSet::new();
    while let Some(process) = waiting.pop() {
        if found.insert(process) {
            waiting.extend(followers.get(&process.pid).into_iter().flatten());
        }
    }
    let mut family: Vec<_> = found.into_iter().filter(|found| found.pid != own).cloned().collect();
    family.sort_unstable_by_key(|process| process.pid);
    family
}

/// Ends the [`family_of`] `roots`: SIGTERM, and SIGKILL after `grace`.
///
/// They need not be our children, so the kernel does not announce their ends and we look again.
pub(crate) fn sweep(roots: &[Process], grace: Duration) {
    let began = Instant::now();
    let mut known: HashSet<Process> = HashSet::new();
    let mut pause = Duration::from_millis(1);
    // A process that is stuck in the kernel, or belongs to another user, cannot be ended.
    while began.elapsed() < grace + TERM_GRACE {
        let family = family_of(&roots.iter().chain(&known).cloned().collect::<Vec<_>>());
        if family.is_empty() {
            return;
        }
        for process in family {
            if began.elapsed() >= grace {
                process.signal(Signal::KILL);
            } else if !known.contains(&process) {
                process.signal(Signal::TERM);
                process.signal(Signal::CONT);
            }
            known.insert(process);
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}
