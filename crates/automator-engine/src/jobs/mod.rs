//! Carries out what the run has promised. Each job has a thread, is safe to start again after a
//! kill, and speaks only through its outbox.

mod agent;
mod audit;
mod close;
mod find_tree;
mod fix;
mod open;
mod restore;
mod set_aside;

use automator_core::{Actor, Event, Job, Outcome, Phase, Usage};

pub use self::agent::BRIEF_FILE;
pub(crate) use self::find_tree::find_tree;
use crate::item_context::ItemContext;
use crate::tree::last_good_copy;
use crate::words::bounded;
use crate::workflow::WorkflowError;
use crate::{Engine, Error, Result};

/// How a job ends.
pub(crate) enum Answer {
    Event(Event),
    /// An agent has ended, and its work cannot be judged now, for this reason. The attempt stays
    /// open, so that a resume judges it and does not buy it again.
    Unjudged(String),
}

/// Never fails: trouble is an answer too, which pauses the run with its cause.
pub(crate) fn perform(context: &ItemContext, job: &Job) -> Answer {
    let item = context.state.item.id.clone();
    let blame = |error: Error| bounded(&format!("{item}: {}", explained(&context.engine, &error)));
    Answer::Event(match (job, &context.state.phase) {
        (Job::Attempt(_, attempt), _) => {
            let mut usage = None;
            let outcome = match caught(|| run_attempt(context, &mut usage)) {
                Ok(outcome) => outcome,
                Err(error) if usage.is_some() => return Answer::Unjudged(blame(error)),
                Err(error @ Error::Stopped) => Outcome::Interrupted { reason: error.to_string() },
                Err(error) => Outcome::Halted { reason: blame(error) },
            };
            let (step, usage) = (context.step_name().into(), usage.unwrap_or_default());
            Event::AttemptEnded { item, step, attempt: *attempt, outcome, usage }
        }
        (_, Phase::SettingAside { reason }) => {
            match caught(|| set_aside::set_aside(&mut find_tree(context)?, reason)) {
                Ok(saved_ref) => Event::ItemSetAside { item, reason: reason.clone(), saved_ref },
                Err(error) => {
                    let reason = format!(
                        "{item} cannot be set aside, so its work stays in place: {error}. `resume` sets aside what is uncommitted, and leaves the commits on the branch.\n{reason}"
                    );
                    Event::SetAsideFailed { item, reason }
                }
            }
        }
        _ => match caught(|| open::open(context)) {
            Ok(event) => event,
            Err(error) => Event::OpeningFailed { reason: blame(error), item },
        },
    })
}

/// `usage` is set once an agent's process has ended.
fn run_attempt(context: &ItemContext, usage: &mut Option<Usage>) -> Result<Outcome> {
    let (attempt, current) = context.state.running().ok_or(Error::Bug("no attempt is running"))?;
    automator_fs::create_private_dir(&context.folder())?;
    match current.step.actor {
        Actor::Agent => agent::run(context, attempt, current, usage),
        Actor::Git => close::commit(&mut find_tree(context)?),
        _ => close::verify(&mut find_tree(context)?),
    }
}

/// The error, and where to find a good copy of the file that it is about.
pub(crate) fn explained(engine: &Engine, error: &Error) -> String {
    let copy = match error {
        Error::Workflow(WorkflowError::Input(problem)) => {
            problem.path().and_then(|file| last_good_copy(&engine.folder, file))
        }
        _ => None,
    };
    copy.map_or_else(|| error.to_string(), |copy| format!("{error}; its last good copy is {copy}"))
}

/// A job that panicked, perhaps in an embedder's own agent, would never answer, and the run would
/// wait for ever.
fn caught<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
    caught.unwrap_or(Err(Error::Bug("its message is on stderr")))
}
