//! The steps that the engine adds to any work that ends in a commit.

use automator_core::{Actor, Item, Step, Tries, WhenSpent};

/// Runs the project's checks.
pub const VERIFY: &str = "verify";
/// Asks an agent to mend what the checks or the gate refused.
pub const FIX: &str = "fix";
/// Takes the item's work through the gate, and lands it.
pub const COMMIT: &str = "commit";

/// The last steps of an item. Each agent gets `attempts` fixes for the checks, and the gate gets
/// as many in all. `pause` is the reason for which the run pauses once the item has landed.
pub(crate) fn closing(item: &Item, attempts: u32, pause: Option<String>) -> Vec<Step> {
    let mut commit = Step::new(COMMIT, Actor::Git, Tries::Total(1), WhenSpent::SetAside);
    commit.checkpoint = pause;
    if item.extra {
        // An extra buys no fix. If it changed code, the gate itself runs the checks.
        return vec![commit];
    }
    commit.repairs = vec![fix(Tries::Total(attempts))];
    let mut verify = Step::new(VERIFY, Actor::Checks, Tries::Total(1), WhenSpent::SetAside);
    verify.repairs = vec![fix(Tries::PerAgent(attempts))];
    vec![verify, commit]
}

pub(crate) fn fix(tries: Tries) -> Step {
    Step::new(FIX, Actor::Agent, tries, WhenSpent::SetAside)
}

/// Whether a step comes from the workflow, and not from here.
pub(crate) fn is_workflows(step: &Step) -> bool {
    step.actor == Actor::Agent && step.name != FIX
}
