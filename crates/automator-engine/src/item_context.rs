//! What a job knows of its item, and its way to the journal.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Arc, Mutex, OnceLock};

use automator_core::{Cap, Event, Fault, ItemId, ItemState, Phase};
use automator_fs::Lock;
use automator_git::CommitId;
use automator_supervisor::{Ending, Launch, Session};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::company::Company;
use crate::item_record::ItemRecord;
use crate::progress::{Entry, Offer, Progress, Seen, TurnRecord, UsersBranch};
use crate::queue::Queue;
use crate::sessions::{CHECKS, session_name, was_stopped};
use crate::words::{bounded, turn_name};
use crate::{Engine, Error, Result};

/// A failure's last lines say the most, and this many characters fit a prompt and a notice.
const OUTPUT_SHOWN: usize = 8000;

/// The way to the run's one writer.
pub(crate) trait Outbox {
    /// The entry is written with the next save.
    fn tell(&self, entry: Entry);

    /// Returns once the entry, and all that was told before it, is safe on disk.
    fn save(&self, entry: Entry) -> Result<()>;
}

/// The user's branch as all of a run's threads know it. Whoever holds the lock may move branches.
pub(crate) type SharedBranch = Arc<Mutex<Option<UsersBranch>>>;

/// Set once the run's records show a job: `true`, or `false` if they could not be written.
pub(crate) type GoAhead = Arc<OnceLock<bool>>;

/// One item, as the journal had it when a job began.
pub(crate) struct ItemContext {
    pub engine: Arc<Engine>,
    pub state: ItemState,
    /// The item's base, which unlike the one in `state` follows what the job journals.
    pub baseline: RefCell<Value>,
    pub turn: RefCell<TurnRecord>,
    pub record: ItemRecord,
    /// The most that an attempt may spend.
    pub allowance: Cap,
    /// The changes in the user's checkout are this item's.
    pub adopts: bool,
    /// It was done, and the user has removed its commit.
    pub lost_its_commit: bool,
    /// The ref of work from an earlier run.
    pub inherited: Option<String>,
    /// The commit that each lane's packages fit.
    pub installed: RefCell<BTreeMap<String, CommitId>>,
    /// The checks that some item has landed with.
    pub passed_checks: BTreeSet<String>,
    /// The newest offer of each item that it stands on.
    pub offers: BTreeMap<ItemId, Offer>,
    /// Those of the items that were missing when it opened that have landed by now, with their commits.
    pub landed_meanwhile: Vec<(ItemId, Option<CommitId>)>,
    pub branch: SharedBranch,
    pub queue: Arc<Queue>,
    pub outbox: Box<dyn Outbox + Send>,
    pub go_ahead: GoAhead,
}

/// How a shell command ended. Each failure holds its evidence.
pub(crate) enum Ran {
    Passed,
    Failed(String),
    CannotStart(String),
    Interrupted(String),
}

impl ItemContext {
    pub fn new(
        engine: &Arc<Engine>,
        progress: &Progress,
        state: &ItemState,
        branch: &SharedBranch,
        outbox: Box<dyn Outbox + Send>,
    ) -> Self {
        let item = &state.item.id;
        let offer_of = |id: &ItemId| Some((id.clone(), progress.turns.get(id)?.offer.clone()?));
        let is_done =
            |id: &&ItemId| progress.run.item(id).is_some_and(|it| it.phase == Phase::Done);
        let with_commit =
            |id: &ItemId| (id.clone(), progress.record_of(id).landings.pop().map(|it| it.commit));
        Self {
            engine: Arc::clone(engine),
            state: state.clone(),
            baseline: RefCell::new(state.baseline.clone()),
            record: progress.record_of(item),
            turn: RefCell::new(progress.turns.get(item).cloned().unwrap_or_default()),
            allowance: progress.run.allowance(state, &engine.rules),
            adopts: progress.adopting.as_ref() == Some(item),
            lost_its_commit: progress.lost.contains(item),
            inherited: progress.inherited.get(item).cloned(),
            installed: RefCell::new(progress.installed.clone()),
            passed_checks: progress.passed_checks.clone(),
            offers: state.stands_on.iter().filter_map(offer_of).collect(),
            landed_meanwhile: state.missing.iter().filter(is_done).map(with_commit).collect(),
            branch: Arc::clone(branch),
            queue: Arc::default(),
            outbox,
            go_ahead: GoAhead::default(),
        }
    }

    pub fn remark(&self, message: String) {
        self.outbox.tell(Event::Noted { item: Some(self.state.item.id.clone()), message }.into());
    }

    /// Says why a job does what it does, for whoever has turned tracing on.
    pub fn trace(&self, why: impl Display) {
        tracing::info!("{}: {why}", self.state.item.id);
    }

    /// Changes what the turn remembers, here and in the journal.
    pub fn remember(&self, change: impl FnOnce(&mut Seen)) {
        let seen = &mut self.turn.borrow_mut().seen;
        let before = seen.clone();
        change(seen);
        if *seen != before {
            self.outbox.tell(Entry::Seen {
                item: self.state.item.id.clone(),
                seen: Box::new(seen.clone()),
            });
        }
    }

    pub fn step_name(&self) -> &str {
        self.state.current().map_or("", |current| current.step.name.as_str())
    }

    /// From 1.
    pub fn turn_number(&self) -> u32 {
        self.state.turns + u32::from(self.state.phase == Phase::Opening)
    }

    pub fn turn_name(&self) -> String {
        turn_name(&self.state.item.id, self.turn_number())
    }

    /// The private folder of the running attempt, or else of the turn's opening.
    pub fn folder(&self) -> Utf8PathBuf {
        let (run, item) = (&self.engine.folder, self.state.item.id.as_str());
        match &self.state.phase {
            Phase::Running(attempt) => run.attempt(attempt.id, item, self.step_name()),
            _ => run.path().join("attempts").join(format!("opening-{}", self.turn_name())),
        }
    }

    pub fn was_stopped(&self) -> bool {
        was_stopped(&self.folder())
    }

    /// Nothing is launched by a run whose records cannot be written.
    pub fn wait_for_go_ahead(&self) -> Result<()> {
        if *self.go_ahead.wait() { Ok(()) } else { Err(Error::RecordsUnwritable) }
    }

    /// Starts the session unless it has begun, and waits for its end.
    pub fn run_session(
        &self,
        session: &Session,
        suffix: &str,
        prepare: impl Fn() -> Result<Launch>,
    ) -> Result<automator_supervisor::Outcome> {
        let Engine { sessions, folder, .. } = &*self.engine;
        let attempt = self.state.running().map(|(attempt, _)| attempt.id).unwrap_or_default();
        let item = self.state.item.id.as_str();
        let name = session_name(&sessions.slug, folder, attempt, item, self.step_name()) + suffix;
        let prepare = || {
            let launch = prepare()?;
            self.wait_for_go_ahead()?;
            if self.was_stopped() { Err(Error::Stopped) } else { Ok(launch) }
        };
        match sessions.start(session, &name, prepare) {
            Ok(None) => {}
            Ok(Some(error)) => self.remark(format!("this step runs without tmux: {error}")),
            Err(_) if self.was_stopped() => session.stop()?,
            Err(error) => return Err(error),
        }
        Ok(session.wait()?)
    }

    /// Waits for a turn to run a check or a hook, which lasts until the lock is dropped.
    pub fn wait_for(&self, company: Company) -> Result<Lock> {
        let _asking = matches!(company, Company::Alone).then(|| self.queue.ask_for_quiet());
        company.wait(&self.engine)
    }

    /// Runs a shell command in `place`. Within one attempt, a command with the same `key` runs
    /// once: after a kill, its result is collected.
    pub fn run_command(
        &self,
        key: &str,
        command: &str,
        place: &Utf8Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Ran> {
        self.run_command_with(Company::Any, key, command, place, env)
    }

    pub fn run_command_with(
        &self,
        company: Company,
        key: &str,
        command: &str,
        place: &Utf8Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Ran> {
        let _turn = self.wait_for(company)?;
        let folder = self.folder().join(CHECKS);
        let earlier = automator_fs::list(&folder)?;
        let known = earlier.iter().find(|path| path.as_str().ends_with(&format!("-{key}")));
        let own =
            known.cloned().unwrap_or_else(|| folder.join(format!("{:02}-{key}", earlier.len())));
        // What a killed owner left running would work in the same tree.
        if known.is_none() {
            self.end_commands()?;
        }
        let mut launch = Launch::shell(command, env, place, self.engine.checks.timeout);
        launch.env.insert("PWD".to_owned(), place.to_string());
        launch.title = format!("{}: {command}", self.state.item.id);
        let suffix = format!("-{}", own.file_name().unwrap_or_default());
        let end = self.run_session(&Session::at(own), &suffix, || Ok(launch.clone()))?;
        if end.ending == Ending::Exited(0) {
            return Ok(Ran::Passed);
        }

        // Before the cut, which could leave half a secret that nothing recognises.
        let tail = self.engine.gate.in_tree(place, &self.engine.folder).secrets.redact(&end.tail);
        let output = &tail[tail.ceil_char_boundary(tail.len().saturating_sub(OUTPUT_SHOWN))..];
        let evidence =
            |what| bounded(&format!("The command `{command}` {what} ({}):\n{output}", end.ending));
        Ok(match (&end.ending, &end.report.fault) {
            (Ending::CouldNotStart(_), _) | (_, Some(Fault::Environment { .. })) => {
                Ran::CannotStart(evidence("cannot start"))
            }
            (Ending::Stopped | Ending::HungUp | Ending::Lost, _) => {
                Ran::Interrupted(evidence("was cut off"))
            }
            _ => Ran::Failed(evidence("failed")),
        })
    }

    /// Ends this job's commands that still run.
    pub fn end_commands(&self) -> Result<()> {
        for folder in automator_fs::list(&self.folder().join(CHECKS))? {
            let session = Session::at(folder);
            session.stop()?;
            session.wait()?;
        }
        Ok(())
    }
}
