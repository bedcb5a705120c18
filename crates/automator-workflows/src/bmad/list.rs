//! The board, joined with the epics and the story files.

use std::collections::BTreeSet;

use automator_text::Diagnostic;
use automator_truth::bmad;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::spec_stories::spec_and_results;
use crate::Result;
use crate::kind::{listed, told};

/// As JSON, it is what `stories --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StoryList {
    /// The board that counts.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub sprint_status_file: Utf8PathBuf,
    /// The epics documents, in reading order.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub epics_files: Vec<Utf8PathBuf>,
    /// One id for each story heading in them, repeats included.
    pub epic_story_ids: Vec<String>,
    /// What is odd about these files.
    pub warnings: Vec<String>,
    /// In board order.
    pub stories: Vec<BoardStory>,
}

/// One story of the board.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BoardStory {
    /// Its key, which is its identity.
    pub key: String,
    /// Its id, if the key holds one.
    pub id: Option<String>,
    /// The epic of that id.
    pub epic: Option<String>,
    /// From the epics, its file or its key.
    pub title: String,
    /// As the board has it, in lower case.
    pub status: String,
    /// Its story file.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub file: Option<Utf8PathBuf>,
    /// As that file has it, in lower case.
    pub file_status: Option<String>,
}

impl StoryList {
    /// Reads a spec folder, whose list stands for the board. A story's status is that of its spec.
    pub(super) fn of_spec_folder(root: &Utf8Path, folder: &Utf8Path) -> Result<Self> {
        let (folder, mut stories) = (bmad::SpecFolder::load(root, folder)?, Vec::new());
        for story in &folder.stories {
            let (file, _) = spec_and_results(root, &folder, &story.id)?;
            let spec = file.as_ref().map(|path| bmad::Spec::read(root, path)).transpose()?;
            let file_status = spec.and_then(|spec| spec.status);
            stories.push(BoardStory {
                key: story.id.clone(),
                id: Some(story.id.clone()),
                epic: None,
                title: story.title.clone(),
                status: file_status.clone().unwrap_or_else(|| "backlog".to_owned()),
                file,
                file_status,
            });
        }
        Ok(Self {
            sprint_status_file: folder.folder.join("stories.yaml"),
            epics_files: Vec::new(),
            epic_story_ids: Vec::new(),
            warnings: told(&folder.warnings),
            stories,
        })
    }

    /// Reads the BMAD board.
    pub fn read(root: &Utf8Path) -> Result<Self> {
        let project = bmad::Project::load(root)?;
        let story = |story: &bmad::Story| BoardStory {
            key: story.key.clone(),
            id: story.id.as_ref().map(ToString::to_string),
            epic: story.id.as_ref().map(|id| id.epic().to_owned()),
            title: story.title.clone(),
            status: story.written.clone(),
            file: story.files.first().cloned(),
            file_status: story.file_status.clone(),
        };
        Ok(Self {
            stories: project.stories().iter().map(story).collect(),
            epic_story_ids: project.epics.story_ids().map(ToString::to_string).collect(),
            warnings: told(
                &[project.warnings.clone(), Vec::from_iter(unlisted_stories(&project))].concat(),
            ),
            epics_files: project.epics.files,
            sprint_status_file: project.board_file,
        })
    }
}

/// A warning of the stories that only the epics have, if there are any.
pub(super) fn unlisted_stories(project: &bmad::Project) -> Option<Diagnostic> {
    // A story that was split is on the board by its parts.
    let on_board: BTreeSet<&str> = (project.stories().iter())
        .filter_map(|story| Some(story.id.as_ref()?.as_str()))
        .flat_map(|id| [id, id.trim_end_matches(char::is_alphabetic)])
        .collect();
    let unlisted = project.epics.story_ids().filter(|id| !on_board.contains(id.as_str()));
    let unlisted: Vec<String> = unlisted.map(ToString::to_string).collect();
    let cause = format!("in the epics and not on the board, so not run: {}", listed(&unlisted));
    (!unlisted.is_empty())
        .then(|| Diagnostic::new(cause).with_hint("run BMAD's sprint planning again"))
}
