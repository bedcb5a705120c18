//! The epics documents: which files they are, and what they say of each story.

mod declared;
mod headings;
mod story;

use std::collections::{HashMap, HashSet};

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

pub(super) use declared::{Declared, Reference};
use headings::{Kind, Section};

use super::{Board, Config, StoryId, disk};

/// Everything in a project's epics documents.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Epics {
    /// The documents, in reading order.
    pub files: Vec<Utf8PathBuf>,
    /// The epics, each once.
    epics: Vec<Epic>,
    /// One entry for each story heading, in order, repeats included.
    pub stories: Vec<EpicStory>,
    /// Documents that could not be read, or hold a merge conflict.
    pub warnings: Vec<Diagnostic>,
    /// Each epic's place, by its id in lower case.
    places: HashMap<String, usize>,
}

/// An epic's heading.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Epic {
    /// Its title.
    pub title: String,
    pub(super) declared: Option<Declared>,
}

/// What an epics document says of one story.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EpicStory {
    /// Its id. A story that goes by a name has none.
    pub id: Option<StoryId>,
    /// Its title.
    pub title: String,
    /// The text outside the acceptance criteria.
    pub description: String,
    /// The acceptance criteria. One Given, When and Then make one.
    pub criteria: Vec<String>,
    /// The text of its dependencies line.
    pub dependencies: Option<String>,
    /// The document.
    pub file: Utf8PathBuf,
    /// The line of its heading.
    pub line: usize,
    /// The id or name as a key would start with it, in lower case.
    pub(super) key_prefix: String,
    pub(super) declared: Option<Declared>,
}

impl EpicStory {
    /// Its id or name as a key would start with it, in lower case: `1-2`, `gift-cards-2`.
    pub fn key_prefix(&self) -> &str {
        &self.key_prefix
    }

    /// Whether its dependencies line names this story, alone or in a range.
    pub fn declares(&self, id: &StoryId) -> bool {
        let read = |word: &str| StoryId::parse(word).or_else(|| StoryId::from_key(word));
        self.declared.iter().flat_map(|declared| &declared.stories).any(|named| {
            let (first, last) = (read(&named.first), named.last.as_deref().and_then(read));
            first.is_some_and(|first| (&first..=last.as_ref().unwrap_or(&first)).contains(&id))
        })
    }
}

impl Epics {
    /// Reads the documents in all the known places. The board tells stories from fenced examples.
    pub fn load(root: &Utf8Path, config: &Config, board: Option<&Board>) -> Self {
        let known = headings::Known::on(board);
        let mut epics = Self::default();
        for file in find_files(root, config) {
            match disk::read(root, &file) {
                Ok(text) => {
                    if text.as_str().trim().is_empty() {
                        let empty = Diagnostic::new("this epics file is empty").in_file(&file);
                        epics.warnings.push(empty.with_hint("restore it, or remove it"));
                    }
                    epics.warnings.extend(disk::undecoded(&text, &file));
                    epics.add(&file, text.as_str(), &known);
                }
                Err(problem) => epics.warnings.push(problem),
            }
        }
        epics
    }

    /// Reads one document's text.
    pub fn parse(file: &Utf8Path, text: &str, board: Option<&Board>) -> Self {
        let mut epics = Self::default();
        epics.add(file, text, &headings::Known::on(board));
        epics
    }

    /// The epic with this id.
    pub fn epic(&self, id: &str) -> Option<&Epic> {
        self.epics.get(*self.places.get(&id.to_ascii_lowercase())?)
    }

    /// One id for each numbered story heading, in order, repeats included.
    pub fn story_ids(&self) -> impl Iterator<Item = &StoryId> {
        self.stories.iter().filter_map(|story| story.id.as_ref())
    }

    fn add(&mut self, file: &Utf8Path, text: &str, known: &headings::Known) {
        let (sections, conflict) = headings::sections(text, known);
        self.warnings.extend(conflict.map(|conflict| conflict.in_file(file)));
        // An index page may still say what an epic depends on.
        let is_index = disk::lower_stem(file).is_some_and(|stem| stem == "epic-list")
            && sections.iter().all(|section| matches!(section.kind, Kind::Epic(_)));
        self.files.extend((!is_index).then(|| file.to_owned()));
        for section in sections {
            match &section.kind {
                Kind::Epic(id) => self.add_epic(id, &section),
                Kind::Story { .. } => self.stories.push(story::read(file, &section)),
            }
        }
    }

    /// An epic often appears twice: in a list of epics, and again above its stories.
    fn add_epic(&mut self, id: &str, section: &Section) {
        let declared = declared::text_in(&section.body).map(|text| Declared::read(&text));
        let place = *self.places.entry(id.to_ascii_lowercase()).or_insert(self.epics.len());
        match self.epics.get_mut(place) {
            Some(epic) => epic.declared = declared.or(epic.declared.take()),
            None => {
                self.epics.push(Epic { title: section.title.clone(), declared });
            }
        }
    }
}

fn find_files(root: &Utf8Path, config: &Config) -> Vec<Utf8PathBuf> {
    let (classic, docs) = (&config.classic, Utf8PathBuf::from("docs"));
    let mut places = Vec::new();
    for place in [&classic.planning, &config.build.planning, &classic.output, &docs] {
        if !places.contains(place) {
            places.push(place.clone());
        }
    }
    let search = |places: &[Utf8PathBuf]| -> Vec<Utf8PathBuf> {
        let mut seen = HashSet::new();
        let found = places.iter().flat_map(|place| files_in(root, place));
        found.filter(|file| seen.insert(file.clone())).collect()
    };
    match search(&places) {
        found if found.is_empty() => search(&live_entries(root, &docs)),
        found => found,
    }
}

fn files_in(root: &Utf8Path, place: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut named = live_entries(root, place);
    named.retain(|path| path.file_name().is_some_and(|name| name.to_lowercase().contains("epic")));
    let (folders, mut files): (Vec<_>, Vec<_>) =
        named.into_iter().partition(|path| root.join(path).is_dir());
    files.extend(folders.iter().flat_map(|folder| live_entries(root, folder)));
    files.retain(|file| disk::lower_stem(file).is_some_and(|stem| stem != "index"));
    files
}

/// These places are guesses, so one that cannot be listed holds nothing.
fn live_entries(root: &Utf8Path, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut entries = disk::list(root, folder).unwrap_or_default();
    entries.retain(|path| {
        let is_archive =
            path.file_name().is_some_and(|name| name.to_lowercase().contains("archive"));
        !(is_archive && root.join(path).is_dir())
    });
    entries
}
