//! Joins the board with the epics and the story files.

use std::collections::{HashMap, HashSet};

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::disk;
use super::selection::Names;
use super::{Board, Config, EpicStory, Epics, Row, Status, StoryFile, StoryId, StorySearch};

/// A story's heading is sought among so many with its id.
const MAX_COMPARED: usize = 20;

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
    stories: Vec<Story>,
    pub(super) names: Names,
}

/// A story of the board, with what the other files say of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Story {
    /// Its unique name in a run: its id, or its key if it has no id to itself.
    pub item: String,
    /// Its key on the board.
    pub key: String,
    /// Its id, if the key holds one.
    pub id: Option<StoryId>,
    /// The epic that it belongs to, by number or by name. [`StoryId::epic`] gives numbers only.
    pub epic: Option<String>,
    /// From the epics, or else from its file, or else from its key.
    pub title: String,
    /// The board's status as written, in lower case.
    pub written: String,
    /// What that means.
    pub status: Status,
    /// The files that claim to be its story file, the likeliest first.
    pub files: Vec<Utf8PathBuf>,
    /// The status in the first of those, as written, in lower case.
    pub file_status: Option<String>,
    /// Its index among the stories of the epics documents.
    pub(super) heading: Option<usize>,
    /// Why the text of its file cannot be read.
    pub(super) unreadable: Option<Diagnostic>,
}

impl Project {
    /// Reads the project at `root`. It fails without a board that has stories.
    pub fn load(root: &Utf8Path) -> Result<Self, Diagnostic> {
        let config = Config::load(root)?;
        let board_file = config.find_board(root)?;
        let board = Board::read(root, &board_file)?;
        let epics = Epics::load(root, &config, Some(&board));
        let search = StorySearch::new(root, &config, &board_file, &board);
        let mut warnings = [&config.warnings, board.warnings(), &epics.warnings].concat();
        let (headings, mut files) = (Headings::of(&epics), search.all_story_files(root)?);
        let mut stories = Vec::with_capacity(board.stories().len());
        for (row, item) in board.stories().iter().zip(item_names(board.stories())) {
            let files = files.remove(row.key.as_str()).unwrap_or_default();
            let read = files.first().map(|path| story_file(root, path, &mut warnings));
            let (file, unreadable) = match read {
                Some(Err(problem)) => (None, Some(problem)),
                Some(Ok(file)) => (file, None),
                None => (None, None),
            };
            warnings.extend(unreadable.clone());
            let heading = headings.of_story(row);
            let titles = [
                heading.map(|index| epics.stories[index].title.clone()),
                file.as_ref().and_then(|file| file.title.clone()),
            ];
            let title = titles.into_iter().flatten().find(|title| !title.is_empty());
            let title = title.unwrap_or_else(|| title_in_key(row));
            let Row { key, id, epic, written, status } = row.clone();
            let file_status = file.and_then(|file| file.written);
            stories.push(Story {
                item,
                key,
                id,
                epic,
                title,
                written,
                status,
                files,
                file_status,
                heading,
                unreadable,
            });
        }
        warnings.extend(headings.repeats());
        let names = Names::of(&stories);
        let mut project =
            Self { config, board_file, board, epics, search, warnings, stories, names };
        project.warnings.extend([project.layout_warnings(), project.story_warnings()].concat());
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

    fn layout_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let expected = &self.config.classic.implementation;
        if self.board_file.parent() != Some(expected) {
            let cause = format!("this board is used, since `{expected}` has none");
            warnings.push(self.about_board(cause, "set `implementation_artifacts` to its folder"));
        }
        let unfinished = self.stories.iter().filter(|story| story.status.is_runnable());
        let unfinished: HashSet<&String> = unfinished.filter_map(|it| it.epic.as_ref()).collect();
        for row in self.board.epics().iter().filter(|row| row.status == Status::Done) {
            if row.epic.as_ref().is_some_and(|epic| unfinished.contains(epic)) {
                let cause = format!("`{}` is marked done, but has unfinished stories", row.key);
                warnings.push(self.about_board(cause, "they still run unless you retire them"));
            }
        }
        warnings
    }

    fn story_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for story in self.stories.iter().filter(|story| story.status != Status::Retired) {
            let key = &story.key;
            let cause = match &story.id {
                None if story.status.is_runnable() => Some(format!("`{key}` has no story id")),
                Some(id) if id.as_str() != story.item => {
                    Some(format!("`{key}` shares the id {id} with another story"))
                }
                _ => None,
            };
            warnings.extend(cause.map(|cause| self.about_board(cause, "it goes by its key")));
            if let [first, others @ ..] = story.files.as_slice()
                && !others.is_empty()
            {
                let others = others.iter().map(|file| file.as_str()).collect::<Vec<_>>().join(", ");
                let cause = format!("story {} also has the file {others}", story.item);
                warnings
                    .push(Diagnostic::new(cause).in_file(first).with_hint("keep one story file"));
            }
        }
        warnings
    }
}

/// Fails if the file's text cannot be read. A fault in what it says is only a warning.
fn story_file(
    root: &Utf8Path,
    path: &Utf8Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<StoryFile>, Diagnostic> {
    let text = disk::read(root, path)?;
    warnings.extend(disk::undecoded(&text, path));
    match StoryFile::parse(text.as_str()) {
        Ok(file) => Ok(Some(file)),
        Err(problem) => {
            warnings.push(problem.in_file(path));
            Ok(None)
        }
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

fn title_in_key(row: &Row) -> String {
    let in_epic = |epic: &str| row.is_in(epic);
    let slug = StoryId::leading(&row.key, in_epic).map(|(_, slug)| slug.replace(['-', '_'], " "));
    let words = slug.map(|words| words.trim().to_owned()).filter(|words| !words.is_empty());
    words.unwrap_or_else(|| row.key.clone())
}

/// The story headings, by the ways in which a key can point at one.
struct Headings<'a> {
    stories: &'a [EpicStory],
    by_id: HashMap<&'a StoryId, Vec<usize>>,
    by_prefix: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Headings<'a> {
    fn of(epics: &'a Epics) -> Self {
        let mut headings =
            Self { stories: &epics.stories, by_id: HashMap::new(), by_prefix: HashMap::new() };
        for (index, story) in epics.stories.iter().enumerate() {
            headings.by_prefix.entry(&story.key_prefix).or_default().push(index);
            if let Some(id) = &story.id {
                headings.by_id.entry(id).or_default().push(index);
            }
        }
        headings
    }

    /// Among headings with one id, the title that shares most words with the key wins, and then
    /// the one with criteria, since an overview often repeats the headings.
    fn of_story(&self, row: &Row) -> Option<usize> {
        let key = row.key.to_lowercase();
        let mut cuts = std::iter::once(key.len()).chain(key.rmatch_indices('-').map(|cut| cut.0));
        let shortest = row.id.as_ref().map_or(0, |id| id.as_str().len());
        let by_prefix =
            cuts.find_map(|at| self.by_prefix.get(&key[..at]).filter(|_| at >= shortest));
        let candidates = by_prefix.or_else(|| self.by_id.get(row.id.as_ref()?))?;
        candidates.iter().copied().take(MAX_COMPARED).rev().max_by_key(|index| {
            let story = &self.stories[*index];
            let title = story.title.to_lowercase();
            let words = title.split(|c: char| !c.is_alphanumeric());
            let shared = words.filter(|word| key.split('-').any(|part| part == *word)).count();
            (shared, !story.criteria.is_empty())
        })
    }

    fn repeats(&self) -> Vec<Diagnostic> {
        let warning = |(index, story): (usize, &EpicStory)| {
            let id = story.id.as_ref()?;
            let first = self.by_id.get(id)?.first().filter(|first| **first != index)?;
            let first = &self.stories[*first];
            let cause = format!(
                "story {id} on line {} already has a heading at {}:{}",
                story.line, first.file, first.line
            );
            Some(
                Diagnostic::new(cause).in_file(&story.file).with_hint("give each story its own id"),
            )
        };
        self.stories.iter().enumerate().filter_map(warning).collect()
    }
}
