//! Takes in what people did while a run stood still. The workflow's files win.

use automator_core::{Actor, Event, ItemId, ItemState, Phase, Step};
use automator_git::Repo;
use automator_workflows::{Tree, steps};
use camino::Utf8PathBuf;

use crate::context::Context;
use crate::jobs::Workspace;
use crate::keeper::Keeper;
use crate::ledger::{CleanStop, Entry};
use crate::{Error, Result};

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
}

impl Keeper {
    /// `adopter` is the item that the user has given the tree's changes to.
    pub(crate) fn reconcile(
        &mut self,
        context: &Context,
        mut adopter: Option<ItemId>,
    ) -> Result<()> {
        self.reopen_lost_lanes(context)?;
        let open: Vec<ItemState> = self
            .ledger
            .run
            .open_items()
            .filter(|state| !state.baseline.is_null())
            .cloned()
            .collect();
        self.ledger.clean_stop.as_ref().map_or(Ok(()), |stop| context.follow_branch(stop))?;
        for state in &open {
            let adopts =
                state.lane.is_none() && adopter.take_if(|item| *item == state.item.id).is_some();
            if adopts || self.ledger.clean_stop.is_some() {
                self.reconcile_item(context, state, adopts)?;
            }
        }
        // Only what was done at a stop: after a kill, a live agent may be in the middle of the board.
        let is_undone = |state: &&ItemState| {
            state.phase == Phase::Done && context.workflow.has_work_left(&state.item)
        };
        let undone: Vec<ItemId> =
            self.ledger.run.items().filter(is_undone).map(|state| state.item.id.clone()).collect();
        if self.ledger.run.outstanding().is_empty() {
            undone.into_iter().for_each(|item| self.record(Event::ItemReopened { item }));
            if !context.work.commits() {
                self.keep_order();
            }
        }
        match adopter {
            Some(item)
                if self
                    .ledger
                    .run
                    .item(&item)
                    .is_some_and(|state| state.phase == Phase::Waiting) =>
            {
                self.note(Entry::Adopting(item))
            }
            Some(item) => {
                return Err(Error::refused(
                    format!(
                        "{item} is not open in this tree and is not waiting, so it cannot adopt changes"
                    ),
                    "name the story that is being worked on",
                ));
            }
            None => {}
        }
        Ok(())
    }

    /// A flow's open step holds no work, so it can wait for an earlier one that people unticked.
    fn keep_order(&mut self) {
        let later = self.ledger.run.items().skip_while(|state| state.is_settled()).skip(1);
        let early = later.filter(|state| state.phase == Phase::Ready);
        let early: Vec<ItemId> = early.map(|state| state.item.id.clone()).collect();
        early.into_iter().for_each(|item| self.record(Event::ItemReopened { item }));
    }

    fn reconcile_item(&mut self, context: &Context, state: &ItemState, adopts: bool) -> Result<()> {
        let (mut workspace, item) = (Workspace::of(context, state)?, state.item.id.clone());
        let (was, stop) = (workspace.footing.clone(), self.ledger.clean_stop.clone());
        if let (None, Some(repo), Some(stop)) = (state.lane, &context.repo, &stop) {
            // The user has been told that a step changed their files, and has chosen to go on.
            let was_told = self.ledger.halted.contains(&item)
                && state.current().is_some_and(|current| current.step.actor == Actor::Git);
            attribute(context, repo, stop, &mut workspace, was_told)?;
        }
        if adopts {
            workspace.footing.git.users.clear();
        }
        if workspace.footing != was {
            self.record(Event::BaselineMoved {
                item: item.clone(),
                baseline: serde_json::to_value(&workspace.footing)?,
            });
        }
        let Some(before) = stop
            .and_then(|mut stop| stop.positions.remove(&item))
            .filter(|_| state.phase == Phase::Ready)
        else {
            return Ok(());
        };
        let now = context.workflow.position(&workspace.site())?;
        if now == before {
            return Ok(());
        }
        self.record(Event::Noted {
            item: Some(item.clone()),
            message: format!("it was {before} and is now {now}, so it goes on from there"),
        });
        let opening = context.workflow.open(workspace.root(), &state.item)?;
        self.record(match opening.skipped {
            Some(reason) => Event::SetAsideStarted {
                item,
                step: state.current().map_or("", |current| current.step.name.as_str()).into(),
                reason,
            },
            None => {
                Event::StepsReplaced { item, steps: with_closing(opening.steps, state, context) }
            }
        });
        Ok(())
    }
}

/// An item that people finished by hand is still checked and committed.
fn with_closing(steps: Vec<Step>, state: &ItemState, context: &Context) -> Vec<Step> {
    let needs_closing = steps.is_empty() && context.work.commits();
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
    let mut its_own = context.workflow.files(&workspace.site())?.own;
    its_own.extend(context.workflow.shared_files());
    let baseline = &mut workspace.footing.git;
    // Their commits are no work of the item's, unless they committed its files.
    if stop.head == baseline.head && stop.touched.iter().all(|path| dirty.contains_key(path)) {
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
        let is_the_items =
            stop.touched.contains(&path) || its_own.iter().any(|own| path.starts_with(own));
        if (is_theirs && (is_new || was_told)) || (is_new && !is_the_items) {
            baseline.users.insert(path, print);
        }
    }
    Ok(())
}
