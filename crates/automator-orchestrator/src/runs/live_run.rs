//! A run that this process owns: the engine's loop, with the journal, the state document, the
//! marker and the notices around it.

use std::sync::Arc;

use automator_core::{Ending, Event, Record, Status};
use automator_engine::{Control, Engine, Entry, Owner, Progress, RunLoop, WorkingCopy};
use automator_fs::Lock;
use automator_runs::Inbox;
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::engine::engine_for;
use crate::plan::secrets::secrets_of;
use crate::record::document::{add_learnings, lessons, summary};
use crate::record::files::RunFiles;
use crate::record::redact::redact_error;
use crate::record::run_policy::keep_spare_snapshot;
use crate::record::step_times::timing_of;
use crate::record::writer::RunWriter;
use crate::runs::added::mention_added;
use crate::runs::awake::keep_awake;
use crate::runs::notices::Notices;
use crate::runs::presence::Presence;
use crate::runs::requests::{Reply, Request};
use crate::runs::spares::Spares;
use crate::runs::tell::unread_note;
use crate::runs::tidy::tidy_up;

/// Dropping it leaves the run to be resumed.
pub(crate) struct LiveRun {
    writer: RunWriter,
    context: Context,
    until: Option<Timestamp>,
    /// Saved, and not yet given to the listener.
    news: Vec<Record>,
    run_loop: RunLoop,
    tree: Option<Lock>,
}

impl LiveRun {
    pub fn new(
        mut writer: RunWriter,
        context: Context,
        tree: Option<Lock>,
        until: Option<Timestamp>,
    ) -> Result<Self> {
        writer.secrets.merge(secrets_of(&context));
        let news = writer.save()?;
        keep_spare_snapshot(&writer.stored, &writer.run_state.setup)?;
        Ok(Self { writer, context, until, news, run_loop: RunLoop::default(), tree })
    }

    pub fn stored(&self) -> RunFiles {
        self.writer.stored.clone()
    }

    pub fn control(&self) -> Control {
        self.run_loop.control()
    }

    pub fn run(self, listener: &mut dyn FnMut(&Record)) -> Result<(Ending, String)> {
        let Self { writer, context, until, news, run_loop, tree } = self;
        let mut notices = Notices::new(&context, run_loop.control());
        let mut tell = |record: &Record| {
            notices.consider(record);
            listener(record);
        };
        let mut recorder = Recorder::new(writer, context, until, news, &mut tell);
        let ended =
            recorder.run(&run_loop).map_err(|error| redact_error(&recorder.writer.secrets, error));
        // The run is free before the last notice is out, so a receiver may answer it at once.
        drop((recorder, tree));
        if let Err(error) = &ended {
            let reason = format!("it cannot go on: {error}");
            let end = Event::RunEnded { ending: Ending::Paused, reason };
            notices.consider(&Record::new(Timestamp::now(), end));
        }
        notices.finish();
        run_loop.late_remarks().iter().for_each(listener);
        ended.map_err(Error::after_start)
    }
}

/// Keeps the run's records for the engine.
struct Recorder<'a> {
    writer: RunWriter,
    context: Context,
    engine: Arc<Engine>,
    until: Option<Timestamp>,
    spares: Spares,
    presence: Presence,
    inbox: Option<Inbox>,
    news: Vec<Record>,
    listener: &'a mut dyn FnMut(&Record),
}

impl<'a> Recorder<'a> {
    fn new(
        writer: RunWriter,
        context: Context,
        until: Option<Timestamp>,
        news: Vec<Record>,
        listener: &'a mut dyn FnMut(&Record),
    ) -> Self {
        Self {
            engine: timed_engine(&context, &writer, until),
            spares: Spares::take(&context, &writer.run_state.setup),
            presence: Presence::new(&context),
            inbox: None,
            writer,
            context,
            until,
            news,
            listener,
        }
    }

    fn run(&mut self, run_loop: &RunLoop) -> Result<(Ending, String)> {
        let mail = run_loop.control();
        self.inbox = Some(Inbox::listen(&self.writer.ownership, move || mail.wake_for_mail())?);
        let _server = self.context.project.host().tmux().and_then(|server| server.hold().ok());
        let _awake = keep_awake(&self.context.project, run_loop.control());
        self.writer.is_live = true;
        self.writer.stored.set_closed(false)?;
        let ended = run_loop.run(self);
        self.inbox = None;
        let (ending, reason) = ended?;

        let Context { repo, loaded, .. } = &self.context;
        loaded.at_stop.iter().try_for_each(|at_stop| at_stop())?;
        let record = self
            .context
            .record_to_commit(&self.writer.run_state.progress)
            .filter(|_| ending == Ending::Complete)
            .map(|records| (records, &self.writer.secrets));
        if let Some(message) = tidy_up(&self.writer.stored, repo.as_ref(), ending, record)? {
            let message = self.writer.secrets.redact(&message).into_owned();
            (self.listener)(&Record::new(Timestamp::now(), Event::Noted { item: None, message }));
        }
        Ok((ending, reason))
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
                self.writer.secrets.merge(secrets_of(&context));
                self.engine = timed_engine(&context, &self.writer, self.until);
                self.spares = Spares::take(&context, &self.writer.run_state.setup);
                self.context = context;
            }
            applied.lines
        });
        self.news.extend(self.writer.save()?);
        Ok(Reply::from(reply))
    }
}

/// The engine, with the step times by which it judges what can end by `until`.
fn timed_engine(context: &Context, writer: &RunWriter, until: Option<Timestamp>) -> Arc<Engine> {
    let mut engine = engine_for(context, until);
    engine.rules.timing = timing_of(&context.spec, writer.run_state.setup.earlier_times.clone());
    Arc::new(engine)
}

impl Owner for Recorder<'_> {
    type Error = Error;

    fn engine(&self) -> Arc<Engine> {
        Arc::clone(&self.engine)
    }

    fn progress(&self) -> &Progress {
        &self.writer.run_state.progress
    }

    fn note(&mut self, entry: Entry) {
        if let Entry::Record(Record { event, .. }) = &entry {
            if let Some(remark) = unread_note(&self.writer, event) {
                self.writer.record(remark);
            }
            if let Event::RunEnded { ending, .. } = event {
                mention_added(&mut self.writer, &self.context, *ending);
            }
        }
        self.writer.note(entry);
    }

    fn sync(&mut self) -> Result<()> {
        self.writer.sync()
    }

    fn show(&mut self) -> Result<()> {
        self.writer.sync()?;
        self.spares.replace_missing(&self.context)?;
        if !matches!(self.progress().run.status(), Status::Ended(..)) {
            self.presence.show(&self.writer.run_state)?;
        }
        loop {
            self.news.drain(..).for_each(|record| (self.listener)(&record));
            // A save may itself have something to tell.
            self.news = self.writer.save()?;
            if self.news.is_empty() {
                return Ok(());
            }
        }
    }

    fn read_mail(&mut self) -> Result<()> {
        let inbox = self.inbox.take();
        let served = inbox.iter().try_for_each(|inbox| inbox.serve(|request| self.serve(request)));
        self.inbox = inbox;
        served
    }

    fn wrap_up(&mut self) -> Result<String> {
        let (context, run_state) = (&self.context, &self.writer.run_state);
        let lessons = lessons(&run_state.progress.run, &self.writer.stored.history()?);
        if context.has_record_in_project() {
            let file = context.project.root().join(&context.records.folder).join("learnings.md");
            let (began, name) = (run_state.setup.created_at, context.folder.name());
            add_learnings(&context.project, &file, began, name, &lessons)?;
        }
        self.writer.amend(move |document| {
            lessons.iter().for_each(|lesson| document.add_learning(lesson));
            Ok(())
        });
        if let Some(repo) = &self.context.repo {
            let copies = WorkingCopy::sweep(repo, &self.context.folder, self.progress(), true);
            // A copy that cannot be removed is left to `clean`.
            for (path, _) in copies.into_iter().flatten().filter(|(_, stays)| *stays) {
                self.writer.remark(format!(
                    "{path} stays, since it has edits of yours that are in no commit"
                ));
            }
        }
        Ok(summary(&self.progress().run))
    }
}
