//! Takes up a run again: ours after a pause or a kill, or one that the old tool began.

use automator_core::{Ending, ItemId, Phase, Status};
use automator_policy::Snapshot;
use automator_state::StateDocument;
use automator_text::Diagnostic;
use automator_workflows::State;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::delivery::check_same_branch;
use crate::plan::order::changed_dependencies;
use crate::plan::preflight::{
    check_agents, check_git, check_nothing_unmerged, check_signing, dirty_tree, find_adopter,
};
use crate::plan::secrets::secrets_of;
use crate::record::document;
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, RunState};
use crate::record::run_policy::load_run_policy;
use crate::record::writer::RunWriter;
use crate::runs::adoption::{
    check_no_lane_elsewhere, check_no_secret_is_lost, foreign_commands, lost_journal,
    offer_to_current, old_sessions,
};
use crate::runs::companions::read_agents_file;
use crate::runs::edit::{replan, reshape};
use crate::runs::live_run::LiveRun;
use crate::runs::load::load_context;
use crate::runs::reload::{ignored_changes, pin, reload, show_snapshot};
use crate::runs::tidy::tidy_up;
use crate::settings::options::Options;

/// A resume that has been checked, and has written nothing.
pub(crate) struct PreparedResume {
    pub context: Context,
    pub notices: Vec<String>,
    /// The companions and the plan are out of date.
    reshapes: bool,
    /// The policy was reloaded, and this is to be pinned.
    snapshot: Option<Snapshot>,
}

/// `None` if the run was complete already.
pub(crate) fn resume_run(stored: &RunFiles, options: &Options) -> Result<Option<LiveRun>> {
    if stored.finish(&stored.document()?) == Some(Ending::Complete) {
        return Ok(None);
    }
    stored.project.claim_store()?;
    let ownership = stored.own()?;
    let document = stored.resumable_document()?;
    let mut writer = RunWriter::take_over(stored, ownership)?;
    let PreparedResume { context, reshapes, snapshot, .. } =
        prepare_resume(stored, &writer.run_state, &document, options)?;
    let (tree, adopter) =
        (context.lock_tree()?, find_adopter(&context, options.adopt_changes.as_deref())?);
    let is_first = *writer.run_state.progress.run.status() == Status::Ready;
    if is_first {
        let adopter = adopter.as_ref().or(writer.run_state.progress.adopting.as_ref());
        if let Some(dirty) = dirty_tree(&context, adopter.map(|item| item.as_str()))? {
            return Err(offer_to_current(dirty, &document).into());
        }
    }
    if was_killed_while_closing(&writer.run_state, &document, &context) {
        return finish_closing(stored, writer, &context).map(|()| None);
    }
    context.repo.iter().try_for_each(check_signing)?;
    snapshot.into_iter().try_for_each(|snapshot| pin(&mut writer, &context, snapshot))?;
    show_snapshot(&mut writer);
    context.hide_records()?;
    if let Some(repo) = &context.repo
        && writer.run_state.work()?.unsettled(&context.spec).is_some()
    {
        for entry in automator_engine::salvage(repo, &context.folder, &context.plan)? {
            writer.note(entry);
        }
    }
    writer.add_flags(&options.layer());
    // The document's values are in force from here on, so only what the options add is written.
    let shown = document::read_controls(&document, &writer.run_state.controls, &writer.secrets);
    if is_first || shown != writer.run_state.controls || shown != context.controls {
        writer.note(Entry::Changed { work: context.work.clone(), controls: shown });
        writer.change(context.work.clone(), context.controls.clone());
    }
    if reshapes {
        reshape(&mut writer, &context)?;
        let range = context.controls.range.clone();
        writer.amend(move |document| Ok(document.set_story_range(&range)?));
    }
    replan(&mut writer, &context);
    if let Some(item) = adopter {
        adopt(&mut writer, &context, item)?;
    }
    LiveRun::new(writer, context, tree, options.until).map(Some)
}

/// Gives the changes in the checkout to an item.
fn adopt(writer: &mut RunWriter, context: &Context, item: ItemId) -> Result<()> {
    let progress = &writer.run_state.progress;
    let is_open = progress.run.open_items().any(|state| {
        state.item.id == item && (state.lane.is_none() || progress.clean_stop.is_some())
    });
    let is_waiting = progress.run.item(&item).is_some_and(|state| state.phase == Phase::Waiting);
    if !is_open && !is_waiting {
        let cause = format!("{item} is neither paused nor waiting, so it cannot adopt changes");
        return Err(Error::refused(cause, "name the story that is being worked on"));
    }
    if is_open || !context.dirty_paths()?.is_empty() {
        writer.note(automator_engine::Entry::Adopting(item));
    }
    Ok(())
}

pub(crate) fn prepare_resume(
    stored: &RunFiles,
    run_state: &RunState,
    document: &StateDocument,
    options: &Options,
) -> Result<PreparedResume> {
    let mut run_policy = load_run_policy(stored, document, Some(run_state))?;
    let (layer, pinned_agents) = (options.layer(), run_policy.policy.agents.clone());
    let snapshot =
        options.reload_policy.then(|| reload(stored, run_state, &mut run_policy)).transpose()?;
    let has_same_agents = run_policy.policy.agents == pinned_agents;
    run_policy.notices.extend(ignored_changes(stored, run_state, &run_policy.policy));
    run_policy.policy = layer.without_controls().over(&run_policy.policy)?;
    let mut notices = std::mem::take(&mut run_policy.notices);
    let (was, secrets) = (&run_state.controls, stored.secrets(run_state));
    let mut shown = document::read_controls(document, was, &secrets);
    notices.extend(document::changes_between(was, &shown, &secrets).into_iter().map(|change| {
        format!("the state document was changed directly, and this now applies: {change}")
    }));
    if shown.ai_command != was.ai_command {
        shown.set_ai_command(&shown.ai_command.clone())?;
    }
    let mut work = run_state.work()?.clone();
    let mut controls = shown;
    controls.apply(&layer, &stored.project)?;
    let adoption = work.unsettled(&stored.project.kinds().spec(&work.kind));
    if let Some(adoption) = adoption {
        if controls.range.is_empty() {
            let problem = Diagnostic::new("its `storyRange` is empty").in_file(stored.state_file());
            return Err(problem.with_hint("set one with `story-automator edit --range`").into());
        }
        let (root, adopter) = (stored.project.root(), options.adopt_changes.as_deref());
        controls.range =
            adoption.settle(root, document, &mut work.data, &controls.range, adopter)?;
        notices.extend(lost_journal(document));
        notices.extend(foreign_commands(&run_policy, &controls));
        notices.extend(old_sessions(stored, document));
    }
    let keeps_agents = has_same_agents && controls.keeps_agents_file_of(was);
    let agents_file = keeps_agents
        .then(|| read_agents_file(&stored.project, &stored.path, document))
        .transpose()?
        .flatten();
    let reshapes = agents_file.is_none() || controls.range != was.range;
    let context = load_context(stored, run_policy, work, controls, agents_file.as_ref())?;
    if let (None, Some(began), Some(asked)) = (adoption, context.loaded.pipeline, &options.pipeline)
        && began != asked
    {
        return Err(Error::refused(
            format!("this run did not begin with the {asked} pipeline"),
            "add `--start-over` to change it",
        ));
    }
    notices.extend(changed_dependencies(run_state.progress.run.pinned_plan(), &context));
    check_same_branch(&context, options)?;
    check_no_secret_is_lost(&context)?;
    check_agents(&context)?;
    check_git(&context)?;
    if let Some(repo) = context.repo.as_ref().filter(|_| adoption.is_some()) {
        check_no_lane_elsewhere(stored, repo)?;
        check_nothing_unmerged(&context)?;
    }
    let secrets = secrets_of(&context);
    let notices = notices.iter().map(|notice| secrets.redact(notice).into_owned()).collect();
    Ok(PreparedResume { context, notices, reshapes, snapshot })
}

fn was_killed_while_closing(
    run_state: &RunState,
    document: &StateDocument,
    context: &Context,
) -> bool {
    let has_work_left = |item: &automator_core::Item| {
        let standings = context.workflow().standings(context.project.root(), &[item]);
        standings.is_ok_and(|standings| standings.iter().any(|it| it.state == State::Open))
    };
    let is_settled = |item: &automator_core::Item| {
        run_state.progress.run.item(&item.id).is_some_and(|state| {
            state.phase == Phase::Skipped || (state.phase == Phase::Done && !has_work_left(item))
        })
    };
    let was_edited = document::position(document) == run_state.position
        && document.lifecycle() != Some(automator_state::Lifecycle::Complete);
    matches!(run_state.progress.run.status(), Status::Ended(Ending::Complete, _))
        && !was_edited
        && context.plan.items().iter().all(is_settled)
}

fn finish_closing(stored: &RunFiles, mut writer: RunWriter, context: &Context) -> Result<()> {
    // Written again only if it is behind, or a record that is committed would be committed twice.
    if !stored.path.exists() || document::position(&stored.document()?) < writer.run_state.position
    {
        writer.amend(|_| Ok(()));
        writer.save()?;
    }
    let record =
        context.record_to_commit(&writer.run_state.progress).map(|it| (it, &writer.secrets));
    tidy_up(stored, context.repo.as_ref(), Ending::Complete, record).map(drop)
}
