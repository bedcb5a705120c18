//! The one loop that owns a run: decide, write the journal, update the documents, then act.

mod closing;
mod dispatcher;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use automator_core::{Ending, Event, Record, Rules, Status, Stop};
use automator_fs::Lock;
use automator_runs::Inbox;
use jiff::Timestamp;

use self::dispatcher::Dispatcher;
use crate::error::{Error, Failure, Result};
use crate::old_engine::GoAhead;
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::run_policy::keep_spare_snapshot;
use crate::record::writer::RunWriter;
use crate::runs::awake::keep_awake;
use crate::runs::control::{Control, Wake};
use crate::runs::notices::Notices;
use crate::runs::presence::Presence;
use crate::runs::requests::{Reply, Request};
use crate::runs::spares::Spares;

/// The loop looks at the wall clock this often, since timers stand still while a laptop sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(20);

/// A run that this process owns. Dropping it leaves the run to be resumed.
pub(crate) struct RunLoop {
    writer: RunWriter,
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

impl RunLoop {
    pub(crate) fn new(
        mut writer: RunWriter,
        context: Context,
        tree: Option<Lock>,
        until: Option<Timestamp>,
    ) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let (news, rules) = (writer.save()?, context.rules());
        keep_spare_snapshot(&writer.stored, &writer.run_state.setup)?;
        let (jobs, spares) =
            (Dispatcher::new(sender.clone()), Spares::take(&context, &writer.run_state.setup));
        Ok(Self {
            writer,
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
    pub fn stored(&self) -> RunFiles {
        self.writer.stored.clone()
    }

    /// A handle that stops this run.
    pub fn control(&self) -> Control {
        Control(self.sender.clone())
    }

    pub fn run(
        mut self,
        listener: &mut dyn FnMut(&Record),
    ) -> std::result::Result<(Ending, String), Failure> {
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
        ended.map_err(Failure::from)
    }

    fn run_with(&mut self, listener: &mut dyn FnMut(&Record)) -> Result<(Ending, String)> {
        let mail = self.sender.clone();
        let inbox = Inbox::listen(&self.writer.ownership, move || drop(mail.send(Wake::Mail)))?;
        let _server = self.context.project.host().tmux().and_then(|server| server.hold().ok());
        let _awake = keep_awake(&self.context.project, self.control());
        let mut presence = Presence::new(&self.context);
        self.writer.is_live = true;
        self.writer.stored.set_closed(false)?;
        self.writer.record(if *self.writer.run_state.run.status() == Status::Ready {
            Event::RunStarted
        } else {
            Event::RunResumed
        });
        self.first_stop.take().into_iter().for_each(|stop| self.writer.record(stop));
        loop {
            self.spares.replace_missing(&self.context)?;
            self.decide();
            if let Status::Ended(ending, reason) = self.writer.run_state.run.status().clone() {
                self.close(ending, listener)?;
                return Ok((ending, reason));
            }
            if *self.writer.run_state.run.status() == Status::WrappingUp {
                presence.show(&self.writer.run_state)?;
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
            if self.writer.run_state.adopting.is_some() { 1 } else { self.context.lanes() };
        while let Some(event) = self.writer.run_state.run.decide(Timestamp::now(), &self.rules) {
            if self.writer.run_state.clean_stop.is_some() {
                self.end_wait();
            } else {
                self.writer.record(event);
            }
        }
        self.note_wait();
    }

    fn save(&mut self, listener: &mut dyn FnMut(&Record)) -> Result<()> {
        loop {
            self.news.drain(..).for_each(|record| listener(&record));
            // A save may itself have something to tell.
            self.news = self.writer.save()?;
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
        let saved = self.writer.save_around(|run_state| {
            self.jobs.dispatch(run_state, &self.context, &self.rules, &go_ahead)?;
            presence.show(run_state)
        });
        go_ahead.get_or_init(|| saved.is_ok());
        self.news.extend(saved?);
        self.save(listener)
    }

    fn sleep(&mut self, inbox: &Inbox) -> Result<()> {
        let now = Timestamp::now();
        let next = self
            .writer
            .run_state
            .run
            .wake_at(now)
            .map(|wake| wake.duration_since(now).unsigned_abs());
        let first = self
            .receiver
            .recv_timeout(next.map_or(LONGEST_SLEEP, |next| next.min(LONGEST_SLEEP)))
            .ok();
        for wake in first.into_iter().chain(self.receiver.try_iter()).collect::<Vec<_>>() {
            match wake {
                Wake::Done(job, events) => {
                    self.jobs.finished(&job);
                    events.into_iter().for_each(|event| self.writer.record(event));
                }
                Wake::Told(event) => self.writer.record(event),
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
            .and_then(|request| request.apply(&mut self.writer, Some(&self.context)));
        let reply = answer.map(|applied| {
            if let Some(context) = applied.context {
                self.rules = context.rules();
                self.spares = Spares::take(&context, &self.writer.run_state.setup);
                self.context = Arc::new(context);
            }
            applied.lines
        });
        self.news.extend(self.writer.save()?);
        Ok(Reply::from(reply))
    }
}
