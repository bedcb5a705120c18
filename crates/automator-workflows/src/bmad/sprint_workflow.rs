//! Answers the engine for a sprint, by handing each question to its pipeline or retrospective.

use automator_core::{Item, Outcome, Plan, Step};
use automator_truth::bmad::{Status, Story};
use camino::Utf8Path;
use serde::Deserialize;
use serde_json::json;

use super::claims::{self, Earlier};
use super::settings::Names;
use super::sprint::{Notes, Part, TEST_SUMMARY, names};
use super::{Pipeline, Sprint, build};
use crate::file_copy::FileCopy;
use crate::{
    Assignment, Brief, Cache, End, FileSet, Footprint, Mark, Opening, Result, Site, Standing,
    State, Subject, Workflow, others,
};

/// The key under which a brief keeps what its step's proof must know.
const STEP: &str = "step";
/// The key under which a brief says that its step writes the story's file anew.
const CREATES: &str = "creates";

impl Workflow for Sprint {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.items.clone())?)
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let board = self.board(root)?;
        let standing = |item: &&Item| {
            let row = match self.part(item) {
                Ok(Part::Story(story)) => board.story(&story.key),
                _ => None,
            };
            let Some(row) = row else { return Standing::new(State::Unknown, "") };
            let state = match row.status {
                Status::Done | Status::Retired => State::Closed,
                status if status.is_runnable() => State::Open,
                _ => State::Unknown,
            };
            Standing::new(state, format!("`{}` on the board", row.written))
        };
        Ok(items.iter().map(standing).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let mut footprint = match self.part(site.item)? {
            Part::Story(story) => story_footprint(self, site, story)?,
            Part::Retrospective { epic } => self.retrospective_footprint(site.tree.root(), epic)?,
        };
        // People may have edited other rows, so the board is put back by row and not by git.
        footprint.history = vec![self.project.board_file.clone()];
        footprint.marks = vec![self.project.board_file.clone()];
        if let Part::Story(story) = self.part(site.item)? {
            footprint.marks.extend(footprint.own.iter().cloned());
            footprint.marks.extend(self.files_of_others(&story.key).cloned());
        }
        Ok(footprint)
    }

    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening> {
        let board = self.board(root)?;
        let story = match self.part(item)? {
            Part::Story(story) => story,
            Part::Retrospective { epic } => return Ok(self.open_retrospective(&board, epic)),
        };
        let row = self.row(&board, story)?;
        let mut notes = Notes { status: row.written.clone(), ..Notes::default() };
        notes.epic_status =
            story.epic.as_deref().and_then(|epic| board.epic(epic)).map(|row| row.written.clone());
        if let Some(path) = self.story_files(root, story)?.into_iter().next() {
            let copy = FileCopy::read(root, &path)?;
            notes.file = Some((path, copy));
        }
        let text = notes.file.as_ref().map(|(_, copy)| copy.text()).unwrap_or_default();
        let text = text.trim();
        let is_built = self.pipeline_of(story) == Pipeline::Build && build::is_done(text);
        let is_reopened = is_built && !row.status.has_reached(Status::InProgress);
        // A file that another story's agent wrote on the side has had no create step of its own.
        let is_stray =
            row.status == Status::Backlog && story.files.is_empty() && story.spec.is_none();
        let has_file = !text.is_empty() && !is_stray && !is_reopened;
        let steps = self.steps(story, row.status, has_file, is_built && !is_reopened);
        Ok(match steps {
            Some(steps) => {
                let pause_after = self.settings.pause_after(&story.item, false);
                Opening::Work { steps, notes: serde_json::to_value(notes)?, pause_after }
            }
            None if row.status == Status::Done => Opening::Done(None),
            None => Opening::Skipped(format!(
                "{} is `{}` on the board, so it is not run",
                story.key, row.written
            )),
        })
    }

    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        let (Part::Story(story), root) = (self.part(site.item)?, site.tree.root()) else {
            return Ok(unproven.unwrap_or_default());
        };
        if self.pipeline_of(story) == Pipeline::Build {
            let afresh = || build::steps(&self.settings, &story.item, false, false);
            let left = unproven.unwrap_or_else(afresh);
            // A story that was done before the run is only being committed.
            if site.notes["status"] == "done" {
                return Ok(left);
            }
            return self.build(site, story)?.with_undone_step(root, left);
        }
        let left = match unproven {
            Some(left) => left,
            None => match self.proven_status(root, story)? {
                Some(status) => self.classic_steps(story, status, true),
                None => self.classic_steps(story, Status::Backlog, false),
            },
        };
        self.with_undone_steps(site, story, left)
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        // Nothing is spent on a board that cannot be read.
        let board = self.board(site.tree.root())?;
        let mut brief = match self.part(site.item)? {
            Part::Retrospective { epic } => self.brief_retrospective(site, epic)?,
            Part::Story(story) if self.pipeline_of(story) == Pipeline::Classic => {
                self.brief_classic(site, story, &board, attempt.step)?
            }
            Part::Story(story) => self.build(site, story)?.brief(site, attempt)?,
        };
        brief.before = json!({ STEP: brief.before, CREATES: attempt.step.name == "create" });
        Ok(brief)
    }

    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        let (root, part) = (site.tree.root(), self.part(site.item)?);
        let in_lane = others::is_in_lane(site, self.settings.checkout.as_deref());
        if let Some(copy) = before.get(&self.project.board_file) {
            self.guard_board(root, part, in_lane, copy, end)?;
        }
        let Part::Story(story) = part else { return Ok(()) };
        if in_lane {
            for path in self.files_of_others(&story.key) {
                claims::guard_other(root, path, before, end)?;
            }
        }
        if end.before[CREATES] == true {
            Ok(())
        } else {
            keep_boxes(self, site, story, before, end)
        }
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        let (root, mut of_step) = (site.tree.root(), end.clone());
        of_step.before = &end.before[STEP];
        let board = self.board(root)?;
        match self.part(site.item)? {
            Part::Retrospective { epic } => self.judge_retrospective(root, epic, &board, &of_step),
            Part::Story(story) if self.pipeline_of(story) == Pipeline::Classic => {
                self.judge_classic(site, story, &board, attempt.step, &of_step)
            }
            Part::Story(story) => {
                // The board is ours here, and moves only with the commit.
                self.mark(site, Mark::Unproven)?;
                self.build(site, story)?.judge(site, attempt, &of_step)
            }
        }
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        let root = site.tree.root();
        let story = match (self.part(site.item)?, mark) {
            (Part::Story(story), _) => story,
            (Part::Retrospective { epic }, Mark::Done) => {
                return self.finish_retrospective(root, epic);
            }
            (Part::Retrospective { epic }, Mark::SetAside(_)) => {
                return self.put_back_retrospective(root, epic);
            }
            (Part::Retrospective { .. }, _) => return Ok(()),
        };
        match (mark, self.pipeline_of(story)) {
            (Mark::Done, _) => self.settle(site, story, "done"),
            (Mark::Unproven, Pipeline::Classic) => self.settle(site, story, "review"),
            (Mark::Unproven, Pipeline::Build) => {
                self.settle(site, story, &Notes::deserialize(site.notes)?.status)
            }
            (Mark::SetAside(_), _) => put_back(self, site, story),
            // The board went back when the work was set aside, and the story's file did not.
            (Mark::Restored, Pipeline::Classic) => match self.proven_status(root, story)? {
                Some(Status::Review) => self.settle(site, story, "review"),
                Some(_) => self.settle(site, story, "in-progress"),
                None => Ok(()),
            },
            (Mark::Restored | Mark::Skipped, _) => Ok(()),
            (Mark::Redo(change), _) => reopen(self, root, story, Some(change)),
            (Mark::Undone, _) => reopen(self, root, story, None),
        }
    }
}

fn story_footprint(sprint: &Sprint, site: &Site<'_>, story: &Story) -> Result<Footprint> {
    let (own, config) = (sprint.story_files(site.tree.root(), story)?, &sprint.project.config);
    let subject = Subject::new(&story.key, own.first().cloned());
    let message = sprint.settings.message(Names { id: &story.item, ..names(story) });
    let mut footprint = Footprint::new(subject, message);
    footprint.needs_work = !sprint.was_begun(site);
    (footprint.paperwork, footprint.own) = (sprint.paperwork(sprint.pipeline_of(story), &own), own);
    footprint.caches = build::caches(config, story.epic.as_deref());
    let path = config.classic.implementation.join(TEST_SUMMARY);
    footprint.caches.push(Cache { path, sources: Vec::new() });
    Ok(footprint)
}

fn keep_boxes(
    sprint: &Sprint,
    site: &Site<'_>,
    story: &Story,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let root = site.tree.root();
    let files = sprint.story_files(root, story)?;
    // The attempt may have renamed or removed the file.
    let mut names = files.clone();
    names.extend(Notes::deserialize(site.notes).ok().and_then(|it| it.file).map(|(path, _)| path));
    names.push(sprint.project.search.new_story_file(&story.key));
    let is_settled = |earlier: &Earlier<'_>| {
        sprint.pipeline_of(story) == Pipeline::Classic || build::is_planned(&earlier.text())
    };
    match Earlier::among(&names, before).filter(is_settled) {
        Some(earlier) => earlier.keep_boxes(root, files.first().map(AsRef::as_ref), end),
        None => Ok(()),
    }
}

fn reopen(sprint: &Sprint, root: &Utf8Path, story: &Story, change: Option<&str>) -> Result<()> {
    let file = sprint.story_files(root, story)?.into_iter().next();
    match (&file, sprint.pipeline_of(story)) {
        (Some(path), Pipeline::Classic) => super::reopen::story_file(root, path, change)?,
        (Some(path), Pipeline::Build) => super::reopen::spec(root, path, change)?,
        (None, _) => {}
    }
    let board = sprint.board(root)?;
    let epic = story.epic.as_deref().and_then(|epic| board.epic(epic));
    if let Some(row) = epic.filter(|row| row.status == Status::Done) {
        sprint.set_row(root, row, "in-progress")?;
    }
    let status = if file.is_some() { "ready-for-dev" } else { "backlog" };
    sprint.set_row(root, sprint.row(&board, story)?, status)
}

/// Gives a story's records the statuses with which it opened.
fn put_back(sprint: &Sprint, site: &Site<'_>, story: &Story) -> Result<()> {
    let (root, notes) = (site.tree.root(), Notes::deserialize(site.notes)?);
    let board = sprint.board(root)?;
    sprint.set_row(root, sprint.row(&board, story)?, &notes.status)?;
    let epic = story.epic.as_deref().and_then(|epic| board.epic(epic));
    if let Some((row, was)) = epic.filter(|row| row.status == Status::Done).zip(notes.epic_status) {
        sprint.set_row(root, row, &was)?;
    }
    build::put_back_ignored(site, &sprint.story_files(root, story)?, notes.file.as_ref())
}
