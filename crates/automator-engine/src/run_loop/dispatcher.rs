//! Gives each job that the run has promised a thread, once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use automator_core::{Job, Stop};

use crate::item_context::{GoAhead, ItemContext, Outbox, SharedBranch};
use crate::jobs::{Answer, perform};
use crate::sessions::stop_attempt;
use crate::{Engine, Entry, Error, Progress, Result};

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
    under_way: BTreeSet<Job>,
    /// The attempts that have been told to stop.
    stopped: BTreeSet<Job>,
    /// The attempts that cannot be judged before a resume, each with the reason.
    unjudged: BTreeMap<Job, String>,
}

impl Dispatcher {
    pub fn new(sender: Sender<Wake>, branch: SharedBranch) -> Self {
        let (under_way, stopped, unjudged) = Default::default();
        Self { sender, branch, under_way, stopped, unjudged }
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
            let new_context = || {
                ItemContext::new(
                    engine,
                    progress,
                    state,
                    &self.branch,
                    Box::new(self.sender.clone()),
                )
            };
            if progress.run.stopping() > Some(Stop::Pause) && self.stopped.insert(job.clone()) {
                stop_attempt(&new_context().folder())?;
            }
            if !self.under_way.insert(job.clone()) {
                continue;
            }
            let context = ItemContext { go_ahead: Arc::clone(go_ahead), ..new_context() };
            let sender = self.sender.clone();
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
