//! Joins the board with the epics and the story files.

mod doubts;
mod headings;
mod likeness;
mod names;
mod story;

use std::collections::{HashMap, HashSet};

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

pub(super) use self::doubts::joined;
use self::headings::Headings;
use self::names::Names;
use self::story::Claimants;
pub use self::story::Story;
use super::{Board, Config, EpicStory, Epics, Row, Status, StoryId, StorySearch};

/// A BMAD project, at the moment when it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Project {
    /// Its settings.
    pub config: Config,
    /// The board that counts.
    pub board_file: Utf8PathBuf,
    /// What that board says.
    pub(super) board: Board,
    /// What the epics documents say.
    pub epics: Epics,
    /// Finds the stories' files again later.
    pub search: StorySearch,
    /// The warnings of all the above, and those about how they fit together.
    pub warnings: Vec<Diagnostic>,
    /// Those of them that concern no story in particular.
    general_warnings: Vec<Diagnostic>,
    stories: Vec<Story>,
    pub(super) names: Names,
}

impl Project {
    /// Reads the project at `root`. It fails without a board that has stories.
    pub fn load(root: &Utf8Path) -> Result<Self, Diagnostic> {
        let config = Config::load(root)?;
        let board_file = config.find_board(root)?;
        let board = Board::read(root, &board_file)?;
        let epics = Epics::load(root, &config, Some(&board));
        let mut search = StorySearch::new(root, &config, &board_file, &board);
        let mut general_warnings = [&config.warnings, board.warnings(), &epics.warnings].concat();
        let expected = &config.classic.implementation;
        if board_file.parent() != Some(expected) {
            let elsewhere =
                Diagnostic::new(format!("this board is used, since `{expected}` has none"));
            let hint = "set `implementation_artifacts` to its folder";
            general_warnings.push(elsewhere.in_file(&board_file).with_hint(hint));
        }
        let (mut files, mut specs) = (search.all_story_files(root)?, search.all_specs(root)?);
        let (rows, mut stories) = (board.stories(), Vec::new());
        let headings = Headings::of(&epics).of_rows(rows);
        for ((row, item), heading) in rows.iter().zip(item_names(rows)).zip(headings) {
            let claimants = Claimants {
                files: files.remove(row.key.as_str()).unwrap_or_default(),
                specs: specs.remove(row.key.as_str()).unwrap_or_default(),
            };
            stories.push(Story::read(root, row, item, &epics, heading, claimants));
        }
        search.leave_out(stories.iter().flat_map(|story| story.strangers.clone()));
        let (names, warnings) = (Names::of(&stories), general_warnings.clone());
        let mut project = Self {
            config,
            board_file,
            board,
            epics,
            search,
            warnings,
            general_warnings,
            stories,
            names,
        };
        let doubts = project.doubts(&project.stories.iter().collect::<Vec<_>>());
        project.warnings.extend(doubts);
        Ok(project)
    }

    /// The stories, in board order.
    pub fn stories(&self) -> &[Story] {
        &self.stories
    }

    /// What the epics documents say of a story.
    pub fn described(&self, story: &Story) -> Option<&EpicStory> {
        self.epics.stories.get(story.heading?)
    }

    pub(super) fn about_board(&self, cause: String, hint: &str) -> Diagnostic {
        Diagnostic::new(cause).in_file(&self.board_file).with_hint(hint)
    }
}

/// An id names its only live story, or its only story if none is live.
fn item_names(rows: &[Row]) -> Vec<String> {
    let mut counts: HashMap<&StoryId, (usize, usize)> = HashMap::new();
    for row in rows {
        if let Some(id) = &row.id {
            let (all, live) = counts.entry(id).or_default();
            (*all, *live) = (*all + 1, *live + usize::from(row.status != Status::Retired));
        }
    }
    let keys: HashSet<&str> = rows.iter().map(|row| row.key.as_str()).collect();
    let name = |row: &Row| {
        let own = row.id.as_ref().filter(|id| match counts.get(id) {
            Some((1, _)) => true,
            Some((_, 1)) => row.status != Status::Retired && !keys.contains(id.as_str()),
            _ => false,
        });
        own.map_or_else(|| row.key.clone(), StoryId::to_string)
    };
    rows.iter().map(name).collect()
}
