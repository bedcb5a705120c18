//! The stories of a board: their plan, their steps, and their two records.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{Item, ItemId, Step};
use automator_text::{Diagnostic, shortened};
use automator_truth::bmad::{Board, BoardCache, Config, Graph, Project, Row, Status, Story};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::build::Build;
use super::settings::Names;
use super::{Pipeline, Scope, Settings};
use crate::file_copy::FileCopy;
use crate::{Result, Site};

/// What the step that writes tests leaves in the folder of the stories.
pub(super) const TEST_SUMMARY: &str = "tests/test-summary.md";

/// A longer text of an epic is cut in the prompt, which also names its file.
const MAX_REQUIREMENTS_CHARS: usize = 8_000;

/// The selected stories of a board, and their epics' retrospectives.
pub struct Sprint {
    pub(super) project: Project,
    pub(super) boards: BoardCache,
    pub(super) settings: Settings,
    /// The board keys of the run's stories.
    pub(super) keys: BTreeSet<String>,
    pub(super) pipeline: Pipeline,
    on_other_pipeline: BTreeSet<String>,
    uncommitted: BTreeSet<String>,
    /// Each story of the board by its item name. One that has left the range may still be open.
    places: BTreeMap<String, usize>,
    pub(super) items: Vec<Item>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Story(&'a Story),
    Retrospective { epic: &'a str },
}

/// A story's records when it opened.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Notes {
    pub status: String,
    pub epic_status: Option<String>,
    pub file: Option<(Utf8PathBuf, FileCopy)>,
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
            on_other_pipeline: scope.on_other_pipeline.clone(),
            places: project
                .stories()
                .iter()
                .enumerate()
                .map(|(place, story)| (story.item.clone(), place))
                .collect(),
            items: Vec::new(),
            boards: BoardCache::default(),
            warnings: graph.warnings.clone(),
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
            sprint.add_story(story, &graph);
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

    pub(super) fn pipeline_of(&self, story: &Story) -> Pipeline {
        match self.pipeline {
            usual if !self.on_other_pipeline.contains(&story.key) => usual,
            Pipeline::Classic => Pipeline::Build,
            Pipeline::Build => Pipeline::Classic,
        }
    }

    /// Whether the build skill may be called.
    pub(super) fn builds(&self) -> bool {
        self.pipeline == Pipeline::Build || !self.on_other_pipeline.is_disjoint(&self.keys)
    }

    /// The epic whose retrospective an item is, if it is one.
    pub fn epic_of_retrospective(item: &ItemId) -> Option<&str> {
        item.as_str().strip_prefix("epic-")?.strip_suffix("-retrospective")
    }

    fn add_story(&mut self, story: &Story, graph: &Graph) {
        let mut item = Item::new(story.item.as_str(), &story.title);
        let ids = |all: &BTreeMap<String, Vec<String>>| {
            all.get(&story.item).into_iter().flatten().map(|need| need.as_str().into()).collect()
        };
        (item.after, item.implied) = (ids(&graph.depends_on), ids(&graph.implied));
        item.assumed.extend(graph.assumed.get(&story.item).map(|need| need.as_str().into()));
        let has_file = match self.pipeline_of(story) {
            Pipeline::Classic => !story.files.is_empty() || goes_on_from_spec(story),
            Pipeline::Build => story.spec.is_some(),
        };
        let steps = self.steps(story, story.status, has_file, false);
        item.expected = steps.into_iter().flatten().map(|step| step.name).collect();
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

    /// The agents' steps of a story at this status; `None` if it is not even to be committed.
    pub(super) fn steps(
        &self,
        story: &Story,
        status: Status,
        has_file: bool,
        is_built: bool,
    ) -> Option<Vec<Step>> {
        Some(match (status, self.pipeline_of(story)) {
            (Status::Done, _) if self.uncommitted.contains(&story.item) => Vec::new(),
            _ if !status.is_runnable() => return None,
            (_, Pipeline::Classic) => self.classic_steps(story, status, has_file),
            (_, Pipeline::Build) => {
                let pause_after_plan = !has_file && self.settings.pause_after_plan;
                super::build::steps(&self.settings, &story.item, pause_after_plan, is_built)
            }
        })
    }

    /// Where a change is no work: an item's own files, and the folder of BMAD's notes.
    pub(super) fn paperwork(&self, pipeline: Pipeline, own: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        let Config { classic, build, .. } = &self.project.config;
        let mut paths = own.to_vec();
        paths.push(self.project.board_file.clone());
        match pipeline {
            Pipeline::Build => paths.push(build.implementation.clone()),
            // A project may keep its stories among real documents, as in `docs`.
            Pipeline::Classic if classic.implementation.starts_with(&classic.output) => {
                paths.push(classic.implementation.clone());
            }
            Pipeline::Classic => {
                let notes = ["deferred-work.md", TEST_SUMMARY];
                paths.extend(notes.map(|name| classic.implementation.join(name)));
            }
        }
        paths
    }

    /// Whether code was written for a story before its turn, so that it may need no further change.
    pub(super) fn was_begun(&self, site: &Site<'_>) -> bool {
        let Ok(notes) = Notes::deserialize(site.notes) else { return false };
        let is_built = matches!(self.part(site.item), Ok(Part::Story(story)) if self.pipeline_of(story) == Pipeline::Build);
        Status::from_word(&notes.status).has_reached(Status::InProgress)
            || (is_built
                && notes.file.is_some_and(|(_, copy)| super::build::is_under_way(&copy.text())))
    }

    pub(super) fn part<'a>(&'a self, item: &'a Item) -> Result<Part<'a>> {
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
        if self.pipeline_of(story) == Pipeline::Classic {
            let files = self.project.search.story_files(root, &story.key)?;
            if !files.is_empty() || !goes_on_from_spec(story) {
                return Ok(files);
            }
        }
        Ok(self.project.search.specs(root, &story.key)?.into_iter().rev().collect())
    }

    pub(super) fn build<'a>(&'a self, site: &Site<'_>, story: &'a Story) -> Result<Build<'a>> {
        let (root, search) = (site.tree.root(), &self.project.search);
        let mut results = search.results(root, Some(&story.key))?;
        results.extend(search.results(root, None)?);
        Ok(Build {
            settings: &self.settings,
            config: &self.project.config,
            names: names(story),
            spec: self.story_files(root, story)?.into_iter().next(),
            results,
            paperwork: self.paperwork(Pipeline::Build, &[]),
            opened_with: Notes::deserialize(site.notes)
                .ok()
                .and_then(|it| it.file)
                .map(|(_, copy)| copy.text()),
            story_file: story.files.first(),
            needs_change: !self.was_begun(site),
            spec_folder: None,
            invoke_with: None,
            requirements: self.requirements(story),
        })
    }

    /// What the epic asks of a story, for a prompt. The story's file is only an agent's account of it.
    pub(super) fn requirements(&self, story: &Story) -> Option<String> {
        let epic = self.project.described(story)?;
        let criteria = epic.criteria.iter().map(String::as_str);
        let lines: Vec<String> =
            epic.description.lines().chain(criteria).map(|line| format!("\n> {line}")).collect();
        let text = shortened(&lines.concat(), MAX_REQUIREMENTS_CHARS);
        Some(format!("`{}`, line {}, \"{}\"{text}", epic.file, epic.line, epic.title))
    }

    /// The files that the run's other unfinished stories had when it was loaded.
    pub(super) fn files_of_others(&self, own: &str) -> impl Iterator<Item = &Utf8PathBuf> {
        let others = self.project.stories().iter().filter(move |story| {
            story.key != own && story.status.is_runnable() && self.keys.contains(&story.key)
        });
        others.filter_map(|story| story.files.first().or(story.spec.as_ref()))
    }

    /// Brings the board, the story file and the epic's row to one status.
    pub(super) fn settle(&self, site: &Site<'_>, story: &Story, word: &str) -> Result<()> {
        let root = site.tree.root();
        self.set_row(root, self.row(&*self.board(root)?, story)?, word)?;
        if self.pipeline_of(story) == Pipeline::Classic {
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
            _ if board.is_epic_complete(epic) => self.close_epic(root, row),
            _ if word == "done" && row.status == Status::Backlog => {
                self.set_row(root, row, "in-progress")
            }
            Some(was) if row.status == Status::Done => self.set_row(root, row, &was),
            _ => Ok(()),
        }
    }
}

/// Without the build skill, the classic steps take a story's spec for its story file.
fn goes_on_from_spec(story: &Story) -> bool {
    story.status != Status::Backlog && story.has_planned_spec()
}

pub(super) fn names(story: &Story) -> Names<'_> {
    Names {
        id: story.id.as_ref().map_or(&story.key, |id| id.as_str()),
        key: &story.key,
        title: &story.title,
    }
}
