//! The steps that the engine adds to any work that ends in a commit.

use automator_core::{Actor, Item, Step, Tries, WhenSpent};

use crate::Engine;

/// Runs the project's checks.
pub const VERIFY: &str = "verify";
/// Asks an agent to mend what the checks, the gate or an audit refused.
pub const FIX: &str = "fix";
/// Asks a fresh agent for a verdict on the item's change. An item that expects it gets it.
pub const AUDIT: &str = "audit";
/// Takes the item's work through the gate, and lands it.
pub const COMMIT: &str = "commit";
/// The checks run before a workflow's step of this name. It is told what the gate noticed, and so
/// is a step whose name ends in this, which may judge work that is half done.
pub const REVIEW: &str = "review";

/// A workflow's steps with the engine's own among them. `pause` is the reason for which the run
/// pauses once the item has landed. Without checks, `verify` is left to the proof of the step that
/// brings some, or that leaves work which no review should be paid for.
pub(crate) fn with_closing(
    engine: &Engine,
    item: &Item,
    has_checks: bool,
    mut steps: Vec<Step>,
    pause: Option<String>,
) -> Vec<Step> {
    let mut commit = Step::new(COMMIT, Actor::Git, Tries::Total(1), WhenSpent::SetAside);
    commit.checkpoint = pause;
    // An extra buys no fix. If it changed code, the gate itself runs the checks.
    if !item.extra {
        if let Some(review) = steps.iter().position(judges_it_all)
            && !engine.checks.are_off()
            && (has_checks || !ends_in_a_proof(engine, &steps[..review]))
        {
            steps.insert(review, verify(engine));
        }
        steps.extend((has_checks || engine.rules.overlaps).then(|| verify(engine)));
        let is_audited = engine.gate.audit_all || item.expected.iter().any(|step| *step == AUDIT);
        if is_audited && !steps.iter().any(|step| step.name == AUDIT) {
            steps.push(audit(1));
        }
        // A person who asked to see the item first wants nothing built on it meanwhile.
        if commit.checkpoint.is_none() {
            add_offers(engine, &mut steps);
        }
        commit.repairs = vec![fix(Tries::Total(engine.fixes))];
    }
    steps.push(commit);
    steps
}

/// Whether the last of these steps that will run cannot be skipped.
fn ends_in_a_proof(engine: &Engine, steps: &[Step]) -> bool {
    let last = steps.iter().rfind(|step| !engine.rules.waived.contains_key(&step.name));
    last.is_some_and(|step| is_workflows(step) && step.when_spent != WhenSpent::Skip)
}

/// With overlap, the checks run before each step that only tests or reviews the code. From then on,
/// what passes them is offered to the items that wait for this one.
pub(crate) fn add_offers(engine: &Engine, steps: &mut Vec<Step>) {
    if !engine.rules.overlaps {
        return;
    }
    let mut has_offered = false;
    for mut step in std::mem::take(steps) {
        if step.follows_code || judges_it_all(&step) {
            let mut checks =
                steps.pop_if(|last| last.name == VERIFY).unwrap_or_else(|| verify(engine));
            (checks.offers, has_offered) = (true, true);
            steps.push(checks);
        }
        step.offers = has_offered && step.name == VERIFY;
        steps.push(step);
    }
}

pub(crate) fn verify(engine: &Engine) -> Step {
    let mut verify = Step::new(VERIFY, Actor::Checks, Tries::Total(1), WhenSpent::SetAside);
    verify.repairs = vec![fix(Tries::PerAgent(engine.fixes))];
    verify
}

pub(crate) fn fix(tries: Tries) -> Step {
    Step::new(FIX, Actor::Agent, tries, WhenSpent::SetAside)
}

/// `round` counts the item's audits in a row, from 1. A second try is for a missing verdict.
pub(crate) fn audit(round: u64) -> Step {
    let mut audit = Step::new(AUDIT, Actor::Agent, Tries::Total(2), WhenSpent::SetAside);
    audit.detail = round.into();
    audit
}

pub(crate) fn is_review(step: &Step) -> bool {
    step.name.as_str().ends_with(REVIEW) || step.name == AUDIT
}

/// Whether a step comes from the workflow, and not from here.
pub(crate) fn is_workflows(step: &Step) -> bool {
    step.actor == Actor::Agent && step.name != FIX && step.name != AUDIT
}

/// Whether it is a review that, by its name, judges finished work.
pub(crate) fn judges_it_all(step: &Step) -> bool {
    step.name == REVIEW || step.name == AUDIT
}
