//! Buys no attempt that would only repeat the last two.

use automator_core::Outcome;
use automator_git::Changes;

use crate::item_context::ItemContext;
use crate::progress::Idle;
use crate::steps::FIX;
use crate::tree::Workspace;
use crate::words::bounded;
use crate::workflow::Footprint;

/// Remembers whether the agent's attempt, which has just ended, was for nothing.
pub(super) fn note(
    workspace: &Workspace<'_>,
    (footprint, changes): (&Footprint, &Changes),
    outcome: &Outcome,
    ended_well: bool,
) {
    let context = workspace.context;
    let Some((attempt, current)) = context.state.running() else { return };
    let mut work = changes.work.iter().filter(|path| workspace.is_work(path, footprint)).peekable();
    let code = work.peek().is_some().then(|| workspace.digest_of(work));
    let step = Some(current.step.name.clone());
    context.remember(|seen| {
        let idle = &mut seen.idle;
        // After a kill, an attempt is judged a second time.
        if idle.attempt == attempt.id {
            return;
        }
        let is_same_code = idle.code == code;
        let mut agents = std::mem::take(&mut idle.agents);
        agents.retain(|_| is_same_code && idle.step == step);
        let has_failed = match outcome {
            Outcome::Unproven { .. } => Some(true),
            // Only the checks that follow can prove a fix.
            Outcome::Proven(_) => Some(current.step.name == FIX),
            _ => None,
        };
        match has_failed {
            Some(true) if ended_well && is_same_code => {
                agents.extend(attempt.worker.iter().map(|worker| worker.agent.clone()));
            }
            Some(_) => agents.clear(),
            None => {}
        }
        *idle = Idle { attempt: attempt.id, step, code, agents };
    });
}

/// The checks have passed, so the fixes before were not for nothing.
pub(super) fn forget(context: &ItemContext) {
    context.remember(|seen| seen.idle.agents.clear());
}

/// Makes a failure final if each agent that has had a turn at `step` has twice changed nothing.
pub(super) fn unless_repeated(context: &ItemContext, step: &str, outcome: Outcome) -> Outcome {
    let Idle { step: last, agents, .. } = &context.turn.borrow().seen.idle;
    let has_had_two = |agent| agents.iter().filter(|other| *other == agent).count() >= 2;
    let is_repeated = last.as_ref().is_some_and(|last| last.as_str() == step)
        && !agents.is_empty()
        && agents.iter().all(has_had_two);
    match outcome {
        Outcome::Unproven { reason } if is_repeated => Outcome::Blocked {
            reason: bounded(&format!(
                "{} attempts in a row at `{step}` changed no code, so no more are bought. {reason}",
                agents.len()
            )),
        },
        other => other,
    }
}
