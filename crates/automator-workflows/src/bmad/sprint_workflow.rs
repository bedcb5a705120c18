//! Answers the engine for a sprint, by handing each question to its pipeline or retrospective.

use automator_core::{Item, Outcome, Plan, Step};
use automator_truth::bmad::Status;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings::Names;
use super::sprint::{Notes, Part, names};
use super::{Pipeline, Sprint, joins};
use crate::file_copy::FileCopy;
use crate::{
    Assignment, Brief, Copies, End, Files, Message, Opening, Result, Site, Subject, Workflow,
};

#[derive(Serialize, Deserialize)]
struct Before {
    board: FileCopy,
    step: Value,
}

impl Workflow for Sprint {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.items.clone())?)
    }

    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening> {
        let board = self.board(tree)?;
        let story = match self.part(item)? {
            Part::Story(story) => story,
            Part::Retrospective { epic } => return self.open_retrospective(&board, epic),
        };
        let row = self.row(&board, story)?;
        let mut notes = Notes { status: row.written.clone(), ..Notes::default() };
        notes.epic_status =
            story.epic.as_deref().and_then(|epic| board.epic(epic)).map(|row| row.written.clone());
        if let Some(path) = self.story_files(tree, story)?.into_iter().next() {
            let text = super::build::read_text(tree, &path)?;
            notes.file = Some((path, text));
        }
        let text = notes.file.as_ref().map_or("", |(_, text)| text.trim());
        let is_built = self.pipeline == Pipeline::Build && super::build::is_done(text);
        // A file that another story's agent wrote on the side has had no create step of its own.
        let is_stray = row.status == Status::Backlog && story.files.is_empty();
        let steps =
            self.steps(story, row.status, !text.is_empty() && !is_stray, is_built && !is_stray);
        let is_odd = steps.is_empty() && row.status != Status::Done;
        let skipped = is_odd
            .then(|| format!("{} is `{}` on the board, so it is not run", story.key, row.written));
        let notes = if steps.is_empty() { Value::Null } else { serde_json::to_value(notes)? };
        Ok(Opening { steps, notes, skipped, remark: None })
    }

    fn steps_left(&self, site: &Site<'_>) -> Result<Option<Vec<Step>>> {
        let (Part::Story(story), Pipeline::Classic) = (self.part(site.item)?, self.pipeline) else {
            return Ok(None);
        };
        let status = self.proven_status(site.tree.root(), story)?;
        Ok(status.map(|status| self.steps(story, status, true, false)))
    }

    fn reopen(&self, site: &Site<'_>, left: Vec<Step>) -> Result<Vec<Step>> {
        let (Part::Story(story), Pipeline::Classic) = (self.part(site.item)?, self.pipeline) else {
            return Ok(left);
        };
        let left = self.with_undone_steps(site, story, left)?;
        match left.first().map(|step| step.name.as_str()) {
            Some("create") | None => {}
            Some("dev") => self.settle(site, story, "in-progress")?,
            Some(_) => self.settle(site, story, "review")?,
        }
        Ok(left)
    }

    fn position(&self, site: &Site<'_>) -> Result<String> {
        let Part::Story(story) = self.part(site.item)? else { return Ok(String::new()) };
        Ok(format!("`{}` on the board", self.row(&*self.board(site.tree.root())?, story)?.written))
    }

    fn has_work_left(&self, item: &Item) -> bool {
        matches!(self.part(item), Ok(Part::Story(story)) if story.status.is_runnable())
    }

    fn is_closed(&self, item: &Item) -> bool {
        matches!(self.part(item), Ok(Part::Story(story)) if matches!(story.status, Status::Done | Status::Retired))
    }

    fn subject(&self, site: &Site<'_>) -> Result<Subject> {
        Ok(match self.part(site.item)? {
            Part::Retrospective { epic } => Subject { name: epic.to_owned(), file: None },
            Part::Story(story) => Subject {
                name: story.key.clone(),
                file: self.story_files(site.tree.root(), story)?.into_iter().next(),
            },
        })
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        // Nothing is spent, and no copy is taken, of a board that cannot be read.
        let board = self.board(site.tree.root())?;
        let mut brief = match (self.part(site.item)?, self.pipeline) {
            (Part::Retrospective { epic }, _) => self.brief_retrospective(site, epic)?,
            (Part::Story(story), Pipeline::Classic) => {
                self.brief_classic(site, story, &board, attempt.step)?
            }
            (Part::Story(story), Pipeline::Build) => {
                self.build(site, story)?.brief(site, attempt)?
            }
        };
        brief.before = serde_json::to_value(Before {
            board: self.copy_board(site.tree.root())?,
            step: brief.before.take(),
        })?;
        Ok(brief)
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        let (root, before) = (site.tree.root(), Before::deserialize(end.before)?);
        let end = &End { before: &before.step, ..end.clone() };
        let story = match self.part(site.item)? {
            Part::Story(story) => story,
            Part::Retrospective { epic } => {
                return self.judge_retrospective(
                    root,
                    epic,
                    &*self.guard_board(root, "", &before.board, end)?,
                    end,
                );
            }
        };
        let board = self.guard_board(root, &story.key, &before.board, end)?;
        if self.pipeline == Pipeline::Classic {
            return self.judge_classic(site, story, &board, attempt.step, end);
        }
        // The board is ours here, and moves only with the commit.
        self.retract(site)?;
        self.build(site, story)?.judge(site, attempt, end)
    }

    fn watch(&self, site: &Site<'_>) -> Result<Value> {
        Ok(serde_json::to_value(self.copy_board(site.tree.root())?)?)
    }

    fn guard(&self, site: &Site<'_>, end: &End<'_>) -> Result<()> {
        self.guard_board(
            site.tree.root(),
            &self.subject(site)?.name,
            &FileCopy::deserialize(end.before)?,
            end,
        )?;
        self.retract(site)
    }

    fn doubt(&self, site: &Site<'_>, changed: &[Utf8PathBuf]) -> Result<Option<String>> {
        match (self.part(site.item)?, self.pipeline) {
            (Part::Story(story), Pipeline::Classic) => {
                Ok(self.undone_step(site, story, changed)?.map(|(_, reason)| reason))
            }
            _ => Ok(None),
        }
    }

    fn finish(&self, site: &Site<'_>) -> Result<Message> {
        match self.part(site.item)? {
            Part::Story(story) => self
                .settle(site, story, "done")
                .map(|()| self.settings.message(Names { id: &story.item, ..names(story) })),
            Part::Retrospective { epic } => self.finish_retrospective(site.tree.root(), epic),
        }
    }

    fn retract(&self, site: &Site<'_>) -> Result<()> {
        match (self.part(site.item)?, self.pipeline) {
            (Part::Story(story), Pipeline::Classic) => self.settle(site, story, "review"),
            (Part::Story(story), Pipeline::Build) => {
                self.settle(site, story, &Notes::deserialize(site.notes)?.status)
            }
            (Part::Retrospective { .. }, _) => Ok(()),
        }
    }

    fn files(&self, site: &Site<'_>) -> Result<Files> {
        let own = match self.part(site.item)? {
            Part::Story(story) => self.story_files(site.tree.root(), story)?,
            Part::Retrospective { epic } => self.retrospective_files(site.tree.root(), epic)?,
        };
        // People may have edited other rows, so the board is put back by row and not by git.
        Ok(Files { own, kept: vec![self.project.board_file.clone()] })
    }

    fn put_back(&self, site: &Site<'_>, _reason: &str) -> Result<()> {
        let story = match self.part(site.item)? {
            Part::Story(story) => story,
            Part::Retrospective { epic } => {
                return self.put_back_retrospective(site.tree.root(), epic);
            }
        };
        let (root, notes) = (site.tree.root(), Notes::deserialize(site.notes)?);
        let board = self.board(root)?;
        self.set_row(root, self.row(&board, story)?, &notes.status)?;
        if let Some((row, was)) = story
            .epic
            .as_deref()
            .and_then(|epic| board.epic(epic))
            .zip(notes.epic_status)
            .filter(|(row, _)| row.status == Status::Done)
        {
            self.set_row(root, row, &was)?;
        }
        super::build::put_back_ignored(site, &self.story_files(root, story)?, notes.file.as_ref())
    }

    fn shared_files(&self) -> Vec<Utf8PathBuf> {
        let folder = &self.project.config.classic.implementation;
        vec![
            self.project.board_file.clone(),
            folder.join("tests/test-summary.md"),
            folder.join("deferred-work.md"),
        ]
    }

    fn join(&self, path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
        match path.file_name() {
            _ if *path == self.project.board_file => joins::board(path, copies),
            Some("deferred-work.md") => joins::appended(copies),
            _ => copies.lane.to_vec(),
        }
    }
}
