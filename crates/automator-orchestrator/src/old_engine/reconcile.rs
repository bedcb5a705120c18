//! Takes in what people did while a run stood still. The workflow's files win.

use automator_core::{Actor, Answer, Event, ItemId, ItemState, Phase, Step};
use automator_git::{Baseline, Repo};
use automator_workflows::{Tree, steps};
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::old_engine::{Workspace, with_fresh_checks};
use crate::plan::context::Context;
use crate::record::journal::{CleanStop, Entry};
use crate::record::writer::RunWriter;

impl Context {
    /// The dirty paths that differ from those at the stop: the open item's, and the others.
    pub(crate) fn changes_since(
        &self,
        stop: &CleanStop,
    ) -> Result<(Vec<Utf8PathBuf>, Vec<Utf8PathBuf>)> {
        let Some(repo) = &self.repo else { return Ok(Default::default()) };
        let dirty = repo.dirty_fingerprints(|path| self.records.holds(path))?;
        let changed = dirty.into_iter().filter(|(path, print)| stop.dirty.get(path) != Some(print));
        Ok(changed.map(|(path, _)| path).partition(|path| stop.touched.contains(path)))
    }

    /// The open item's files that were uncommitted at the stop, and that no commit has taken since.
    pub(crate) fn vanished_since(&self, stop: &CleanStop) -> Result<Vec<Utf8PathBuf>> {
        let Some(repo) = &self.repo else { return Ok(Vec::new()) };
        let mut baseline = Baseline::default();
        (baseline.head, baseline.branch) = (stop.head.clone(), stop.branch.clone());
        let (there, shared) =
            (repo.changes_since(&baseline, |_| false)?.work, self.workflow().shared_files());
        let is_gone = |path: &&Utf8PathBuf| {
            stop.dirty.contains_key(*path) && !there.contains(path) && !shared.contains(path)
        };
        Ok(stop.touched.iter().filter(is_gone).cloned().collect())
    }
}

impl RunWriter {
    /// `adopter` is the item that the user has given the tree's changes to.
    pub(crate) fn reconcile(&mut self, context: &Context, adopter: Option<ItemId>) -> Result<()> {
        self.reopen_lost_lanes(context)?;
        if let Some(item) = self.reconcile_open_items(context, adopter)? {
            if self.run_state.run.item(&item).is_none_or(|state| state.phase != Phase::Waiting) {
                let cause = format!(
                    "{item} is not open in this tree and is not waiting, so it cannot adopt changes"
                );
                return Err(Error::refused(cause, "name the story that is being worked on"));
            }
            self.note(Entry::Adopting(item));
        }
        // After a kill, a live agent may be in the middle of the board.
        if self.run_state.run.outstanding().is_empty() {
            self.follow_the_files(context);
        }
        Ok(())
    }

    /// Gives `adopter` back unless it is open in the user's tree.
    pub(crate) fn reconcile_open_items(
        &mut self,
        context: &Context,
        mut adopter: Option<ItemId>,
    ) -> Result<Option<ItemId>> {
        let open: Vec<ItemState> = self
            .run_state
            .run
            .open_items()
            .filter(|state| !state.baseline.is_null())
            .cloned()
            .collect();
        self.run_state.clean_stop.as_ref().map_or(Ok(()), |stop| context.follow_branch(stop))?;
        for state in &open {
            let adopts =
                state.lane.is_none() && adopter.take_if(|item| *item == state.item.id).is_some();
            if adopts || self.run_state.clean_stop.is_some() {
                self.reconcile_item(context, state, adopts)?;
            }
        }
        if self.run_state.clean_stop.is_some() {
            self.note(Entry::Reconciled);
        }
        Ok(adopter)
    }

    /// Reopens what people have given work again, and drops the questions that they have settled by hand.
    fn follow_the_files(&mut self, context: &Context) {
        let event = |state: &ItemState| {
            let item = state.item.id.clone();
            match state.phase {
                Phase::Done if context.workflow().has_work_left(&state.item) => {
                    Some(Event::ItemReopened { item })
                }
                Phase::Aside { .. } if context.workflow().is_closed(&state.item) => {
                    Some(Event::Decided {
                        item,
                        answer: Answer::Retry,
                        note: Some("it was settled by hand".to_owned()),
                    })
                }
                _ => None,
            }
        };
        let events: Vec<Event> = self.run_state.run.items().filter_map(event).collect();
        if !events.is_empty() {
            events.into_iter().for_each(|event| self.record(event));
            self.reopen_skipped_extras();
        }
        if !context.spec.commits {
            self.keep_order();
        }
    }

    /// A flow's open step holds no work, so it can wait for an earlier one that people unticked.
    fn keep_order(&mut self) {
        let later = self.run_state.run.items().skip_while(|state| state.is_settled()).skip(1);
        let early = later.filter(|state| state.phase == Phase::Ready);
        let early: Vec<ItemId> = early.map(|state| state.item.id.clone()).collect();
        early.into_iter().for_each(|item| self.record(Event::ItemReopened { item }));
    }

    fn reconcile_item(&mut self, context: &Context, state: &ItemState, adopts: bool) -> Result<()> {
        let (mut workspace, item) = (Workspace::of(context, state)?, state.item.id.clone());
        let (was, stop) = (workspace.footing.clone(), self.run_state.clean_stop.clone());
        if let (None, Some(repo), Some(stop)) = (state.lane, &context.repo, &stop) {
            // The user has been told that a step changed their files, and has chosen to go on.
            let was_told = self.run_state.halted.contains(&item)
                && state.current().is_some_and(|current| current.step.actor == Actor::Git);
            attribute(context, repo, stop, &mut workspace, was_told)?;
            if self.run_state.stuck.contains(&item) {
                (workspace.footing.git.head, workspace.footing.git.branch) =
                    (repo.head()?, repo.branch()?);
            }
        }
        if adopts {
            workspace.footing.git.users.clear();
        }
        let before = stop
            .and_then(|mut stop| stop.positions.remove(&item))
            .filter(|_| state.phase == Phase::Ready);
        let events =
            before.map(|before| onward(context, state, &mut workspace, &before)).transpose()?;
        if workspace.footing != was {
            self.record(Event::BaselineMoved {
                item,
                baseline: serde_json::to_value(&workspace.footing)?,
            });
        }
        events.into_iter().flatten().for_each(|event| self.record(event));
        Ok(())
    }
}

/// How an item goes on, given where its files said it was `before` the run stopped.
fn onward(
    context: &Context,
    state: &ItemState,
    workspace: &mut Workspace<'_>,
    before: &str,
) -> Result<Vec<Event>> {
    let (item, now) = (state.item.id.clone(), context.workflow().position(&workspace.site())?);
    if now == before {
        return Ok(checked_again(context, state)
            .map(|steps| Event::StepsReplaced { item, steps })
            .into_iter()
            .collect());
    }
    let message = format!("it was {before} and is now {now}, so it goes on from there");
    let opening = context.workflow().open(workspace.root(), &state.item)?;
    workspace.footing.is_vouched_for = opening.steps.is_empty();
    let step = state.current().map_or("", |current| current.step.name.as_str()).into();
    Ok(vec![
        Event::Noted { item: Some(item.clone()), message },
        match opening.skipped {
            Some(reason) => Event::SetAsideStarted { item, step, reason },
            None => {
                Event::StepsReplaced { item, steps: with_closing(opening.steps, state, context) }
            }
        },
    ])
}

/// People edit the tree during a pause at the commit, so the checks run again first.
fn checked_again(context: &Context, state: &ItemState) -> Option<Vec<Step>> {
    let commit =
        state.current().filter(|current| current.step.actor == Actor::Git && !state.item.extra)?;
    let mut step = commit.step.clone();
    if commit.failures > 1 && state.lane.is_none() {
        // The hook has had its one fix.
        step.repairs.clear();
    }
    Some(with_fresh_checks(vec![step], context.attempts()))
}

/// An item that people finished by hand is still checked and committed.
fn with_closing(steps: Vec<Step>, state: &ItemState, context: &Context) -> Vec<Step> {
    let needs_closing = steps.is_empty() && context.spec.commits;
    let mut steps = if needs_closing { steps::closing(context.attempts()).to_vec() } else { steps };
    // The commit as it was fitted to this item's lane.
    if let (Some(last), Some(commit)) = (steps.last_mut(), state.remaining().last())
        && last.name == commit.name
    {
        last.clone_from(commit);
    }
    steps
}

/// Moves the baseline so that what people did during the pause is theirs.
fn attribute(
    context: &Context,
    repo: &Repo,
    stop: &CleanStop,
    workspace: &mut Workspace<'_>,
    was_told: bool,
) -> Result<()> {
    let dirty = repo.dirty_fingerprints(|path| context.records.holds(path))?;
    let (head, branch) = (repo.head()?, repo.branch()?);
    let mut its_own = context.workflow().files(&workspace.site())?.own;
    its_own.extend(context.workflow().shared_files());
    let is_own = |path: &Utf8PathBuf| its_own.iter().any(|own| path.starts_with(own));
    // A person has rewritten the branch, or has been told that an agent did.
    let is_rewritten =
        (was_told || head != stop.head) && workspace.lost_baseline(head.as_ref())?.is_some();
    let baseline = &mut workspace.footing.git;
    // Their commits are no work of the item's, unless they committed its code.
    let is_still_dirty = stop.touched.iter().all(|path| dirty.contains_key(path) || is_own(path));
    if is_rewritten || (stop.head == baseline.head && is_still_dirty) {
        baseline.head = head;
    }
    if branch != stop.branch {
        baseline.branch = branch;
    }
    baseline
        .users
        .retain(|path, _| dirty.contains_key(path) || !(was_told || stop.dirty.contains_key(path)));
    for (path, print) in dirty {
        let is_new = stop.dirty.get(&path) != Some(&print);
        let is_theirs = baseline.users.contains_key(&path);
        let is_the_items = stop.touched.contains(&path) || is_own(&path);
        if (is_theirs && (is_new || was_told)) || (is_new && !is_the_items) {
            baseline.users.insert(path, print);
        }
    }
    Ok(())
}
