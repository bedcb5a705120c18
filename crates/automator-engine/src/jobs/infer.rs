//! Asks one agent which items really need which. The run can do without the answer, so no trouble
//! here pauses it.

use std::cell::OnceCell;

use automator_agents::Report;
use automator_core::{Attempt, Event, Outcome, Proof, StepState, Usage};
use automator_git::Repo;
use automator_supervisor::Ending;

use camino::Utf8PathBuf;

use super::launch::run_agent;
use crate::item_context::ItemContext;
use crate::landing::RunBranch;
use crate::order::read_draft;
use crate::tree::{Lane, Source, furnish, hand_over_planning};
use crate::words::{bounded, listed};
use crate::workflow::{Brief, Footprint};
use crate::{Entry, Error, Order, Result};

const WITHOUT: &str = "the assumed order stays";

/// `usage` is set once the agent's process has ended.
pub(super) fn run(
    context: &ItemContext,
    attempt: &Attempt,
    current: &StepState,
    usage: &mut Option<Usage>,
) -> Result<Outcome> {
    let engine = &*context.engine;
    let before = uncommitted_in_place(context);
    let (ending, report) = match ask(context, attempt, current) {
        Ok(end) => end,
        Err(error) if error.is_a_stop() || matches!(error, Error::RecordsUnwritable) => {
            return Err(error);
        }
        Err(error) => {
            return Ok(Outcome::Unproven { reason: bounded(&format!("{WITHOUT}: {error}")) });
        }
    };
    *usage = Some(report.usage);
    let mut changed = uncommitted_in_place(context);
    changed.retain(|path| !before.contains(path));
    if !changed.is_empty() {
        context.remark(format!("these changed in your checkout meanwhile: {}", listed(&changed)));
    }
    let lines = read_draft(&engine.gate.secrets.redact(&report.text), &engine.workflow.plan()?);
    if lines.is_empty() {
        return Ok(match (report.fault, &ending) {
            (Some(fault), _) => Outcome::Faulted { fault },
            (_, Ending::Stopped | Ending::HungUp | Ending::Lost) => {
                Outcome::Interrupted { reason: format!("it was cut off ({ending})") }
            }
            _ => Outcome::Unproven { reason: format!("it gave no usable draft, so {WITHOUT}") },
        });
    }
    let proof = Proof::new(format!("it says what {} of the items need", lines.len()));
    context.outbox.tell(Event::OrderInferred { lines }.into());
    Ok(Outcome::Proven(proof))
}

fn ask(context: &ItemContext, attempt: &Attempt, current: &StepState) -> Result<(Ending, Report)> {
    let (engine, folder) = (&*context.engine, context.folder());
    let worker = attempt.worker.as_ref().ok_or(Error::Bug("the attempt has no agent"))?;
    // The tree is readied only for a launch, and not under an agent that outlived a kill.
    let tree = OnceCell::new();
    let order = || {
        let ready = tree_to_read(context)?;
        let repo = tree.get_or_init(|| ready).as_ref();
        Ok(Order {
            item: &context.state.item,
            step: &current.step.name,
            number: attempt.number,
            worker,
            allowance: context.allowance,
            brief: Brief::default(),
            feedback: None,
            retry: None,
            root: repo.map_or(&engine.root, Repo::root),
            repo,
            env: engine.env_in(repo),
            folder: &folder,
        })
    };
    run_agent(context, worker, false, order)
}

/// In a lane, whatever the agent writes is gone once the next item opens there.
fn tree_to_read(context: &ItemContext) -> Result<Option<Repo>> {
    let engine = &*context.engine;
    let Some(number) = context.state.lane else { return Ok(engine.repo.clone()) };
    let (source, footprint) = (Source::of(engine)?, Footprint::default());
    let lane = Lane::numbered(engine.checkout()?, &engine.folder, number);
    let lock = || RunBranch::lock(engine, &context.branch, &*context.outbox);
    let tip = lock()?.tip()?;
    let ready = furnish(&source, &lane, &tip, &footprint)?;
    let is_on_branch = lock()?.is_followed_by(ready.checkout.branch.as_deref());
    hand_over_planning(&source, (&ready.repo, &ready.checkout), &footprint, is_on_branch)?;
    lane.finish()?;
    if let Some(commit) = ready.checkout.head.filter(|_| ready.is_new) {
        // Its packages are copies of the checkout's.
        context.outbox.tell(Entry::Installed { lane: lane.name().to_owned(), commit });
    }
    Ok(Some(ready.repo))
}

fn uncommitted_in_place(context: &ItemContext) -> Vec<Utf8PathBuf> {
    let checkout = context.engine.repo.as_ref().filter(|_| context.state.lane.is_none());
    let mut paths = checkout.and_then(|repo| repo.changed_paths().ok()).unwrap_or_default();
    paths.retain(|path| !(context.engine.is_record)(path));
    paths
}
