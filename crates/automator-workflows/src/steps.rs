//! The steps that the engine itself carries out, for any work that ends in a commit.

use automator_core::{Actor, Step, Tries, WhenSpent};

/// Runs the project's checks.
pub const VERIFY: &str = "verify";
/// Asks an agent to mend what a check, a hook or a merge refused.
pub const FIX: &str = "fix";
/// Commits the item's work.
pub const COMMIT: &str = "commit";

/// The checks, with `attempts` fixes for each agent, and then the commit.
pub fn closing(attempts: u32) -> [Step; 2] {
    let mut verify = Step::new(VERIFY, Actor::Checks, Tries::Total(1), WhenSpent::SetAside);
    verify.repairs = vec![fix(Tries::PerAgent(attempts))];
    let mut commit = commit();
    // The checks must pass on what is committed, so they run again after the fix.
    commit.repairs = vec![fix(Tries::Total(1)), verify.clone()];
    [verify, commit]
}

/// A commit that buys no fix.
pub(crate) fn commit() -> Step {
    Step::new(COMMIT, Actor::Git, Tries::Total(1), WhenSpent::Pause)
}

/// A fix by an agent.
pub fn fix(tries: Tries) -> Step {
    Step::new(FIX, Actor::Agent, tries, WhenSpent::SetAside)
}
