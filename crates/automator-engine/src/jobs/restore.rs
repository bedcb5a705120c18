//! Brings an item's saved work back, so that it goes on at the step that failed: the steps before
//! that one were paid for.

use automator_core::{ItemId, Step, Tries};
use automator_git::{Conflict, Saved};
use camino::Utf8PathBuf;

use crate::file_set::{is_under, put};
use crate::gate::missing_work;
use crate::landing::{Sides, settle};
use crate::trailers::collect_messages;
use crate::tree::{Base, Workspace, install, joined, restore_private};
use crate::words::listed;
use crate::workflow::{Footprint, Mark, Tree};
use crate::{Error, Result, steps};

/// Gives the agents' steps that are left. `earlier` is the base of the turn that saved the work,
/// and `afresh` are the steps for an item without any.
pub(super) fn restore(
    workspace: &mut Workspace<'_>,
    earlier: &Base,
    afresh: Vec<Step>,
) -> Result<Vec<Step>> {
    let (context, workflow) = (workspace.context, &workspace.engine().workflow);
    let retry = context.state.retry.as_ref();
    let mut conflicts = Vec::new();
    if let Some(name) =
        retry.and_then(|retry| retry.saved_ref.as_ref()).or(context.inherited.as_ref())
    {
        let Some(saved) = workspace.repo()?.saved(name)? else {
            context.remark(format!(
                "its saved work `{name}` is not in this repository, so it starts afresh"
            ));
            return Ok(afresh);
        };
        conflicts = restore_files(workspace, earlier, &saved)?;
    }
    workspace.mark(Mark::Restored)?;

    // A run that was adopted without its journal has no steps at all for the item.
    let is_known = context.state.remaining().next().is_some();
    let unproven = context.state.remaining().filter(|step| steps::is_workflows(step)).cloned();
    let mut left = workflow.steps_left(&workspace.site(), is_known.then(|| unproven.collect()))?;
    let needs_fix = if !conflicts.is_empty() {
        Some(format!("Work that has landed since conflicts with this in: {}", listed(&conflicts)))
    } else if context.state.remaining().any(|step| step.name == steps::AUDIT)
        && left.is_empty()
        && let Some(current) = context.state.current()
        // An audit that had only to wait has refused nothing.
        && (current.step.name == steps::FIX || current.step.name == steps::AUDIT && current.failures > 0)
    {
        let refusal = current.feedback.as_deref().unwrap_or_default();
        retry.map(|retry| match retry.reason.contains(refusal) {
            true => retry.reason.clone(),
            false => format!("{}\n{refusal}", retry.reason),
        })
    } else if left.is_empty() && workspace.repo.is_some() {
        let missing = missing_work(workspace, &workspace.footprint()?, &workspace.changes()?);
        missing.map(|refusal| retry.map_or_else(|| refusal.to_string(), |it| it.reason.clone()))
    } else {
        None
    };
    if needs_fix.is_some() {
        let mut fix = steps::fix(Tries::Total(1));
        fix.feedback = needs_fix;
        left.insert(0, fix);
    }
    if context.state.remaining().any(|step| step.name == steps::AUDIT) {
        left.push(steps::audit(1));
    }
    review_without_lost_footing(&context.state.lost_footing, &mut left, afresh);
    Ok(left)
}

/// A review of work that stood on another item's code says nothing of it without that code.
fn review_without_lost_footing(lost: &[ItemId], left: &mut Vec<Step>, afresh: Vec<Step>) {
    if lost.is_empty() {
        return;
    }
    if !left.iter().any(steps::is_review) {
        let own = afresh.into_iter().rfind(|step| step.name == steps::REVIEW);
        left.push(own.unwrap_or_else(|| steps::audit(1)));
    }
    let names: Vec<_> = lost.iter().map(ItemId::as_str).collect();
    let warning = format!(
        "This work was built on the code of {}, which was skipped and is not in the tree. It must do without that code.",
        listed(&names)
    );
    for step in left {
        let earlier = step.feedback.take().map(|earlier| format!("\n{earlier}"));
        step.feedback = Some(format!("{warning}{}", earlier.unwrap_or_default()));
    }
}

/// Gives the files in conflict.
fn restore_files(
    workspace: &mut Workspace<'_>,
    earlier: &Base,
    saved: &Saved,
) -> Result<Vec<Utf8PathBuf>> {
    let (engine, repo, footprint) =
        (workspace.engine(), workspace.repo()?.clone(), workspace.footprint()?);
    let is_repeat = earlier.turn == workspace.base.turn;
    let history_is_here = workspace.context.inherited.is_none()
        && !earlier.aside.as_ref().is_some_and(|aside| aside.history_is_only_saved);
    let mut leave_out = engine.files.shared_paths();
    leave_out.extend(footprint.history.iter().filter(|_| history_is_here).cloned());

    // People often answer in the item's own file. Their text is kept, and goes into its commit.
    let base = &mut workspace.base;
    let answered = base.git.users.extract_if(.., |path, _| is_under(path, &footprint.own));
    base.borrowed.extend(answered);
    leave_out.extend(base.borrowed.keys().filter(|path| is_under(path, &footprint.own)).cloned());
    if !is_repeat {
        base.messages.clone_from(&earlier.messages);
    }
    if let Some(head) =
        saved.head().filter(|head| repo.resolve(head.as_str()).is_ok_and(|it| it.is_some()))
    {
        collect_messages(&mut base.messages, &repo, saved.base().as_slice(), head)?;
    }
    if base.lane.is_none() {
        // Ignored files never left the checkout, and may have been changed there since.
        let stayed =
            saved.ignored(&repo).into_iter().filter(|path| repo.root().join(path).exists());
        leave_out.extend(stayed.filter(|path| !is_under(path, &footprint.own)));
        workspace.save_base()?;
    }

    let mut conflicts = repo.restore(saved, &leave_out)?;
    automator_git::restore_inner_work(&repo, engine.checkout()?, saved.inner())?;
    restore_private(&repo, &engine.folder, saved)?;
    join_shared(workspace, earlier, saved, &footprint)?;
    // What has landed stands for history, which an earlier run has committed since it saved the
    // work, and for a cache, which either side could have made.
    let keeps_landed = |Conflict { path, .. }: &mut Conflict| {
        is_under(path, &footprint.history)
            || footprint.caches.iter().any(|cache| path.starts_with(&cache.path))
    };
    for Conflict { path, .. } in conflicts.extract_if(.., keeps_landed) {
        let head = workspace.base.git.head.as_ref().ok_or(Error::NoCommit)?;
        put(&repo.root().join(&path), repo.file_at(head, &path)?.as_deref())?;
    }
    conflicts.retain(|conflict| !workspace.is_shared_or_cache(&conflict.path, &footprint));
    if let Some((base, landed)) = saved.base().zip(workspace.base.git.head.clone()) {
        conflicts =
            settle(workspace, conflicts, &Sides { base, landed: &landed, work: &saved.commit })?;
    }
    if workspace.base.lane.is_some() {
        let stale = earlier.stale_locks.keys().map(|path| (path.clone(), repo.fingerprint(path)));
        workspace.base.stale_locks.extend(stale);
    }
    let paths: Vec<_> = conflicts.iter().map(|conflict| conflict.path.clone()).collect();
    // A person has asked for this try, so a fix is trusted with a conflict that has no markers.
    conflicts.retain(|conflict| conflict.marked);
    workspace.base.unmerged = (!conflicts.is_empty()).then(|| saved.reference.clone());
    workspace.base.conflicts = conflicts;
    if let Some(commit) = workspace.base.git.head.clone().filter(|_| paths.is_empty()) {
        install(workspace, &commit, &workspace.changes()?.work, false)?;
    }
    Ok(paths)
}

/// Makes the saved turn's changes to the shared files again. Those that hold marks are left to the
/// workflow, unless its footprint asks for them.
fn join_shared(
    workspace: &Workspace<'_>,
    earlier: &Base,
    saved: &Saved,
    footprint: &Footprint,
) -> Result<()> {
    let repo = workspace.repo()?;
    let comes_back = |path| footprint.restores_marks || !footprint.marks.contains(path);
    for file in workspace.engine().files.shared.iter().filter(|it| comes_back(&it.path)) {
        let (path, place) = (&file.path, workspace.root().join(&file.path));
        let Some(left) = repo.file_at(&saved.commit, path)? else { continue };
        let got = match (earlier.given.get(path), saved.base()) {
            (Some(bytes), _) => Some(bytes.to_vec()),
            (None, Some(base)) => repo.file_at(base, path)?,
            (None, None) => None,
        };
        let now = automator_fs::read_if_present(&place)?;
        put(&place, joined(file, got, Some(left), now).as_deref())?;
    }
    Ok(())
}
