//! Carries out what the engine promised. Each job runs on a thread, is safe to start again after
//! a kill, and answers with events; none writes the journal or the state document.

mod agent;
mod agent_start;
mod checks;
mod commit;
mod file_set;
pub(crate) mod good_board;
mod homecoming;
mod landing;
mod lane;
mod lane_record;
mod left_lanes;
mod open;
pub(crate) mod reconcile;
mod session;
mod set_aside;
mod users_branch;
mod workspace;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use automator_core::{Actor, Cap, Event, ItemId, ItemState, Job, Outcome, Phase, Usage};
use automator_text::{printable, shortened};
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::old_engine::good_board::offer_good_board;
use crate::plan::context::Context;

pub(crate) use self::lane::lane_branch;
pub(crate) use self::open::with_fresh_checks;

pub(crate) use self::workspace::{Footing, Workspace};

/// A reason goes into the journal, a prompt and a notice, so it has a bound.
const LONGEST_REASON: usize = 12_000;

/// Set once the state document shows a job: `true`, or `false` if it could not be written.
pub(crate) type GoAhead = Arc<OnceLock<bool>>;

/// One item's job, with all that it needs to know.
pub(crate) struct Errand<'a> {
    pub context: &'a Context,
    pub state: &'a ItemState,
    /// The most that an attempt may spend.
    pub allowance: Cap,
    /// The changes in the user's tree are this item's.
    pub adopts: bool,
    go_ahead: GoAhead,
    /// What happened on the way. It is recorded before the job's own answer.
    events: RefCell<Vec<Event>>,
}

impl<'a> Errand<'a> {
    pub fn new(
        context: &'a Context,
        state: &'a ItemState,
        allowance: Cap,
        adopts: bool,
        go_ahead: GoAhead,
    ) -> Self {
        Self { context, state, allowance, adopts, go_ahead, events: RefCell::default() }
    }

    /// Never fails: trouble is an event too, which pauses the run with its cause.
    pub fn perform(self, job: &Job) -> Vec<Event> {
        let item = self.state.item.id.clone();
        let answer = match (job, &self.state.phase) {
            (Job::Attempt(_, attempt), _) => {
                let mut usage = Usage::default();
                let outcome = caught(|| self.attempt(&mut usage));
                let outcome =
                    outcome.unwrap_or_else(|error| Outcome::Halted { reason: self.blame(&error) });
                let step = self.step_name().into();
                Event::AttemptEnded { item, step, attempt: *attempt, outcome, usage }
            }
            (_, Phase::SettingAside { reason }) => match caught(|| self.set_aside(reason)) {
                Ok(saved_ref) => Event::ItemSetAside { item, reason: reason.clone(), saved_ref },
                Err(error) => {
                    let reason = format!(
                        "{item} cannot be set aside, so its work stays in place: {error}. `resume` sets aside what is uncommitted, and leaves the commits on the branch.\n{reason}"
                    );
                    Event::SetAsideFailed { item, reason }
                }
            },
            _ => caught(|| self.open())
                .unwrap_or_else(|error| Event::OpeningFailed { item, reason: self.blame(&error) }),
        };
        let mut events = self.events.into_inner();
        events.push(answer);
        events
    }

    fn attempt(&self, usage: &mut Usage) -> Result<Outcome> {
        let Some((attempt, current)) = self.state.running() else {
            return Err(Error::failed("the journal names an attempt that is not running"));
        };
        automator_fs::create_private_dir(&self.folder())?;
        match current.step.actor {
            Actor::Agent => self.run_agent(attempt, current, usage),
            Actor::Git if self.state.lane.is_some() => self.land(attempt, current),
            Actor::Git => self.commit(),
            _ => self.verify(),
        }
    }

    /// Nothing is launched by a run whose records cannot be written.
    fn wait_for_go_ahead(&self) -> Result<()> {
        self.go_ahead
            .wait()
            .then_some(())
            .ok_or_else(|| Error::failed("the run's records cannot be written"))
    }

    fn step_name(&self) -> &str {
        self.state.current().map_or("", |current| current.step.name.as_str())
    }

    /// The private folder of this job.
    fn folder(&self) -> Utf8PathBuf {
        match &self.state.phase {
            Phase::Running(attempt) => self.context.folder.attempt(
                attempt.id,
                self.state.item.id.as_str(),
                self.step_name(),
            ),
            _ => self.turn_folder(),
        }
    }

    /// The private folder of this item's turn, from its opening until it is done or set aside.
    fn turn_folder(&self) -> Utf8PathBuf {
        self.context.folder.path().join("turns").join(self.turn_name())
    }

    fn turn_name(&self) -> String {
        let turn = self.state.turns + u32::from(self.state.phase == Phase::Opening);
        turn_name(&self.state.item.id, turn)
    }

    fn tell(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    fn remark(&self, message: String) {
        self.tell(Event::Noted { item: Some(self.state.item.id.clone()), message });
    }

    fn blame(&self, error: &Error) -> String {
        bounded(&format!(
            "{}: {error}{}",
            self.state.item.id,
            offer_good_board(&self.context.folder, error)
        ))
    }
}

/// Names an item's turn: its folder, its worktree and its refs.
fn turn_name(item: &ItemId, turn: u32) -> String {
    format!("{}-try{turn}", automator_runs::safe_name(item.as_str()))
}

/// A job that panicked, perhaps in the host's own agent, would never answer, and the run would wait for ever.
fn caught<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
    caught.unwrap_or_else(|_| {
        Err(Error::failed("the step met a bug in the program; its message is on stderr"))
    })
}

fn bounded(reason: &str) -> String {
    shortened(printable(reason).trim_end(), LONGEST_REASON)
}
