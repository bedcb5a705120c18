//! Has an item that is done changed, reviewed and landed again.

use automator_core::{ItemId, ItemState, Phase, Plan};
use automator_engine::{Entry, ItemEntry};
use automator_workflows::kind::{Chosen, Role};
use shell_words::quote;

use crate::error::{Error, Result};
use crate::plan::draft::{Draft, Proposal};
use crate::plan::preflight::check_agents;
use crate::record::files::RunFiles;
use crate::record::find::find_runs;
use crate::record::items::CommittingRun;
use crate::runs::adoption::check_no_secret_is_lost;
use crate::runs::join::{asked, cannot_take};
use crate::runs::requests::Request;
use crate::runs::send::send_request;
use crate::runs::tell::require_words;
use crate::settings::delivery::Delivery;
use crate::settings::options::Options;

pub(crate) enum Redone {
    Joined(RunFiles),
    Planned(Box<Draft>),
}

pub(crate) fn redo(stored: &RunFiles, name: &str, note: &str, options: &Options) -> Result<Redone> {
    let (source, note) = (CommittingRun::read(stored)?, require_words(note)?);
    let state = source.item(name)?;
    require_done(&source, state)?;
    let item = state.item.id.clone();
    let record = source.state.progress.record_of(&item);
    let (landings, paperwork) = (record.landings, record.paperwork);
    let (runs, entry) =
        (find_runs(&stored.project)?.0, ItemEntry::Redo { note, landings, paperwork });
    if let Some(unfinished) = runs.iter().find(|run| run.holds_the_tree()) {
        if unfinished.run_state()?.is_some_and(|other| !source.shares_backlog_with(&other)) {
            return Err(cannot_take(unfinished, &item));
        }
        let kind = source.state.work()?.kind.clone();
        send_request(unfinished, Request::Redo { item, kind, entry })?;
        return Ok(Redone::Joined(unfinished.clone()));
    }
    let last = runs.iter().find_map(|run| CommittingRun::read(run).ok());
    let mut draft = plan_alone(&source, last.as_ref().unwrap_or(&source), state, options)?;
    draft.entries = vec![asked(&item, &entry).into(), Entry::Item(item, entry)];
    Ok(Redone::Planned(Box::new(draft)))
}

/// Refuses an item that has no landed work to change or to take out.
pub(crate) fn require_done(run: &CommittingRun, state: &ItemState) -> Result<()> {
    let (id, word) = (&state.item.id, quote(state.item.id.as_str()));
    let is_over = run.files.ending().is_some();
    let (cause, hint) = match &state.phase {
        _ if state.item.extra => (
            "is a retrospective, or is held",
            "`story-automator report` shows what has landed, and what is held".to_owned(),
        ),
        _ if run.state.progress.record_of(id).undone_by.is_some() => {
            let command = if is_over { "run" } else { "resume" };
            ("was taken out", format!("`story-automator {command}` builds it again"))
        }
        Phase::Done => match run.successor(id)? {
            Some(later) => (
                "has been taken up by a later run",
                format!("name that run with `--state {}`", quote(later.state_file().as_str())),
            ),
            None => return Ok(()),
        },
        Phase::Aside { .. } if !is_over => (
            "is set aside",
            format!("answer with `story-automator decide {word} retry --note TEXT`, or `skip`"),
        ),
        _ if is_over || state.phase == Phase::Skipped => {
            ("has not landed", "`story-automator report` shows how to run it".to_owned())
        }
        _ => {
            ("has not landed yet", format!("`story-automator tell {word} TEXT` reaches its agents"))
        }
    };
    Err(Error::refused(format!("{id} {cause}"), hint))
}

/// The run's `--branch`, unless the user has merged the item's work and deleted that branch.
fn delivery_in_use<'a>(run: &'a CommittingRun, item: &ItemId) -> Result<Option<&'a Delivery>> {
    let Some(delivery) = &run.state.setup.delivery else { return Ok(None) };
    let [tip] = run.repo.branch_tips([&delivery.branch])?;
    let landings = run.state.progress.record_of(item).landings;
    let is_merged = match (landings.last(), run.repo.head()?) {
        // Git may have dropped a commit that no branch holds.
        (Some(last), Some(head)) => run.repo.is_ancestor(&last.commit, &head).unwrap_or(false),
        _ => false,
    };
    Ok((tip.is_some() || !is_merged).then_some(delivery))
}

/// A run of this one item, with the `last` run's settings, on the branch that has the item.
fn plan_alone(
    source: &CommittingRun,
    last: &CommittingRun,
    state: &ItemState,
    options: &Options,
) -> Result<Draft> {
    let (project, setup, id) = (&source.files.project, &source.state.setup, &state.item.id);
    let mut stack = last.state.flags.inherited();
    stack.push(last.state.controls.layer());
    stack.push(options.layer());
    let options = options.clone().or_delivery(delivery_in_use(source, id)?);

    let (work, mut chosen) = (source.state.work()?, Chosen::default());
    (chosen.work, chosen.range) = (work.data.clone(), vec![id.to_string()]);
    (chosen.label, chosen.title) = (setup.label.clone(), setup.title.clone());
    if let Some(ranges) = source.spec.ranges {
        chosen.range = ranges.edit(project.root(), &mut chosen.work, id.as_str(), &[])?;
    }
    let proposal = Proposal::new(&work.kind, chosen);
    let mut draft = Draft::new(project, proposal, stack.effective(project)?, stack, &options)?;

    // Its files call it done, so its kind expects no steps of it.
    let mut items = draft.context.plan.items().to_vec();
    let Some(item) = items.iter_mut().find(|item| item.id == *id) else {
        return Err(Error::refused(
            format!("{id} is no longer in the backlog"),
            "put it back first",
        ));
    };
    if item.expected.is_empty() {
        item.expected.clone_from(&state.item.expected);
        item.expected.retain(|step| source.spec.role(step.as_str()) != Some(Role::Create));
    }
    draft.context.plan = Plan::new(items).map_err(Error::failed)?;
    check_agents(&draft.context)?;
    check_no_secret_is_lost(&draft.context)?;
    Ok(draft)
}
