//! Takes in what people did while a run stood still. The workflow's files win.

use automator_core::{Actor, Answer, Event, ItemId, ItemState, Phase};
use camino::Utf8PathBuf;

use super::Owner;
use super::direct::Direct;
use crate::file_set::{FileSet, is_under, put};
use crate::gate::{check_names, open_conflict};
use crate::jobs::find_tree;
use crate::landing::{RunBranch, catch_up};
use crate::tree::{Base, Source, Workspace, checkpoint, refresh};
use crate::words::listed;
use crate::workflow::{Opening, State, Tree};
use crate::{CleanStop, Entry, Error, Result, steps};

/// Comes first whenever a process takes charge of a run.
pub(super) fn take_up(run: &mut Direct<'_, impl Owner>) -> Result<()> {
    let (engine, stop) = (run.engine.clone(), run.progress().clean_stop.clone());
    let is_current = run.with_branch(|branch| {
        if stop.is_some() {
            branch.accept_as_it_is();
        }
        let (tip, now) = (branch.tip()?, engine.checkout()?.branch()?);
        // A branch that the user chose during a pause is the run's from here on, unless work that
        // they have not merged would be left behind.
        let was_switched =
            stop.is_some_and(|stop| stop.branch != now) && !branch.is_followed_by(now.as_deref());
        if was_switched
            && engine.checkout()?.operation_in_progress().is_none()
            && branch.is_merged(&tip)?
        {
            branch.begin()?;
            return Ok(true);
        }
        branch.bring_user_to(&tip);
        branch.is_checked_out(&tip)
    })?;
    end_wait(run)?;
    // After a kill, a live agent may be in the middle of the checkout's files.
    if is_current != Some(false) && run.progress().run.outstanding().is_empty() {
        follow_the_files(run)?;
    }
    Ok(())
}

/// Takes in what people did to the open items.
pub(super) fn end_wait(run: &mut Direct<'_, impl Owner>) -> Result<()> {
    let progress = run.progress().clone();
    if progress.clean_stop.is_none() && progress.adopting.is_none() {
        return Ok(());
    }
    for state in run.open_items() {
        let id = &state.item.id;
        let pause = Pause {
            stop: progress.clean_stop.as_ref(),
            // The user has been told that a step changed their files, and has chosen to go on.
            was_told: progress.halted.contains(id)
                && state.current().is_some_and(|it| it.step.actor == Actor::Git),
            was_stuck: progress.stuck.contains(id),
            was_halted: progress.halted.contains(id),
        };
        let events = run.with_item(&state, |context| pause.take_in(&mut find_tree(context)?))?;
        events.into_iter().for_each(|event| run.note(event));
    }
    run.note(Entry::Reconciled);
    Ok(())
}

/// Reopens what people have given work again, and drops the questions that they have settled by hand.
fn follow_the_files(run: &mut Direct<'_, impl Owner>) -> Result<()> {
    let is_at_rest = |state: &&ItemState| matches!(state.phase, Phase::Done | Phase::Aside { .. });
    let states: Vec<&ItemState> = run.progress().run.items().filter(is_at_rest).collect();
    let mut events = Vec::new();
    for (state, standing) in states.iter().zip(run.standings(&states)?) {
        let item = state.item.id.clone();
        match (&state.phase, standing.state) {
            (Phase::Done, State::Open) => events.push(Event::ItemReopened { item }),
            // The files call an item done for as long as a change to it has not landed.
            (Phase::Aside { .. }, State::Closed)
                if run.progress().record_of(&item).redo.is_none() =>
            {
                let note = Some("it was settled by hand".to_owned());
                events.push(Event::Decided { item, answer: Answer::Retry, note });
            }
            _ => {}
        }
    }
    if !events.is_empty() {
        events.extend(run.progress().reopened_extras());
    }
    events.into_iter().for_each(|event| run.note(event));
    if run.engine.repo.is_none() {
        // An open item that commits nothing holds no work, so it can wait for an earlier one that
        // people have reopened.
        let later = run.progress().run.items().skip_while(|state| state.is_settled()).skip(1);
        let early: Vec<ItemId> =
            later.filter(|it| it.phase == Phase::Ready).map(|it| it.item.id.clone()).collect();
        early.into_iter().for_each(|item| run.note(Event::ItemReopened { item }));
    }
    Ok(())
}

/// The time for which one open item stood still.
struct Pause<'a> {
    /// `None` after a kill, when nothing tells people's changes from the agent's.
    stop: Option<&'a CleanStop>,
    was_told: bool,
    /// It could not be set aside, and the user has been told that its commits will stay.
    was_stuck: bool,
    /// Its last attempt paused the run, for the user to mend something.
    was_halted: bool,
}

impl Pause<'_> {
    /// Moves the item's base, and says how it goes on.
    fn take_in(&self, workspace: &mut Workspace<'_>) -> Result<Vec<Event>> {
        let (context, was) = (workspace.context, workspace.base.clone());
        let mut events = Vec::new();
        if context.adopts {
            adopt_unwatched_edits(workspace)?;
        }
        if let Some(stop) = self.stop {
            if workspace.base.lane.is_none() && workspace.repo.is_some() {
                self.give_user_their_changes(workspace, stop)?;
            }
            if context.state.phase == Phase::Ready {
                events = onward(workspace, stop)?;
                self.take_mends(workspace)?;
            }
        }
        if context.adopts {
            workspace.base.git.users.clear();
        }
        if workspace.base != was {
            workspace.tell_base()?;
        }
        Ok(events)
    }

    /// People mend a check, a hook or a setting in their checkout, and expect the lane to have that.
    fn take_mends(&self, workspace: &mut Workspace<'_>) -> Result<()> {
        let (context, engine) = (workspace.context, workspace.engine());
        if workspace.base.lane.is_none() || workspace.base.aside.is_some() {
            return Ok(());
        }
        refresh(&Source::of(engine)?, workspace.repo()?, self.was_halted)?;
        // An agent's step may rely on its base. The commit catches up by itself.
        if self.was_halted
            && context.step_name() == steps::VERIFY
            && open_conflict(workspace)?.is_none()
        {
            let tip = RunBranch::lock(engine, &context.branch, &*context.outbox)?.tip()?;
            catch_up(workspace, &workspace.footprint()?, &tip)?;
        }
        Ok(())
    }

    /// Moves the baseline so that what people did in the checkout during the pause is theirs.
    fn give_user_their_changes(
        &self,
        workspace: &mut Workspace<'_>,
        stop: &CleanStop,
    ) -> Result<()> {
        let (engine, repo) = (workspace.engine(), workspace.repo()?.clone());
        let dirty = repo.dirty_fingerprints(&*engine.is_record)?;
        let (head, branch) = (repo.head()?, repo.branch()?);
        let its_own = [workspace.footprint()?.own, engine.files.shared_paths()].concat();
        // A person has rewritten the branch, or has been told that an agent did.
        let is_rewritten =
            (self.was_told || head != stop.head) && workspace.lost_base(head.as_ref())?.is_some();
        let baseline = &mut workspace.base.git;
        // Their commits are no work of the item's, unless they committed its code.
        let is_still_dirty =
            stop.touched.iter().all(|path| dirty.contains_key(path) || is_under(path, &its_own));
        if self.was_stuck || is_rewritten || (stop.head == baseline.head && is_still_dirty) {
            baseline.head = head;
        }
        if self.was_stuck || branch != stop.branch {
            baseline.branch = branch;
        }
        baseline.users.retain(|path, _| {
            dirty.contains_key(path) || !(self.was_told || stop.dirty.contains_key(path))
        });
        if self.was_told {
            for (path, print) in &mut baseline.unwatched_edits {
                *print = repo.fingerprint(path);
            }
        }
        for (path, print) in dirty {
            let is_new = stop.dirty.get(&path) != Some(&print);
            let is_theirs = baseline.users.contains_key(&path);
            let is_the_items = stop.touched.contains(&path) || is_under(&path, &its_own);
            if (is_theirs && (is_new || self.was_told)) || (is_new && !is_the_items) {
                baseline.users.insert(path, print);
            }
        }
        Ok(())
    }
}

/// Of the user's changes that git passes over, an item adopts only those that it has added to.
fn adopt_unwatched_edits(workspace: &mut Workspace<'_>) -> Result<()> {
    let baseline = &mut workspace.base.git;
    let Some(repo) = &workspace.repo else { return Ok(()) };
    let changed =
        baseline.unwatched_edits.extract_if(.., |path, print| repo.fingerprint(path) != *print);
    let changed: Vec<_> = changed.map(|(path, _)| path).collect();
    if !changed.is_empty() {
        repo.watch(&changed)?;
    }
    Ok(())
}

/// How an item goes on, given where its files said it was when the run stopped.
fn onward(workspace: &mut Workspace<'_>, stop: &CleanStop) -> Result<Vec<Event>> {
    let (engine, state) = (workspace.engine(), &workspace.context.state);
    let position = |root: &camino::Utf8Path| -> Result<Option<String>> {
        Ok(engine.workflow.standings(root, &[&state.item])?.pop().map(|standing| standing.position))
    };
    let item = state.item.id.clone();
    if let Some(before) = stop.checkout_positions.get(&item) {
        let was_moved = position(&engine.root).is_ok_and(|now| now.as_ref() != Some(before));
        take_edits_from_checkout(workspace, stop, was_moved)?;
    }
    let (Some(before), Some(now)) = (stop.positions.get(&item), position(workspace.root())?) else {
        return Ok(Vec::new());
    };
    if now == *before || before.is_empty() {
        return Ok(Vec::new());
    }
    let message = format!("it was {before} and is now {now}, so it goes on from there");
    let noted = Event::Noted { item: Some(item.clone()), message };
    let mut steps = match engine.workflow.open(workspace.root(), &state.item)? {
        Opening::Skipped(reason) => {
            let step = workspace.context.step_name().into();
            return Ok(vec![noted, Event::SetAsideStarted { item, step, reason }]);
        }
        Opening::Work { steps, .. } => steps,
        Opening::Done(_) => Vec::new(),
    };
    // An item that people finished by hand is still checked and committed.
    workspace.base.is_vouched_for = steps.is_empty();
    if engine.repo.is_some() {
        let pause = state.remaining().last().and_then(|commit| commit.checkpoint.clone());
        let has_checks = !check_names(workspace).is_empty();
        steps = steps::with_closing(engine, &state.item, has_checks, steps, pause);
    }
    Ok(vec![noted, Event::StepsReplaced { item, steps }])
}

/// People edit the files that they see, which are the checkout's. Their edits to the item's own
/// files reach its lane, unless the lane has changed the same file. If they have moved the item,
/// their word counts for its marks too. An item that adopts gets their other edits in the same way.
fn take_edits_from_checkout(
    workspace: &mut Workspace<'_>,
    stop: &CleanStop,
    was_moved: bool,
) -> Result<()> {
    let (engine, lane) = (workspace.engine(), workspace.repo()?.clone());
    let checkout = engine.checkout()?;
    if checkout.branch()? != stop.branch {
        return Ok(());
    }
    let theirs = Workspace::in_checkout(workspace.context, Base::default()).footprint()?;
    let mut edited: Vec<Utf8PathBuf> = Vec::new();
    let (adopts, shared) = (workspace.context.adopts, engine.files.shared_paths());
    let is_adopted =
        |path: &camino::Utf8Path| adopts && !is_under(path, &shared) && !(engine.is_record)(path);
    for (path, print) in
        checkout.dirty_fingerprints(|path| !is_under(path, &theirs.own) && !is_adopted(path))?
    {
        edited.extend((adopts || stop.dirty.get(&path) != Some(&print)).then_some(path));
    }
    // What they have committed will be merged anyway, and the next agent must read it before that.
    let mut committed = match (&stop.head, checkout.head()?) {
        (Some(was), Some(now)) => checkout.changed_between(was, &now).unwrap_or_default(),
        _ => Vec::new(),
    };
    let is_read =
        |path: &Utf8PathBuf| is_under(path, &theirs.own) || is_under(path, &engine.files.planning);
    committed.retain(|path| is_read(path) && !shared.contains(path) && !edited.contains(path));
    if edited.is_empty() && committed.is_empty() && !was_moved {
        return Ok(());
    }
    let (_, inventory) = checkpoint(workspace, &workspace.footprint()?)?;
    let (mut edited, clashing): (Vec<_>, Vec<_>) =
        edited.into_iter().partition(|path| was_moved || !inventory.changes.work.contains(path));
    if !clashing.is_empty() {
        workspace.context.remark(format!(
            "its lane has changed these too, so your edits stay in your checkout: {}",
            listed(&clashing)
        ));
    }
    if was_moved {
        // What they committed, or what git ignores.
        let own = FileSet::read(&engine.root, &theirs.own)?;
        edited.extend(own.paths().filter(|path| !lane.root().join(path).exists()).cloned());
    }
    let base = &mut workspace.base;
    for path in committed.into_iter().filter(|path| !inventory.changes.work.contains(path)) {
        put(
            &lane.root().join(&path),
            checkout.file_at(&checkout.head()?.ok_or(Error::NoCommit)?, &path)?.as_deref(),
        )?;
        if !is_under(&path, &theirs.own) {
            base.git.scaffolding.insert(path.clone(), Some(lane.fingerprint(&path)));
        }
    }
    for path in edited {
        let bytes = automator_fs::read_if_present(&engine.root.join(&path))?;
        put(&lane.root().join(&path), bytes.as_deref())?;
        base.borrowed.insert(path.clone(), checkout.fingerprint(&path));
    }
    for path in
        engine.files.shared_paths().into_iter().filter(|it| was_moved && theirs.marks.contains(it))
    {
        let bytes = automator_fs::read(&engine.root.join(&path))?;
        put(&lane.root().join(&path), Some(&bytes))?;
        base.git.scaffolding.insert(path.clone(), None);
        base.given.insert(path, bytes);
    }
    Ok(())
}
