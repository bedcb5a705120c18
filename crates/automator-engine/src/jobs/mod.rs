//! Carries out what the run has promised. Each job has a thread, is safe to start again after a
//! kill, and speaks only through its outbox.

mod agent;
mod audit;
mod blame;
mod close;
mod find_tree;
mod fix;
mod follow_up;
mod infer;
mod launch;
mod open;
mod redo;
mod repeats;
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

/// Never fails: trouble is an answer too. It sets the item aside if it is the item's own, and
/// otherwise pauses the run.
pub(crate) fn perform(context: &ItemContext, job: &Job) -> Answer {
    let item = context.state.item.id.clone();
    let cause = |error: &Error| bounded(&explained(&context.engine, error));
    let named = |error: Error| format!("{item}: {}", cause(&error));
    Answer::Event(match (job, &context.state.phase) {
        (Job::Attempt(_, attempt), _) => {
            let mut usage = None;
            let outcome = match caught(|| run_attempt(context, &mut usage)) {
                Ok(outcome) => outcome,
                Err(error)
                    if caught(|| Ok(blame::is_its_own(context, &error))).unwrap_or(false) =>
                {
                    Outcome::Blocked { reason: cause(&error) }
                }
                Err(error) if usage.is_some() => return Answer::Unjudged(named(error)),
                Err(error) if error.is_a_stop() => {
                    Outcome::Interrupted { reason: error.to_string() }
                }
                Err(error) => Outcome::Halted { reason: named(error) },
            };
            let (step, usage) = (context.step_name().into(), usage.unwrap_or_default());
            Event::AttemptEnded { item, step, attempt: *attempt, outcome, usage }
        }
        (_, phase @ (Phase::SettingAside { reason } | Phase::Parking { reason })) => {
            match caught(|| put_aside(context, reason)) {
                Ok((reason, saved_ref)) if matches!(phase, Phase::Parking { .. }) => {
                    Event::ItemParked { item, reason, saved_ref }
                }
                Ok((reason, saved_ref)) => Event::ItemSetAside { item, reason, saved_ref },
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
            Err(error)
                if opens_without_a_trace(context) && blame::is_in_its_files(context, &error) =>
            {
                let earlier =
                    context.state.retry.as_ref().and_then(|retry| retry.saved_ref.clone());
                let saved_ref = earlier.or_else(|| context.inherited.clone());
                Event::ItemSetAside { reason: cause(&error), item, saved_ref }
            }
            Err(error) => Event::OpeningFailed { reason: named(error), item },
        },
    })
}

/// Gives the reason as people are told it, and the ref of the saved work.
fn put_aside(context: &ItemContext, reason: &str) -> Result<(String, Option<String>)> {
    let attempt = || set_aside::set_aside(&mut find_tree(context)?, reason);
    let mut told = reason.to_owned();
    let saved_ref = match attempt() {
        Err(_) if blame::has_wrecked_its_lane(context) => {
            if let Some(place) = blame::give_up_lane(context)? {
                let kept = format!("git cannot read its worktree, which is kept whole as {place}");
                // Told at once, since after a kill nothing would know of the folder.
                context.remark(kept.clone());
                told += &format!("\n{kept}. Only that has what was done after the last checkpoint");
            }
            attempt()?
        }
        result => result?,
    };
    Ok((told, saved_ref))
}

/// In the user's checkout, an opening that failed may have brought back saved work already.
fn opens_without_a_trace(context: &ItemContext) -> bool {
    let has_work = context.state.retry.is_some() || context.inherited.is_some() || context.adopts;
    context.state.lane.is_some() || !has_work
}

/// `usage` is set once an agent's process has ended.
fn run_attempt(context: &ItemContext, usage: &mut Option<Usage>) -> Result<Outcome> {
    let (attempt, current) = context.state.running().ok_or(Error::Bug("no attempt is running"))?;
    // A check's session makes the folder if it needs one, and most commits need none.
    if current.step.actor == Actor::Agent {
        automator_fs::create_private_dir(&context.folder())?;
    }
    match current.step.actor {
        Actor::Agent if context.state.is_inference() => {
            infer::run(context, attempt, current, usage)
        }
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
