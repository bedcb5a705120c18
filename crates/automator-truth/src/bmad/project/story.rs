//! A story of the board, with what its own files say of it.

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::likeness::{Words, are_unrelated};
use crate::bmad::{Epics, Row, Spec, Status, StoryFile, StoryId, disk};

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
    /// The spec that the build skill last wrote for it.
    pub spec: Option<Utf8PathBuf>,
    /// The status in that, as written, in lower case.
    pub spec_status: Option<String>,
    /// Its index among the stories of the epics documents.
    pub(in crate::bmad) heading: Option<usize>,
    /// Files that have its number, and are another story's.
    pub(super) strangers: Vec<Utf8PathBuf>,
    /// Why the text of its file or spec cannot be read.
    pub(in crate::bmad) unreadable: Option<Diagnostic>,
    /// What else is wrong in those.
    pub(super) warnings: Vec<Diagnostic>,
}

/// The kinds of file in which a story's progress is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Record {
    /// The file of the classic skills.
    StoryFile,
    /// The file of the build skills.
    Spec,
}

/// The files whose names point at a story, the likeliest first.
pub(super) struct Claimants {
    pub files: Vec<Utf8PathBuf>,
    pub specs: Vec<Utf8PathBuf>,
}

impl Story {
    pub(super) fn read(
        root: &Utf8Path,
        row: &Row,
        item: String,
        epics: &Epics,
        heading: Option<usize>,
        claimants: Claimants,
    ) -> Self {
        let Row { key, id, epic, written, status } = row.clone();
        let mut story = Self {
            item,
            key,
            id,
            epic,
            title: heading.map(|index| epics.stories[index].title.clone()).unwrap_or_default(),
            written,
            status,
            files: Vec::new(),
            file_status: None,
            spec: None,
            spec_status: None,
            heading,
            strangers: Vec::new(),
            unreadable: None,
            warnings: Vec::new(),
        };
        story.files = story.without_strangers(root, claimants.files, Record::StoryFile);
        story.spec =
            story.without_strangers(root, claimants.specs, Record::Spec).into_iter().next();
        let spec = story.spec.clone().and_then(|path| story.parse(root, &path, Spec::parse));
        story.spec_status = spec.and_then(|spec| spec.status);
        let file = story.files.first().cloned();
        if let Some(file) = file.and_then(|path| story.parse(root, &path, StoryFile::parse)) {
            story.file_status = file.written;
            story.take_title(file.title.unwrap_or_default());
        }
        if story.title.is_empty() {
            story.title = title_in_key(row);
        }
        story
    }

    /// Whether it has a spec, and no story file that has come as far.
    pub fn goes_by_spec(&self) -> bool {
        self.record() == Some(Record::Spec)
    }

    /// Whether it has a story file, and no spec that has come as far.
    pub fn goes_by_story_file(&self) -> bool {
        self.record() == Some(Record::StoryFile)
    }

    fn record(&self) -> Option<Record> {
        let (file, spec) =
            (meaning(self.file_status.as_deref()), meaning(self.spec_status.as_deref()));
        let leads = |one: Status, other: Status| one.has_reached(one) && !other.has_reached(one);
        match (self.files.is_empty(), self.spec.is_none()) {
            (true, true) => None,
            (false, true) => Some(Record::StoryFile),
            (true, false) => Some(Record::Spec),
            _ if leads(file, spec) => Some(Record::StoryFile),
            _ => leads(spec, file).then_some(Record::Spec),
        }
    }

    /// Whether it has a spec with a plan, from which any agent could work.
    pub fn has_planned_spec(&self) -> bool {
        meaning(self.spec_status.as_deref()).has_reached(Status::ReadyForDev)
    }

    /// The file that counts beside the board, and its status as written.
    pub(super) fn own_status(&self) -> Option<(&Utf8Path, &str)> {
        match self.record() {
            Some(Record::Spec) => self.spec.as_deref().zip(self.spec_status.as_deref()),
            _ => self.files.first().map(Utf8PathBuf::as_path).zip(self.file_status.as_deref()),
        }
    }

    /// The file in which people have closed it, and their word for that.
    pub(in crate::bmad) fn closed_in(&self) -> Option<(&Utf8Path, &str)> {
        let spec = self.spec.as_deref().zip(self.spec_status.as_deref());
        let spec =
            spec.filter(|(_, word)| self.files.is_empty() && Status::of_spec(word).is_none());
        spec.or_else(|| self.own_status().filter(|(_, word)| Status::closes(word)))
    }

    /// An agent may choose its own name for a file, so other words alone do not make a stranger.
    /// The records must also say that the file cannot be this story's.
    fn without_strangers(
        &mut self,
        root: &Utf8Path,
        paths: Vec<Utf8PathBuf>,
        kind: Record,
    ) -> Vec<Utf8PathBuf> {
        let key = self.key.to_lowercase();
        let stem = |path: &Utf8Path| disk::lower_stem(path).unwrap_or_default();
        let has_key = |path: &Utf8Path| stem(path).contains(&key);
        let has_own = paths.iter().any(|path| has_key(path));
        let is_stranger = |path: &Utf8PathBuf| {
            if has_key(path) {
                return false;
            }
            let Ok(file) = StoryFile::read(root, path) else { return false };
            let is_done = file.status == Status::Done;
            let is_out_of_place = match kind {
                Record::StoryFile => {
                    self.status == Status::Backlog || is_done && self.status != Status::Done
                }
                Record::Spec => is_done && !self.status.has_reached(Status::InProgress),
            };
            let title = file.title.unwrap_or_default();
            (has_own || is_out_of_place)
                && are_unrelated(&[&stem(path), &title], &[&key, &self.title])
        };
        let (strangers, own): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_stranger);
        self.strangers.extend(strangers);
        own
    }

    /// A fault in what the file says is only a warning.
    fn parse<T>(
        &mut self,
        root: &Utf8Path,
        path: &Utf8Path,
        parse: fn(&str) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let text =
            disk::read(root, path).inspect_err(|it| self.unreadable = Some(it.clone())).ok()?;
        self.warnings.extend(disk::undecoded(&text, path));
        parse(text.as_str()).map_err(|problem| self.warnings.push(problem.in_file(path))).ok()
    }

    /// Where the key and the file agree against the heading, that is another story's.
    fn take_title(&mut self, of_file: String) {
        let (key, file) = (Words::of(&self.key), Words::of(&of_file));
        let heading = Words::of(&self.title);
        let is_anothers = key.shared_with(&file) >= 2
            && key.shared_with(&heading) + file.shared_with(&heading) == 0;
        if self.title.is_empty() {
            self.title = of_file;
        } else if is_anothers && self.title.is_ascii() {
            (self.title, self.heading) = (of_file, None);
        }
    }
}

pub(super) fn meaning(written: Option<&str>) -> Status {
    written.map_or(Status::Other, Status::from_prose)
}

fn title_in_key(row: &Row) -> String {
    let in_epic = |epic: &str| row.is_in(epic);
    let slug = StoryId::leading(&row.key, in_epic).map(|(_, slug)| slug.replace(['-', '_'], " "));
    let words = slug.map(|words| words.trim().to_owned()).filter(|words| !words.is_empty());
    words.unwrap_or_else(|| row.key.clone())
}
