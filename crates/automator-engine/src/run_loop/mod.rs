//! The one loop that owns a run: decide, write the journal, show, and then act.

mod direct;
mod dispatcher;
mod resume;
mod salvage;
mod stop;
mod trace;
mod upgrade;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use automator_core::{Ending, Event, Phase, Status, Stop};
use automator_git::Repo;
use jiff::Timestamp;

use self::direct::Direct;
use self::dispatcher::{Dispatcher, Wake};
pub use self::salvage::salvage;
pub use self::upgrade::upgrade;
use crate::item_context::{GoAhead, SharedBranch};
use crate::jobs::{Answer, explained};
use crate::{Engine, Entry, Error, Progress};

/// The loop looks at the wall clock this often, since timers stand still while a laptop sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(20);

/// While jobs are being stopped, the loop looks at them this often.
const STOPPING_SLEEP: Duration = Duration::from_secs(1);

/// The program around the engine. It keeps the journal, and shows the run to people.
pub trait Owner {
    /// Its own kind of error.
    type Error: From<Error>;

    /// What to run. It may be another after [`Owner::read_mail`].
    fn engine(&self) -> Arc<Engine>;

    /// The sum of all entries, saved or not.
    fn progress(&self) -> &Progress;

    /// Applies an entry, and keeps it for the next [`Owner::sync`].
    fn note(&mut self, entry: Entry);

    /// Makes the noted entries outlast a power cut.
    fn sync(&mut self) -> Result<(), Self::Error>;

    /// Syncs, and tells people what has happened. No process is launched until this has succeeded.
    fn show(&mut self) -> Result<(), Self::Error>;

    /// Serves the requests for which [`Control::wake_for_mail`] was called.
    fn read_mail(&mut self) -> Result<(), Self::Error>;

    /// Writes what a complete run leaves behind, and sums the run up in a line.
    fn wrap_up(&mut self) -> Result<String, Self::Error>;
}

/// Reaches a run from another thread.
#[derive(Clone)]
pub struct Control {
    sender: Sender<Wake>,
    checkout: Arc<OnceLock<Repo>>,
}

impl Control {
    /// Asks the run to stop. It returns from its `run` once it has.
    pub fn stop(&self, stop: Stop, reason: &str) {
        // The loop's own thread may be the one that waits for a hook.
        self.checkout.get().into_iter().filter(|_| stop > Stop::Pause).for_each(Repo::hurry);
        self.send(Wake::Told(Event::StopRequested { stop, reason: reason.to_owned() }.into()));
    }

    /// Adds a line to the run's events.
    pub fn remark(&self, message: String) {
        self.send(Wake::Told(Event::Noted { item: None, message }.into()));
    }

    /// Has the run call [`Owner::read_mail`].
    pub fn wake_for_mail(&self) {
        self.send(Wake::Mail);
    }

    fn send(&self, wake: Wake) {
        // A run that is over has nothing left to be told.
        let _ = self.sender.send(wake);
    }
}

/// Runs a plan until it is done or stops.
pub struct RunLoop {
    sender: Sender<Wake>,
    receiver: Receiver<Wake>,
    checkout: Arc<OnceLock<Repo>>,
}

impl Default for RunLoop {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver, checkout: Arc::default() }
    }
}

impl RunLoop {
    /// A handle on this loop. What it sends before the run begins is heard before any launch.
    pub fn control(&self) -> Control {
        Control { sender: self.sender.clone(), checkout: Arc::clone(&self.checkout) }
    }

    /// Takes the run up where its journal ends, and says how it ended and why.
    ///
    /// After an error, such as a full disk, nothing more is launched. Agents that run go on, and a
    /// resume collects their work.
    pub fn run<O: Owner>(&self, owner: &mut O) -> Result<(Ending, String), O::Error> {
        if let Some(checkout) = &owner.engine().repo {
            self.checkout.get_or_init(|| checkout.clone());
        }
        begin(owner)?;
        let branch: SharedBranch = Arc::new(Mutex::new(owner.progress().users_branch.clone()));
        let mut jobs = Dispatcher::new(self.sender.clone(), Arc::clone(&branch));
        let trouble = resume::take_up(&mut Direct::new(owner, &branch)).err();
        let is_first = *owner.progress().run.status() == Status::Ready;
        owner.note(if is_first { Event::RunStarted } else { Event::RunResumed }.into());
        trouble.into_iter().for_each(|error| pause_for(owner, &error));
        self.receive(owner, &mut jobs, Duration::ZERO)?;
        loop {
            decide(owner, &branch, &jobs);
            let run = &owner.progress().run;
            if run.stopping() == Some(Stop::PauseNow) && jobs.only_slow_to_start(&run.outstanding())
            {
                // Those jobs may hold the branch, so nothing is settled.
                let reason = "it was stopped while a step was getting ready".to_owned();
                owner.note(
                    Event::RunEnded { ending: Ending::Paused, reason: reason.clone() }.into(),
                );
                return owner.show().map(|()| (Ending::Paused, reason));
            }
            match owner.progress().run.status().clone() {
                Status::Ended(ending, reason) => {
                    stop::settle(&mut Direct::new(owner, &branch), ending);
                    owner.show()?;
                    return Ok((ending, reason));
                }
                Status::WrappingUp => {
                    owner.show()?;
                    let end = match stop::finish_work(&mut Direct::new(owner, &branch))? {
                        Some(reason) => Event::RunEnded { ending: Ending::Paused, reason },
                        None => {
                            Event::RunEnded { ending: Ending::Complete, reason: owner.wrap_up()? }
                        }
                    };
                    owner.note(end.into());
                }
                _ => {
                    act(owner, &mut jobs)?;
                    let now = Timestamp::now();
                    let wake = owner.progress().run.wake_at(now);
                    let sleep =
                        wake.map_or(LONGEST_SLEEP, |wake| wake.duration_since(now).unsigned_abs());
                    let is_stopping = owner.progress().run.stopping() == Some(Stop::PauseNow);
                    let longest = if is_stopping { STOPPING_SLEEP } else { LONGEST_SLEEP };
                    self.receive(owner, &mut jobs, sleep.min(longest))?;
                }
            }
        }
    }

    /// The remarks that came too late for the journal.
    pub fn late_remarks(&self) -> Vec<automator_core::Record> {
        let mut remarks = Vec::new();
        for wake in self.receiver.try_iter() {
            if let Wake::Told(Entry::Record(record)) = wake
                && matches!(record.event, Event::Noted { .. })
            {
                remarks.push(record);
            }
        }
        remarks
    }

    /// Waits up to `patience` for news, and takes in all that there is.
    fn receive<O: Owner>(
        &self,
        owner: &mut O,
        jobs: &mut Dispatcher,
        mut patience: Duration,
    ) -> Result<(), O::Error> {
        while let Ok(wake) = self.receiver.recv_timeout(patience) {
            // Bookkeeping changes no decision, so it can wait to share a sync with what does.
            if !matches!(&wake, Wake::Told(entry) | Wake::Save(entry, _) if !is_news(entry)) {
                patience = Duration::ZERO;
            }
            match wake {
                Wake::Told(entry) => note_from_job(owner, entry),
                Wake::Save(entry, saved) => {
                    owner.note(entry);
                    owner.sync()?;
                    let _ = saved.send(());
                }
                Wake::Done(job, Answer::Event(event)) => {
                    jobs.finished(&job);
                    owner.note(event.into());
                }
                Wake::Done(job, Answer::Unjudged(reason)) => {
                    jobs.park(job, &reason);
                    owner.note(Event::StopRequested { stop: Stop::Pause, reason }.into());
                }
                Wake::Mail => owner.read_mail()?,
            }
        }
        Ok(())
    }
}

/// Settles what the journal must say before any decision.
fn begin(owner: &mut impl Owner) -> crate::Result<()> {
    let (engine, progress) = (owner.engine(), owner.progress());
    let Some(checkout) = &engine.repo else { return Ok(()) };
    let mut entries = upgrade(checkout, &engine.folder, progress, &engine.files.shared)?;
    if *progress.run.status() == Status::Ready {
        entries.push(Entry::Format2);
        // A worktree needs a commit to start from.
        entries.extend(checkout.head()?.is_none().then_some(Entry::StaysInPlace));
    }
    entries.into_iter().for_each(|entry| owner.note(entry));
    Ok(())
}

fn is_news(entry: &Entry) -> bool {
    matches!(entry, Entry::Record(record) if !matches!(record.event, Event::BaselineMoved { .. }))
}

/// A job that finds an item's commit removed does not know whether that item is open again already.
fn note_from_job(owner: &mut impl Owner, entry: Entry) {
    if let Entry::Record(record) = &entry
        && let Event::ItemReopened { item } = &record.event
        && owner.progress().run.item(item).is_none_or(|state| state.phase != Phase::Done)
    {
        return;
    }
    owner.note(entry);
}

fn pause_for(owner: &mut impl Owner, error: &Error) {
    let reason = explained(&owner.engine(), error);
    owner.note(Event::StopRequested { stop: Stop::Pause, reason }.into());
}

fn decide(owner: &mut impl Owner, branch: &SharedBranch, jobs: &Dispatcher) {
    let mut rules = owner.engine().rules.clone();
    let progress = owner.progress();
    // Changes that an item adopts lie in the user's checkout, so it must work there.
    rules.in_place |= progress.adopting.is_some() || (progress.stays_in_place && rules.lanes <= 1);
    while let Some(event) = owner.progress().run.decide(Timestamp::now(), &rules) {
        if owner.progress().clean_stop.is_none() {
            trace::decision(&owner.progress().run, &event);
            let has_started = matches!(event, Event::ItemStarted { .. });
            owner.note(event.into());
            if has_started {
                trace::waiting_items(&owner.progress().run);
            }
        } else if let Err(error) = resume::end_wait(&mut Direct::new(owner, branch)) {
            owner.note(Entry::Reconciled);
            pause_for(owner, &error);
        }
    }
    let run = &owner.progress().run;
    if *run.status() != Status::Running {
        return;
    }
    if let Some(reason) = jobs.only_unjudged(&run.outstanding()) {
        let ending =
            if run.stopping() == Some(Stop::Abort) { Ending::Aborted } else { Ending::Paused };
        owner.note(Event::RunEnded { ending, reason }.into());
    } else if run.outstanding().is_empty() && owner.progress().clean_stop.is_none() {
        // Every agent is held. Hours may pass, in which whatever changes is the user's doing.
        stop::note_clean_stop(&mut Direct::new(owner, branch));
    }
}

/// Jobs get ready while the run is shown, but no agent or check runs until it is.
fn act<O: Owner>(owner: &mut O, jobs: &mut Dispatcher) -> Result<(), O::Error> {
    owner.sync()?;
    let go_ahead = GoAhead::default();
    let dispatched = jobs.dispatch(&owner.engine(), owner.progress(), &go_ahead);
    let shown = dispatched.map_err(O::Error::from).and_then(|()| owner.show());
    go_ahead.get_or_init(|| shown.is_ok());
    shown
}
