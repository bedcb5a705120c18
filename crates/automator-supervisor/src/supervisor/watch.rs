//! Follows a running agent to its end, and leaves none of its processes behind.

use std::io::{ErrorKind, PipeReader, Read};
use std::thread;
use std::time::{Duration, Instant};

use automator_agents::Channel;
use automator_core::Cap;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, getpid, kill_process_group, wait};

use super::deadlines::Deadlines;
use super::output::Output;
use super::signals::Signals;
use super::spawn::Agent;
use super::unseen::Unseen;
use crate::folder::{Family, Folder, Started};
use crate::process::{Process, TERM_GRACE, family_of, sweep};
use crate::{Ending, Launch};

const FIRST_CENSUS: Duration = Duration::from_millis(500);
const CENSUS_INTERVAL: Duration = Duration::from_secs(5);
/// How long the processes that an agent leaves behind may take to obey SIGTERM.
const STRAY_GRACE: Duration = Duration::from_secs(2);
/// More reads than a pipe can hold, so that a writer we cannot end does not keep us.
const LAST_READS: usize = 64;

pub(super) struct Watch<'a> {
    folder: &'a Folder,
    output: &'a mut Output,
    signals: Signals,
    pid: Pid,
    pipes: Vec<(Channel, PipeReader)>,
    buffer: Vec<u8>,
    family: Family,
    status: Option<WaitStatus>,
    began: Instant,
    deadlines: Deadlines,
    unseen: Unseen<'a>,
    cap: Cap,
    allows_paid_use: bool,
    next_census: Duration,
}

impl<'a> Watch<'a> {
    pub fn new(
        folder: &'a Folder,
        launch: &'a Launch,
        agent: Agent,
        signals: Signals,
        output: &'a mut Output,
    ) -> Self {
        Self {
            folder,
            output,
            signals,
            pid: agent.pid,
            pipes: [Channel::Stdout, Channel::Stderr].into_iter().zip(agent.pipes).collect(),
            buffer: vec![0; 64 << 10],
            family: Family { members: vec![agent.process] },
            status: None,
            began: Instant::now(),
            deadlines: Deadlines::new(launch),
            unseen: Unseen::new(launch),
            cap: launch.cap,
            allows_paid_use: launch.allows_paid_use,
            next_census: FIRST_CENSUS,
        }
    }

    pub fn until_end(mut self) -> Ending {
        let ending = loop {
            if let Some(ending) = self.step() {
                break ending;
            }
        };
        if self.status.is_none() {
            self.terminate();
        }
        self.sweep();
        for _ in 0..LAST_READS {
            if !self.read() {
                break;
            }
        }
        self.unseen.look_last(&mut self.output.reader, self.began.elapsed());
        ending
    }

    fn step(&mut self) -> Option<Ending> {
        let demand = self.pump(self.deadlines.next().0.min(self.next_census));
        if let Some(status) = self.status {
            let signalled = Ending::Signalled(status.terminating_signal().unwrap_or_default());
            let own = status.exit_status().map_or(signalled, Ending::Exited);
            // A shutdown signals the agent along with us, and that is no failure of its own.
            return demand.filter(|_| own != Ending::Exited(0)).or(Some(own));
        }
        let now = self.began.elapsed();
        self.look_for_unseen_work(now);
        let reader = &self.output.reader;
        if !reader.has_final_result()
            && let Some(reason) = self.cap.reached_by(&reader.usage())
        {
            self.output.note(&reason);
            return Some(Ending::OverBudget);
        }
        if reader.pays_extra() && !self.allows_paid_use && !reader.has_final_result() {
            return Some(Ending::PaidUse);
        }
        if now >= self.next_census {
            self.census();
        }
        let (deadline, ending) = self.deadlines.next();
        demand.or((now >= deadline).then_some(ending))
    }

    fn look_for_unseen_work(&mut self, now: Duration) {
        let (reader, deadlines) = (&mut self.output.reader, &mut self.deadlines);
        let is_due = self.unseen.is_due(reader, now, deadlines.silence(now));
        if (is_due || deadlines.is_idle(now)) && self.unseen.look(reader, now) {
            deadlines.found_life(self.began.elapsed());
        }
        if deadlines.is_idle(now)
            && let Some(age) = self.unseen.change_in_tree(reader)
        {
            deadlines.found_life(self.began.elapsed().saturating_sub(age));
        }
    }

    /// Waits for output, a signal or the time `until`, and takes in whatever came.
    fn pump(&mut self, until: Duration) -> Option<Ending> {
        let mut fds = vec![PollFd::from_borrowed_fd(self.signals.fd(), PollFlags::IN)];
        fds.extend(self.pipes.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)));
        let left = Timespec::try_from(until.saturating_sub(self.began.elapsed())).ok();
        // Nothing below blocks, so an interrupted wait needs no care.
        let _ = poll(&mut fds, left.as_ref());
        let demand = self.signals.take_demand();
        self.reap();
        self.read();
        demand
    }

    /// Reads once from each pipe, and says whether anything came.
    fn read(&mut self) -> bool {
        let (mut came, mut progress) = (false, false);
        self.pipes.retain_mut(|(channel, pipe)| match pipe.read(&mut self.buffer) {
            Ok(0) => false,
            Ok(count) => {
                came = true;
                progress |= self.output.take(*channel, &self.buffer[..count]);
                true
            }
            Err(error) => matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
        });
        let has_final_result = self.output.reader.has_final_result();
        self.deadlines.observe(self.began.elapsed(), progress, has_final_result);
        came
    }

    /// Collects the children that have ended, and says whether any is left.
    fn reap(&mut self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.pid => {
                    self.status = self.status.or(Some(status))
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    /// Records who belongs to the agent, for whoever has to clean up if we are killed.
    fn census(&mut self) {
        if self.next_census == FIRST_CENSUS {
            // The agent is doing paid work by now, and a power cut must not hide that it began.
            let folder = self.folder.clone();
            drop(thread::Builder::new().spawn(move || folder.sync::<Started>()));
        }
        let now = self.began.elapsed();
        self.next_census = now + now.min(CENSUS_INTERVAL);
        let family = Family { members: family_of(&self.roots()) };
        if family != self.family && !family.members.is_empty() {
            if let Err(error) = self.folder.write(&family) {
                tracing::debug!(%error, "the agent's processes were not recorded");
            }
            self.family = family;
        }
    }

    fn roots(&self) -> Vec<Process> {
        self.family.members.iter().cloned().chain([Process::of(getpid())]).collect()
    }

    /// Asks the agent to end, and goes on reading while it does.
    fn terminate(&mut self) {
        // Without a subreaper, its children can be traced only while it lives.
        self.family.members = family_of(&self.roots());
        self.signal_agent(Signal::TERM);
        self.signal_agent(Signal::CONT);
        let limit = self.began.elapsed() + TERM_GRACE;
        while self.status.is_none() && self.began.elapsed() < limit {
            self.pump(limit);
        }
        if self.status.is_none() {
            self.signal_agent(Signal::KILL);
        }
    }

    /// Until we reap the agent, its id is its own. The sweep makes up for any failure here.
    fn signal_agent(&self, signal: Signal) {
        let _ = kill_process_group(self.pid, signal);
    }

    fn sweep(&mut self) {
        // A subreaper without children has no descendants.
        if self.reap() || !cfg!(target_os = "linux") {
            #[cfg(not(target_os = "linux"))]
            self.signal_agent(Signal::TERM);
            sweep(&self.roots(), STRAY_GRACE);
            self.reap();
        }
    }
}
