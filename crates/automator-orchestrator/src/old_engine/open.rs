//! Gives an item its tree, its baseline and its steps.

use automator_core::{Comeback, Event, Step, Tries};
use automator_git::{Baseline, Repo};
use automator_workflows::kind::listed;
use automator_workflows::{Opening, Tree, steps};
use camino::Utf8PathBuf;

use super::file_set::once;
use super::{Errand, Footing, Workspace};
use crate::error::{Error, Result};

impl Errand<'_> {
    pub(super) fn open(&self) -> Result<Event> {
        // People will mend something before the next turn, which a lane made now would not see.
        self.open_tree().inspect_err(|_| self.state.lane.iter().for_each(|_| self.remove_lane()))
    }

    fn open_tree(&self) -> Result<Event> {
        let lane = self.state.lane.map(|_| self.make_lane()).transpose()?;
        let mut footing = Footing {
            lane: lane.as_ref().map(|lane| lane.root().to_owned()),
            ..Footing::default()
        };
        let file = self.turn_folder().join("baseline.json");
        if let Some(repo) = lane.as_ref().or(self.context.repo.as_ref()) {
            footing.git = match lane {
                Some(_) => self.lane_baseline(repo)?,
                // A second look would take what the opening wrote for the user's.
                None if self.opening_may_write() => once(&file, || self.take_baseline(repo))?,
                None => self.take_baseline(repo)?,
            };
        }
        let opened = self.settle_steps(footing);
        if opened.is_err() && lane.is_none() {
            // People will mend something before the next turn, so this baseline will be stale.
            automator_fs::remove_if_present(&file)?;
        }
        let (Opening { mut steps, skipped, .. }, footing) = opened?;
        if lane.is_some() {
            self.fit_to_lane(&mut steps, &footing)?;
        }
        let item = self.state.item.id.clone();
        if let Some(reason) = skipped {
            return Ok(Event::ItemSkipped { item, reason });
        }
        if !steps.is_empty() {
            self.context.keep_good_board()?;
        }
        Ok(Event::ItemOpened { item, steps, baseline: serde_json::to_value(footing)? })
    }

    fn opening_may_write(&self) -> bool {
        self.state.comeback.is_some() || !self.context.spec.keeps_record
    }

    fn take_baseline(&self, repo: &Repo) -> Result<Baseline> {
        let mut baseline = repo.baseline(|path| self.context.records.holds(path))?;
        if self.adopts {
            baseline.users.clear();
        }
        Ok(baseline)
    }

    fn settle_steps(&self, footing: Footing) -> Result<(Opening, Footing)> {
        let mut workspace = Workspace::with(self.context, self.state, footing)?;
        let mut opening = self.context.workflow().open(workspace.root(), &self.state.item)?;
        opening.remark.take().into_iter().for_each(|remark| self.remark(remark));
        workspace.footing.notes = opening.notes.take();
        if let Some(comeback) = self.state.comeback.as_ref().filter(|_| !opening.steps.is_empty()) {
            opening.steps = self.bring_back(&mut workspace, comeback, opening.steps)?;
        } else if !opening.steps.is_empty()
            && !self.state.item.extra
            && self.state.lane.is_none()
            && self.context.loaded.needs_clean_tree
        {
            require_clean(&workspace.footing.git)?;
        }
        Ok((opening, workspace.footing))
    }

    /// Restores the saved work, and goes on at the step that failed: the others were paid for.
    fn bring_back(
        &self,
        workspace: &mut Workspace<'_>,
        comeback: &Comeback,
        afresh: Vec<Step>,
    ) -> Result<Vec<Step>> {
        let workflow = self.context.workflow();
        let mut conflicts = Vec::new();
        if let Some(name) = &comeback.saved_ref {
            let files = workflow.files(&workspace.site())?;
            // People often answer in the story's own file. Their text is kept, and goes into its commit.
            let is_own = |path: &Utf8PathBuf| files.own.iter().any(|own| path.starts_with(own));
            let answered: Vec<_> = workspace
                .footing
                .git
                .users
                .extract_if(.., |path, _| is_own(path))
                .map(|(path, _)| path)
                .collect();
            let repo = workspace.repo()?;
            let Some(saved) = repo.saved(name)? else {
                self.remark(format!(
                    "its saved work `{name}` is not in this repository, so it starts afresh"
                ));
                return Ok(afresh);
            };
            conflicts = once(&self.turn_folder().join("restored.json"), || {
                let conflicts = repo
                    .restore(&saved, &[files.kept, answered, self.joined_on_return()].concat())?;
                Ok(conflicts.into_iter().map(|conflict| conflict.path).collect())
            })?;
        }
        let mut left: Vec<Step> = self.state.remaining().cloned().collect();
        if left.is_empty() {
            // The run was adopted from its document, which names no steps.
            left = workflow.steps_left(&workspace.site())?.unwrap_or(afresh);
        }
        let mut steps = workflow.reopen(&workspace.site(), left)?;
        if let Some(first) = steps.first_mut() {
            first.feedback.get_or_insert_with(|| comeback.reason.clone());
        }
        if !conflicts.is_empty() {
            let mut fix = steps::fix(Tries::Total(1));
            fix.feedback = Some(format!(
                "Work that has landed since conflicts with this in: {}",
                listed(&conflicts)
            ));
            steps.insert(0, fix);
        }
        Ok(with_fresh_checks(steps, self.context.attempts()))
    }
}

/// The build skill would only stop at once, and that costs a launch.
fn require_clean(baseline: &Baseline) -> Result<()> {
    if baseline.users.is_empty() {
        return Ok(());
    }
    let paths = listed(&baseline.users.keys().collect::<Vec<_>>());
    Err(Error::refused(
        format!("the build skill needs a clean tree, and these have changes: {paths}"),
        "commit or stash them, then resume",
    ))
}

/// Checks that passed before a set-aside or a pause say nothing about the tree as it is now.
pub(crate) fn with_fresh_checks(mut steps: Vec<Step>, attempts: u32) -> Vec<Step> {
    let has = |name| steps.iter().position(|step| step.name == name);
    if let (None, Some(commit)) = (has(steps::VERIFY), has(steps::COMMIT)) {
        let [verify, _] = steps::closing(attempts);
        steps.insert(commit, verify);
    }
    steps
}
