//! The stories of a board as a workflow. The steps' own prompts and proofs are in the modules beside it.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{Actor, Item, ItemId, Outcome, Plan, Step};
use automator_text::Diagnostic;
use automator_truth::bmad::{Board, Project, Row, Status, Story};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::board::BoardCopy;
use super::build::Build;
use super::settings::Names;
use super::{Pipeline, Scope, Settings, joins};
use crate::{
    Assignment, Brief, Copies, End, Files, Message, Opening, Result, Site, Subject, Workflow,
};

/// The selected stories of a board, and their epics' retrospectives.
pub struct Sprint {
    pub(super) project: Project,
    pub(super) settings: Settings,
    /// The board keys of the run's stories.
    pub(super) keys: BTreeSet<String>,
    pipeline: Pipeline,
    uncommitted: BTreeSet<String>,
    /// Each story of the board by its item name. One that has left the range may still be open.
    places: BTreeMap<String, usize>,
    items: Vec<Item>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Story(&'a Story),
    Retrospective { epic: &'a str },
}

/// A story's records when it opened.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Notes {
    pub status: String,
    pub epic_status: Option<String>,
    pub file: Option<(Utf8PathBuf, String)>,
}

#[derive(Serialize, Deserialize)]
struct Before {
    board: BoardCopy,
    step: Value,
}

impl Sprint {
    /// Plans the stories of `scope`.
    pub fn new(
        project: Project,
        pipeline: Pipeline,
        scope: &Scope,
        settings: Settings,
    ) -> Result<Self> {
        let selected = project.resolve_range(&scope.range)?;
        let graph = project.graph(&selected, &scope.graph)?;
        let stories: Vec<Story> = selected.into_iter().cloned().collect();
        let mut sprint = Self {
            keys: stories.iter().map(|story| story.key.clone()).collect(),
            uncommitted: scope.uncommitted.clone(),
            places: project
                .stories()
                .iter()
                .enumerate()
                .map(|(place, story)| (story.item.clone(), place))
                .collect(),
            items: Vec::new(),
            warnings: graph.warnings,
            project,
            settings,
            pipeline,
        };
        let mut epics: BTreeMap<&str, Vec<ItemId>> = BTreeMap::new();
        for story in stories.iter().filter(|story| !scope.finished.contains(&story.item)) {
            story
                .epic
                .iter()
                .for_each(|epic| epics.entry(epic).or_default().push(story.item.as_str().into()));
        }
        for story in &stories {
            sprint.add_story(story, graph.depends_on.get(&story.item).map_or(&[], Vec::as_slice));
            let Some((epic, members)) =
                story.epic.as_deref().and_then(|epic| epics.get_key_value(epic))
            else {
                continue;
            };
            if members.last().is_some_and(|last| *last == story.item.as_str()) {
                sprint.add_retrospective(epic, members);
            }
        }
        Ok(sprint)
    }

    /// What the user should know about the dependencies.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The epic whose retrospective an item is, if it is one.
    pub fn epic_of_retrospective(item: &ItemId) -> Option<&str> {
        item.as_str().strip_prefix("epic-")?.strip_suffix("-retrospective")
    }

    fn add_story(&mut self, story: &Story, needs: &[String]) {
        let mut item = Item::new(story.item.as_str(), &story.title);
        item.after = needs.iter().map(|need| need.as_str().into()).collect();
        let steps = self.steps(story, story.status, !story.files.is_empty(), false);
        item.expected = steps
            .into_iter()
            .filter(|step| step.actor == Actor::Agent)
            .map(|step| step.name)
            .collect();
        self.items.push(item);
    }

    fn add_retrospective(&mut self, epic: &str, members: &[ItemId]) {
        let mut item = Item::new(
            format!("epic-{epic}-retrospective"),
            format!("Retrospective of epic {epic}"),
        );
        (item.after, item.extra, item.expected) = (members.to_vec(), true, vec!["retro".into()]);
        self.items.push(item);
    }

    fn steps(&self, story: &Story, status: Status, has_file: bool, is_built: bool) -> Vec<Step> {
        let closing = self.settings.closing(&story.item, false);
        let work = match (status, self.pipeline) {
            (Status::Done, _) if self.uncommitted.contains(&story.item) => Vec::new(),
            _ if !status.is_runnable() => return Vec::new(),
            (_, Pipeline::Classic) => self.classic_steps(story, status, has_file),
            (_, Pipeline::Build) => super::build::steps(
                &self.settings,
                &story.item,
                !has_file && self.settings.pause_after_plan,
                is_built,
            ),
        };
        work.into_iter().chain(closing).collect()
    }

    fn part<'a>(&'a self, item: &'a Item) -> Result<Part<'a>> {
        let story = self
            .places
            .get(item.id.as_str())
            .map(|place| Part::Story(&self.project.stories()[*place]));
        let retrospective =
            Self::epic_of_retrospective(&item.id).map(|epic| Part::Retrospective { epic });
        let gone = || {
            Diagnostic::new(format!("`{}` is no longer on the board", item.id))
                .in_file(&self.project.board_file)
        };
        story.or(retrospective).ok_or_else(|| gone().with_hint("put it back").into())
    }

    pub(super) fn row<'a>(&self, board: &'a Board, story: &Story) -> Result<&'a Row> {
        board.story(&story.key).ok_or_else(|| {
            let gone = Diagnostic::new(format!("`{}` is no longer on the board", story.key));
            gone.in_file(&self.project.board_file)
                .with_hint("put it back, or take it out with `edit --range`")
                .into()
        })
    }

    /// The story's files: its story file, or its specs with the current one first.
    pub(super) fn story_files(&self, root: &Utf8Path, story: &Story) -> Result<Vec<Utf8PathBuf>> {
        Ok(match self.pipeline {
            Pipeline::Classic => self.project.search.story_files(root, &story.key)?,
            Pipeline::Build => {
                self.project.search.specs(root, &story.key)?.into_iter().rev().collect()
            }
        })
    }

    fn build<'a>(&'a self, site: &Site<'_>, story: &'a Story) -> Result<Build<'a>> {
        let (root, search) = (site.tree.root(), &self.project.search);
        let mut results = search.results(root, Some(&story.key))?;
        results.extend(search.results(root, None)?);
        let notes = Notes::deserialize(site.notes)?;
        let was_begun = Status::from_word(&notes.status).has_reached(Status::InProgress)
            || notes.file.is_some_and(|(_, text)| super::build::is_under_way(&text));
        Ok(Build {
            settings: &self.settings,
            config: &self.project.config,
            names: names(story),
            spec: self.story_files(root, story)?.into_iter().next(),
            results,
            paperwork: vec![
                self.project.config.build.implementation.clone(),
                self.project.board_file.clone(),
            ],
            needs_change: !was_begun,
            spec_folder: None,
            invoke_with: None,
        })
    }

    /// Brings the board, the story file and the epic's row to one status.
    fn settle(&self, site: &Site<'_>, story: &Story, word: &str) -> Result<()> {
        let root = site.tree.root();
        self.set_row(root, self.row(&self.board(root)?, story)?, word)?;
        if self.pipeline == Pipeline::Classic {
            self.set_story_file(root, story, word)?;
        }
        let board = self.board(root)?;
        let Some((epic, row)) =
            story.epic.as_deref().and_then(|epic| Some((epic, board.epic(epic)?)))
        else {
            return Ok(());
        };
        let was = Notes::deserialize(site.notes)?.epic_status;
        match was {
            _ if board.is_epic_complete(epic) => self.set_row(root, row, "done"),
            _ if word == "done" && row.status == Status::Backlog => {
                self.set_row(root, row, "in-progress")
            }
            Some(was) if row.status == Status::Done => self.set_row(root, row, &was),
            _ => Ok(()),
        }
    }
}

pub(super) fn names(story: &Story) -> Names<'_> {
    Names {
        id: story.id.as_ref().map_or(&story.key, |id| id.as_str()),
        key: &story.key,
        title: &story.title,
    }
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
            let text = automator_text::Text::decode(&automator_fs::read(&tree.join(&path))?);
            notes.file = Some((path, text.as_str().to_owned()));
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
        Ok(format!("`{}` on the board", self.row(&self.board(site.tree.root())?, story)?.written))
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
                    &self.guard_board(root, "", &before.board, end)?,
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
            &BoardCopy::deserialize(end.before)?,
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
