//! Gives each job that the run has promised a thread, once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use automator_core::{Event, Job, Phase, Stop};
use automator_git::Repo;
use automator_supervisor::State;
use camino::Utf8PathBuf;

use crate::item_context::{GoAhead, ItemContext, Outbox, SharedBranch};
use crate::jobs::{Answer, perform};
use crate::queue::Queue;
use crate::sessions::{forbid_launches, sessions_of, stop_attempt};
use crate::{Engine, Entry, Error, Progress, Result};

/// How long `pause --now` waits for a job that is only getting ready.
const PATIENCE: Duration = Duration::from_secs(8);

/// What wakes the loop.
pub(super) enum Wake {
    Told(Entry),
    /// The sender waits for the answer, which comes once the entry is on disk.
    Save(Entry, Sender<()>),
    Done(Job, Answer),
    Mail,
}

impl Outbox for Sender<Wake> {
    fn tell(&self, entry: Entry) {
        // A loop that has ended leaves this job to the next resume.
        let _ = self.send(Wake::Told(entry));
    }

    fn save(&self, entry: Entry) -> Result<()> {
        let (saved, answer) = mpsc::channel();
        self.send(Wake::Save(entry, saved)).map_err(|_| Error::RecordsUnwritable)?;
        answer.recv().map_err(|_| Error::RecordsUnwritable)
    }
}

pub(super) struct Dispatcher {
    sender: Sender<Wake>,
    branch: SharedBranch,
    queue: Arc<Queue>,
    under_way: BTreeSet<Job>,
    /// The jobs that have been told to stop.
    stopped: BTreeMap<Job, Stopped>,
    /// The attempts that cannot be judged before a resume, each with the reason.
    unjudged: BTreeMap<Job, String>,
}

struct Stopped {
    since: Instant,
    folder: Utf8PathBuf,
    /// It opens a lane or briefs an agent's process, so until it launches it has no work to lose.
    may_be_left: bool,
}

impl Dispatcher {
    pub fn new(sender: Sender<Wake>, branch: SharedBranch) -> Self {
        let (queue, under_way, stopped, unjudged) = Default::default();
        Self { sender, branch, queue, under_way, stopped, unjudged }
    }

    pub fn finished(&mut self, job: &Job) {
        self.under_way.remove(job);
    }

    pub fn park(&mut self, job: Job, reason: &str) {
        self.unjudged.insert(job, reason.to_owned());
    }

    /// The reason to stop, if there are outstanding jobs and none of them will answer.
    pub fn only_unjudged(&self, outstanding: &[Job]) -> Option<String> {
        let reasons: Option<Vec<_>> =
            outstanding.iter().map(|job| self.unjudged.get(job)).collect();
        reasons?
            .first()
            .map(|reason| format!("{reason}\nIts agent has ended, and `resume` collects its work."))
    }

    /// Whether the outstanding jobs were told to stop a while ago, and are all still getting ready,
    /// as by copying packages. They can launch nothing, and are as safe to leave as to kill.
    pub fn only_slow_to_start(&self, outstanding: &[Job]) -> bool {
        let is_slow = |job: &Stopped| {
            let sessions = sessions_of(&job.folder);
            job.may_be_left
                && job.since.elapsed() >= PATIENCE
                && sessions.iter().all(|session| session.state() != State::Running)
        };
        !outstanding.is_empty()
            && outstanding.iter().all(|job| self.stopped.get(job).is_some_and(is_slow))
    }

    fn stop(&mut self, job: &Job, context: &ItemContext) -> Result<()> {
        let (engine, folder) = (&context.engine, context.folder());
        let may_be_left = match &context.state.phase {
            Phase::Opening => context.state.lane.is_some(),
            Phase::Running(attempt) => {
                attempt.worker.as_ref().is_some_and(|worker| !engine.agents.is_in_process(worker))
                    && sessions_of(&folder).iter().all(|session| session.state() == State::Nothing)
            }
            _ => false,
        };
        engine.repo.iter().for_each(Repo::hurry);
        forbid_launches(&folder)?;
        self.stopped.insert(
            job.clone(),
            Stopped { since: Instant::now(), folder: folder.clone(), may_be_left },
        );
        // A session cannot be stopped while its brief is being written, and the loop must not wait.
        let sender = self.sender.clone();
        let stop = move || {
            if let Err(error) = stop_attempt(&folder) {
                let message = format!("a step could not be stopped: {error}");
                sender.tell(Event::Noted { item: None, message }.into());
            }
        };
        thread::Builder::new().spawn(stop).map(drop).map_err(Error::Thread)
    }

    pub fn dispatch(
        &mut self,
        engine: &Arc<Engine>,
        progress: &Progress,
        go_ahead: &GoAhead,
    ) -> Result<()> {
        for job in progress.run.outstanding() {
            let (Job::Open(item) | Job::Attempt(item, _) | Job::SetAside(item)) = &job else {
                continue;
            };
            let Some(state) = progress.run.item(item) else { continue };
            let (branch, sender) = (Arc::clone(&self.branch), self.sender.clone());
            let new_context =
                || ItemContext::new(engine, progress, state, &branch, Box::new(sender.clone()));
            if progress.run.stopping() > Some(Stop::Pause) && !self.stopped.contains_key(&job) {
                self.stop(&job, &new_context())?;
            }
            if !self.under_way.insert(job.clone()) {
                continue;
            }
            let (go_ahead, queue) = (Arc::clone(go_ahead), Arc::clone(&self.queue));
            let context = ItemContext { go_ahead, queue, ..new_context() };
            let run = move || {
                let answer = perform(&context, &job);
                // First, since a workflow may hold a lock and the run may end with this answer.
                drop(context);
                drop(sender.send(Wake::Done(job, answer)));
            };
            thread::Builder::new().spawn(run).map_err(Error::Thread)?;
        }
        Ok(())
    }
}
