//! Turns a preview into a run on disk.

use crate::plan::left_work::saved_work_of;
use automator_core::{Event, Stop};
use automator_engine::TrialLane;
use automator_fs::FsError;
use automator_policy::Snapshot;
use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::delivery::ready_branch;
use crate::plan::draft::Draft;
use crate::plan::preflight::{check_signing, find_adopter};
use crate::plan::secrets::secrets_of;
use crate::plan::start::{check_no_unfinished_run, check_start};
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, Setup};
use crate::record::redact::redact_policy;
use crate::record::step_times::earlier_times;
use crate::record::writer::RunWriter;
use crate::runs::added::backlog;
use crate::runs::companions::write_companions;
use crate::runs::live_run::LiveRun;
use crate::runs::pull_request::check_pull_request;
use crate::runs::send::stop_run;

pub(crate) fn start_run(draft: Draft) -> Result<LiveRun> {
    if draft.items().next().is_none() {
        return Err(Error::refused("there is nothing to do", "select work that is unfinished"));
    }
    // Once the checks have passed in a lane, what the user edits meanwhile is no reason to refuse.
    let was_tried = draft.trial.lock().is_ok_and(|trial| trial.is_some());
    if !was_tried {
        check_start(&draft)?;
        check_pull_request(&draft.context)?;
    }
    draft.context.repo.iter().try_for_each(check_signing)?;
    let replaced = draft.replaces.clone().map(|path| RunFiles::at(&draft.context.project, path));
    let backup = replaced.as_ref().map(retire).transpose()?;
    let tree = draft.context.lock_tree()?;
    // Another run may have begun, and even stopped, between the look and the lock.
    check_no_unfinished_run(&draft)?;
    let context = &draft.context;
    context.project.claim_store()?;
    let on_branch = ready_branch(context)?;
    context.repo.iter().try_for_each(|repo| TrialLane::remove_abandoned(repo, &context.folder))?;
    let stored = RunFiles::at(&context.project, context.document.clone());
    let ownership = stored.own()?;

    // The snapshot first: a journal that names a missing one could never be resumed.
    let mut setup = Setup {
        document: context.project.shown(&context.document),
        created_at: draft.created_at,
        label: draft.label.clone(),
        title: draft.title.clone(),
        earlier_times: earlier_times(&context.project, &context.work.kind),
        delivery: context.delivery.clone(),
        backlog: backlog(context),
        ..Setup::default()
    };
    write_snapshot(context, draft.snapshot.clone(), draft.created_at, &mut setup)?;
    context.hide_records()?;
    write_companions(context, &setup)?;
    let beginning =
        Entry::Began { setup, work: context.work.clone(), controls: context.controls.clone() };
    let mut writer = RunWriter::open(stored, ownership, || Ok(beginning))?;
    draft.stack.layers().iter().for_each(|layer| writer.add_flags(layer));
    backup
        .into_iter()
        .for_each(|backup| writer.remark(format!("The old state document is now {backup}")));
    for entry in on_branch
        .into_iter()
        .chain(draft.entries.clone())
        .chain(work_to_take_over(&draft, replaced.as_ref())?)
    {
        writer.note(entry);
    }
    writer.record(Event::Planned { items: context.plan.clone() });
    LiveRun::new(writer, draft.context, tree, draft.options.until)
}

/// What the new run goes on from: the changes in the checkout, and the lanes of an earlier run.
fn work_to_take_over(
    draft: &Draft,
    replaced: Option<&RunFiles>,
) -> Result<Vec<automator_engine::Entry>> {
    use automator_engine::Entry::{Adopting, Inheriting};
    let context = &draft.context;
    let replaced = replaced.and_then(|run| run.run_state().ok().flatten());
    let mut inherited = replaced.map(|run| run.progress.work_in_lanes()).unwrap_or_default();
    let mut entries = Vec::new();
    if let Some(item) = find_adopter(context, draft.options.adopt_changes.as_deref())? {
        if context.dirty_paths()?.is_empty() {
            inherited.extend(saved_work_of(context, &item)?.map(|saved_ref| (item, saved_ref)));
        } else {
            entries.push(Adopting(item));
        }
    }
    entries.extend(inherited.into_iter().map(|(item, saved_ref)| Inheriting { item, saved_ref }));
    Ok(entries)
}

/// Writes the snapshot's file, and names it in `setup`.
pub(crate) fn write_snapshot(
    context: &Context,
    mut snapshot: Snapshot,
    now: Timestamp,
    setup: &mut Setup,
) -> Result<()> {
    // The snapshot is committed, so only the journal keeps a policy's secrets.
    setup.whole_policy = redact_policy(&secrets_of(context), &snapshot.policy)
        .map(|redacted| Box::new(std::mem::replace(&mut snapshot.policy, redacted)));
    let name = snapshot.file_name(now);
    let is_private = context.document.starts_with(context.folder.path());
    let (base, file) = match is_private {
        true => (context.folder.path(), Utf8PathBuf::from(name)),
        false => (context.project.root(), context.records.snapshots.join(name)),
    };
    context.project.write(&base.join(&file), snapshot.to_text().as_bytes())?;
    setup.snapshot = Some((file.into_string(), snapshot.digest().to_string()));
    Ok(())
}

/// Makes way for a new run, and returns the backup.
fn retire(stored: &RunFiles) -> Result<Utf8PathBuf> {
    drop(stored.own()?);
    stop_run(stored, Stop::Abort)?;
    let backup = Utf8PathBuf::from(format!(
        "{}.backup-{}",
        stored.path,
        Timestamp::now().strftime("%Y%m%d-%H%M%S")
    ));
    std::fs::rename(&stored.path, &backup).map_err(FsError::on("move", &stored.path))?;
    stored.set_closed(true)?;
    Ok(stored.project.shown(&backup))
}
