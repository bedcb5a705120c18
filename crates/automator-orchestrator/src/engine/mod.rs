//! The one loop that owns a run: decide, write the journal, update the documents, then act.

mod awake;
mod closing;
mod dispatcher;
mod notices;
mod presence;
mod spares;
mod test_notice;
mod webhook;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use automator_core::{Ending, Event, Job, Record, Rules, Status, Stop};
use automator_fs::Lock;
use automator_runs::Inbox;
use jiff::Timestamp;

use self::dispatcher::Dispatcher;
use self::notices::Notices;
use self::presence::Presence;
use self::spares::Spares;
use crate::context::Context;
use crate::jobs::GoAhead;
use crate::keeper::Keeper;
use crate::requests::{Reply, Request};
use crate::{Error, Result, StoredRun};

/// The loop looks at the wall clock this often, since timers stand still while a laptop sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(20);

/// What wakes the loop.
enum Wake {
    Done(Job, Vec<Event>),
    Told(Event),
    Mail,
}

/// A run that this process owns. Dropping it leaves the run to be resumed.
pub struct Runner {
    keeper: Keeper,
    context: Arc<Context>,
    rules: Rules,
    spares: Spares,
    until: Option<Timestamp>,
    /// Asked for before the run was taken up, so that it launches nothing.
    first_stop: Option<Event>,
    jobs: Dispatcher,
    /// Saved, and not yet given to the listener.
    news: Vec<Record>,
    sender: Sender<Wake>,
    receiver: Receiver<Wake>,
    _tree: Option<Lock>,
}

/// Stops a run from another thread, such as one that handles signals.
#[derive(Clone)]
pub struct Control(Sender<Wake>);

impl Control {
    /// Asks the run to stop. [`Runner::run`] returns once it has.
    pub fn stop(&self, stop: Stop, reason: &str) {
        self.tell(Event::StopRequested { stop, reason: reason.to_owned() });
    }

    fn remark(&self, message: String) {
        self.tell(Event::Noted { item: None, message });
    }

    fn tell(&self, event: Event) {
        // A run that is over has nothing left to be told.
        let _ = self.0.send(Wake::Told(event));
    }
}

impl Runner {
    pub(crate) fn new(
        mut keeper: Keeper,
        context: Context,
        tree: Option<Lock>,
        until: Option<Timestamp>,
    ) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let (news, rules) = (keeper.save()?, context.rules());
        context.keep_spare_snapshot(&keeper.ledger.setup)?;
        let (jobs, spares) =
            (Dispatcher::new(sender.clone()), Spares::take(&context, &keeper.ledger.setup));
        Ok(Self {
            keeper,
            context: Arc::new(context),
            rules,
            spares,
            until,
            first_stop: None,
            jobs,
            news,
            sender,
            receiver,
            _tree: tree,
        })
    }

    pub(crate) fn stopping(self, stop: Stop, reason: String) -> Self {
        Self { first_stop: Some(Event::StopRequested { stop, reason }), ..self }
    }

    /// The run on disk.
    pub fn stored(&self) -> StoredRun {
        self.keeper.stored.clone()
    }

    /// A handle that stops this run.
    pub fn control(&self) -> Control {
        Control(self.sender.clone())
    }

    /// Runs until the work is done or the run stops, and says how it ended and why. `listener`
    /// hears each event once it is safe on disk; it should return quickly.
    ///
    /// After an error, such as a full disk, nothing more is launched. Agents that run go on, and
    /// a resume collects their work.
    pub fn run(mut self, listener: &mut dyn FnMut(&Record)) -> Result<(Ending, String)> {
        let mut notices = Notices::new(&self.context, self.control());
        let ended = self.run_with(&mut |record| {
            notices.consider(record);
            listener(record);
        });
        if let Err(error) = &ended {
            let reason = format!("it cannot go on: {error}");
            notices.consider(&Record::new(
                Timestamp::now(),
                Event::RunEnded { ending: Ending::Paused, reason },
            ));
        }
        // The run is free before the last notice is out, so a receiver may answer it at once.
        let Self { receiver, .. } = { self };
        notices.finish();
        for wake in receiver.try_iter() {
            if let Wake::Told(event @ Event::Noted { .. }) = wake {
                listener(&Record::new(Timestamp::now(), event));
            }
        }
        ended
    }

    fn run_with(&mut self, listener: &mut dyn FnMut(&Record)) -> Result<(Ending, String)> {
        let mail = self.sender.clone();
        let inbox = Inbox::listen(&self.keeper.ownership, move || drop(mail.send(Wake::Mail)))?;
        let _server = self.context.project.host().tmux().and_then(|server| server.hold().ok());
        let _awake = awake::hold(&self.context.project, self.control());
        let mut presence = Presence::new(&self.context);
        self.keeper.is_live = true;
        self.keeper.stored.set_closed(false)?;
        self.keeper.record(if *self.keeper.ledger.run.status() == Status::Ready {
            Event::RunStarted
        } else {
            Event::RunResumed
        });
        self.first_stop.take().into_iter().for_each(|stop| self.keeper.record(stop));
        loop {
            self.spares.replace_missing(&self.context)?;
            self.decide();
            if let Status::Ended(ending, reason) = self.keeper.ledger.run.status().clone() {
                self.close(ending, listener)?;
                return Ok((ending, reason));
            }
            if *self.keeper.ledger.run.status() == Status::WrappingUp {
                presence.show(&self.keeper.ledger)?;
                self.save(listener)?;
                self.wrap_up()?;
            } else {
                self.save_and_act(&mut presence, listener)?;
                self.sleep(&inbox)?;
            }
        }
    }

    fn decide(&mut self) {
        self.rules.until = self.until;
        // Changes that an item adopts lie in the user's tree, so it must run there.
        self.rules.lanes =
            if self.keeper.ledger.adopting.is_some() { 1 } else { self.context.lanes() };
        while let Some(event) = self.keeper.ledger.run.decide(Timestamp::now(), &self.rules) {
            if self.keeper.ledger.clean_stop.is_some() {
                self.end_wait();
            } else {
                self.keeper.record(event);
            }
        }
        self.note_wait();
    }

    fn save(&mut self, listener: &mut dyn FnMut(&Record)) -> Result<()> {
        loop {
            self.news.drain(..).for_each(|record| listener(&record));
            // A save may itself have something to tell.
            self.news = self.keeper.save()?;
            if self.news.is_empty() {
                return Ok(());
            }
        }
    }

    /// Jobs get ready while the marker and the document are written, but no agent or check runs
    /// until they are.
    fn save_and_act(
        &mut self,
        presence: &mut Presence,
        listener: &mut dyn FnMut(&Record),
    ) -> Result<()> {
        let go_ahead = GoAhead::default();
        let saved = self.keeper.save_around(|ledger| {
            self.jobs.dispatch(ledger, &self.context, &self.rules, &go_ahead)?;
            presence.show(ledger)
        });
        go_ahead.get_or_init(|| saved.is_ok());
        self.news.extend(saved?);
        self.save(listener)
    }

    fn sleep(&mut self, inbox: &Inbox) -> Result<()> {
        let now = Timestamp::now();
        let next =
            self.keeper.ledger.run.wake_at(now).map(|wake| wake.duration_since(now).unsigned_abs());
        let first = self
            .receiver
            .recv_timeout(next.map_or(LONGEST_SLEEP, |next| next.min(LONGEST_SLEEP)))
            .ok();
        for wake in first.into_iter().chain(self.receiver.try_iter()).collect::<Vec<_>>() {
            match wake {
                Wake::Done(job, events) => {
                    self.jobs.finished(&job);
                    events.into_iter().for_each(|event| self.keeper.record(event));
                }
                Wake::Told(event) => self.keeper.record(event),
                Wake::Mail => inbox.serve(|request| self.serve(request))?,
            }
        }
        Ok(())
    }

    /// A request is answered only once what it did is on disk.
    fn serve(&mut self, request: Option<Request>) -> Result<Reply> {
        let unknown = || {
            Error::refused(
                "the run's owner is an older release, and does not know this request",
                "pause the run, then try again",
            )
        };
        let answer = request
            .ok_or_else(unknown)
            .and_then(|request| request.apply(&mut self.keeper, Some(&self.context)));
        let reply = answer.map(|applied| {
            if let Some(context) = applied.context {
                self.rules = context.rules();
                self.spares = Spares::take(&context, &self.keeper.ledger.setup);
                self.context = Arc::new(context);
            }
            applied.lines
        });
        self.news.extend(self.keeper.save()?);
        Ok(Reply::from(reply))
    }
}
