//! `sprint-status.yaml`, read line by line because real ones are often not valid YAML.

use std::collections::{HashMap, HashSet};

use automator_text::yaml::{self, Entry};
use automator_text::{Diagnostic, Text, lines, merge_conflict};
use camino::Utf8Path;

use super::id::{epic_id, strip_word};
use super::limits::{self, MAX_KEY_BYTES, MAX_ROWS};
use super::status::styled_like;
use super::{Status, StoryId, disk};

/// Finding a position reads the text again, and nobody reads more warnings than this.
const MAX_WARNINGS: usize = 50;
const RETROSPECTIVE: &str = "-retrospective";

/// A story, an epic or a retrospective on the board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The key, which is its identity.
    pub key: String,
    /// A story's id, if its key holds one.
    pub id: Option<StoryId>,
    /// The epic that it belongs to. That may be a name, as for `gift-cards-2-redeem`.
    pub epic: Option<String>,
    /// The status as written, in lower case.
    pub written: String,
    /// What that means.
    pub status: Status,
}

/// The sprint board, at the moment when it was read. It has at least one story.
#[derive(Clone, Debug, Default)]
pub struct Board {
    stories: Vec<Row>,
    epics: Vec<Row>,
    retrospectives: Vec<Row>,
    story_index: HashMap<String, usize>,
    /// By each epic's id in lower case.
    epic_index: HashMap<String, EpicRows>,
    pub(super) story_location: Option<String>,
    warnings: Vec<Diagnostic>,
}

/// The places of one epic's rows in the board's three lists.
#[derive(Clone, Debug, Default)]
struct EpicRows {
    own: Option<usize>,
    retrospective: Option<usize>,
    stories: Vec<usize>,
}

impl Board {
    /// Reads the board at `path`. It fails if the file has no stories, as when it is half written.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::parse_saved(path, &disk::read(root, path)?)
    }

    /// Like [`Board::parse`], with a warning about bytes that did not decode.
    pub(super) fn parse_saved(path: &Utf8Path, text: &Text) -> Result<Self, Diagnostic> {
        let mut board = Self::parse(path, text.as_str())?;
        board.warnings.extend(disk::undecoded(text, path));
        Ok(board)
    }

    /// Reads a board's text. `path` is only for messages.
    pub fn parse(path: &Utf8Path, text: &str) -> Result<Self, Diagnostic> {
        let entries = yaml::scan(text);
        let rows = rows_of(text, &entries).map_err(|problem| problem.in_file(path))?;
        let location =
            entries.iter().find(|entry| entry.key.eq_ignore_ascii_case("story_location"));
        let mut board =
            Self { story_location: location.and_then(|it| it.scalar(text)), ..Self::default() };
        let with_retrospective: HashSet<String> = rows
            .iter()
            .filter_map(|(key, _)| {
                Some(key.to_ascii_lowercase().strip_suffix(RETROSPECTIVE)?.to_owned())
            })
            .collect();
        let mut seen = HashSet::new();
        for (key, entry) in rows {
            if key.len() > MAX_KEY_BYTES {
                let cause =
                    format!("this key is over {MAX_KEY_BYTES} bytes long, so it is not read");
                board.warn(path, text, entry.key_range.start, cause, "make it a comment");
            } else if seen.insert(key) {
                let collection =
                    || Some(entry.raw(text).to_owned()).filter(|raw| is_collection(raw));
                let written = entry.scalar(text).or_else(collection).unwrap_or_default();
                board.add(key, &written, &with_retrospective);
            } else {
                let cause = format!("`{key}` is given twice, and the first counts");
                board.warn(path, text, entry.key_range.start, cause, "keep one of the two");
            }
        }
        if board.stories.is_empty() {
            return Err(Diagnostic::new("the board has no stories under `development_status`")
                .in_file(path)
                .with_hint("restore the file, or run BMAD's sprint planning"));
        }
        for offset in unread_lines(text, &entries) {
            let cause = "this line is not `key: status`, so it is not read".to_owned();
            board.warn(path, text, offset, cause, "correct it, or make it a comment");
        }
        board.identify_stories();
        board.index_epics();
        Ok(board)
    }

    /// Sets the status of any row, and changes nothing else. Of a repeated key, the first is set.
    pub fn set_status(
        root: &Utf8Path,
        path: &Utf8Path,
        key: &str,
        word: &str,
    ) -> Result<(), Diagnostic> {
        let change = |text: &mut Text| replace_status(text, key, word);
        disk::edit(root, path, change, |text| has_status(text, key, word))
    }

    /// Like [`Board::set_status`], on a text that is not saved.
    pub fn set_status_in(text: &mut Text, key: &str, word: &str) -> Result<(), Diagnostic> {
        let change = |text: &mut Text| replace_status(text, key, word);
        *text = disk::edited(text, change, |text| has_status(text, key, word))?;
        Ok(())
    }

    /// The stories, in the order of the file.
    pub fn stories(&self) -> &[Row] {
        &self.stories
    }

    /// The story with this key.
    pub fn story(&self, key: &str) -> Option<&Row> {
        self.story_index.get(key).and_then(|index| self.stories.get(*index))
    }

    /// The `epic-N` rows.
    pub fn epics(&self) -> &[Row] {
        &self.epics
    }

    /// An epic's own row.
    pub fn epic(&self, epic: &str) -> Option<&Row> {
        self.epics.get(self.rows_of_epic(epic)?.own?)
    }

    /// The row of an epic's retrospective.
    pub fn retrospective(&self, epic: &str) -> Option<&Row> {
        self.retrospectives.get(self.rows_of_epic(epic)?.retrospective?)
    }

    /// Whether an epic has stories and all are done, retired ones aside.
    pub fn is_epic_complete(&self, epic: &str) -> bool {
        let stories = self.places_in(epic).iter().map(|at| &self.stories[*at]);
        let mut stories = stories.filter(|row| row.status != Status::Retired).peekable();
        stories.peek().is_some() && stories.all(|row| row.status == Status::Done)
    }

    /// Repeated keys, and lines and bytes that could not be read.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Where an epic's stories are among [`Board::stories`].
    pub(super) fn places_in(&self, epic: &str) -> &[usize] {
        self.rows_of_epic(epic).map_or(&[], |rows| &rows.stories)
    }

    fn rows_of_epic(&self, epic: &str) -> Option<&EpicRows> {
        self.epic_index.get(&epic.to_ascii_lowercase())
    }

    fn index_epics(&mut self) {
        let mut index = |rows: &[Row], add: fn(&mut EpicRows, usize)| {
            for (at, epic) in
                rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.epic.as_ref()?)))
            {
                add(self.epic_index.entry(epic.to_ascii_lowercase()).or_default(), at);
            }
        };
        index(&self.epics, |rows, at| _ = rows.own.get_or_insert(at));
        index(&self.retrospectives, |rows, at| _ = rows.retrospective.get_or_insert(at));
        index(&self.stories, |rows, at| rows.stories.push(at));
    }

    /// `with_retrospective` are the keys, in lower case, that have a retrospective's row.
    fn add(&mut self, key: &str, written: &str, with_retrospective: &HashSet<String>) {
        let written = written.trim().to_lowercase();
        let status = Status::from_word(&written);
        let row = Row { key: key.to_owned(), id: None, epic: None, written, status };
        let lower = key.to_ascii_lowercase();
        if let Some(epic) = lower.strip_suffix(RETROSPECTIVE) {
            let status = if row.written == "completed" { Status::Done } else { status };
            self.retrospectives.push(Row {
                epic: Some(epic_id(&key[..epic.len()])),
                status,
                ..row
            });
        } else if !is_epic(&lower, with_retrospective) {
            self.story_index.insert(row.key.clone(), self.stories.len());
            self.stories.push(row);
        } else if !lower.contains("-retro-item-") {
            self.epics.push(Row { epic: Some(epic_id(key)), ..row });
        }
    }

    /// The epic rows decide whether `3-5-1` is in epic 3.5, and which epic a named story is in.
    fn identify_stories(&mut self) {
        let epics = self.epics.iter().filter_map(|row| row.epic.as_deref());
        let epics: HashMap<String, &str> = epics.map(|id| (id.to_ascii_lowercase(), id)).collect();
        let known = |name: &str| epics.get(&name.to_ascii_lowercase()).copied();
        for row in &mut self.stories {
            let id_in = |key| StoryId::leading(key, |epic| known(epic).is_some()).map(|(id, _)| id);
            // In `e-01-2-import`, the letter only says that an epic's number follows.
            let after_letter = strip_word(&row.key, "e-").filter(|_| known("e").is_none());
            let after_letter = after_letter.and_then(id_in).filter(|id| known(id.epic()).is_some());
            row.id = after_letter.or_else(|| id_in(&row.key));
            let named = || row.key.rmatch_indices('-').find_map(|(at, _)| known(&row.key[..at]));
            row.epic = row.id.as_ref().map(StoryId::epic).or_else(named).map(str::to_owned);
        }
    }

    fn warn(&mut self, path: &Utf8Path, text: &str, offset: usize, cause: String, hint: &str) {
        let warning = match self.warnings.len() {
            ..MAX_WARNINGS => Diagnostic::new(cause).at(text, offset).with_hint(hint),
            MAX_WARNINGS => Diagnostic::new("there are more such lines, which are not listed"),
            _ => return,
        };
        self.warnings.push(warning.in_file(path));
    }
}

impl Row {
    pub(super) fn is_in(&self, epic: &str) -> bool {
        self.epic.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(epic))
    }
}

/// An epic's key may have a prefix, as in `extra-epic-1`.
fn is_epic(key: &str, with_retrospective: &HashSet<String>) -> bool {
    let is_numbered = |(prefix, number): (&str, &str)| {
        prefix.chars().all(char::is_alphabetic) && number.parse::<u32>().is_ok()
    };
    // A story may have a retrospective too, so that row alone makes no epic.
    let is_closed_as_one = with_retrospective.contains(key) && key.contains("epic");
    key.starts_with("epic-")
        || StoryId::from_key(key).is_none()
            && (is_closed_as_one || key.split_once("-epic-").is_some_and(is_numbered))
}

fn is_collection(raw: &str) -> bool {
    raw.starts_with(['{', '['])
}

fn is_section(entry: &Entry) -> bool {
    entry.key.eq_ignore_ascii_case("development_status")
}

/// Each row's key, with the entry that holds its status.
fn rows_of<'a>(text: &str, entries: &'a [Entry]) -> Result<Vec<(&'a str, &'a Entry)>, Diagnostic> {
    merge_conflict(text).map_or(Ok(()), Err)?;
    let mut rows = Vec::new();
    let mut rest = entries.iter().skip_while(|entry| !is_section(entry));
    let Some(section) = rest.next() else { return Ok(rows) };
    if let Some(second) = rest.clone().find(|entry| is_section(entry)) {
        return Err(Diagnostic::new("the key `development_status` is given twice")
            .at(text, second.key_range.start)
            .with_hint("put all rows under one"));
    }
    collect_rows(&section.children, &mut rows);
    // A row that lost its indentation takes the rows after it out of the section too.
    let is_row = |entry: &&Entry| {
        let is_keyed =
            StoryId::from_key(&entry.key).is_some() || strip_word(&entry.key, "epic-").is_some();
        is_keyed && entry.children.is_empty() && entry.items.is_empty()
    };
    // So does a remark at the margin, but the rows after that are still indented.
    let indented = rest.clone().skip_while(is_row);
    let indented = indented.filter(|it| is_row(it) && it.range.start < it.key_range.start);
    rows.extend(rest.take_while(is_row).chain(indented).map(|entry| (entry.key.as_str(), entry)));
    limits::within(rows.len(), MAX_ROWS, "rows", "move finished epics to another file")?;
    Ok(rows)
}

fn collect_rows<'a>(entries: &'a [Entry], rows: &mut Vec<(&'a str, &'a Entry)>) {
    for entry in entries.iter().filter(|entry| entry.items.is_empty()) {
        let is_named = StoryId::from_key(&entry.key).is_some();
        let is_epic = strip_word(&entry.key, "epic-").is_some();
        match entry.children.iter().find(|child| child.key.eq_ignore_ascii_case("status")) {
            Some(status) => rows.push((&entry.key, status)),
            None if entry.children.is_empty() || is_named => rows.push((&entry.key, entry)),
            None => {}
        }
        let nested = entry.children.iter().filter(|child| {
            StoryId::from_key(&child.key).is_some()
                || is_epic && child.key.eq_ignore_ascii_case("stories")
        });
        nested.for_each(|child| collect_rows(std::slice::from_ref(child), rows));
    }
}

fn row_named(text: &str, key: &str) -> Result<Entry, Diagnostic> {
    let entries = yaml::scan(text);
    let row = rows_of(text, &entries)?.into_iter().find(|(name, _)| *name == key);
    row.map(|(_, entry)| entry).filter(|entry| entry.children.is_empty()).cloned().ok_or_else(
        || Diagnostic::new(format!("the board has no row `{key}`")).with_hint("put the row back"),
    )
}

fn replace_status(text: &mut Text, key: &str, word: &str) -> Result<(), Diagnostic> {
    let entry = row_named(text.as_str(), key)?;
    if is_collection(entry.raw(text.as_str())) {
        return Err(Diagnostic::new(format!(
            "`{key}` holds a list or further keys, which would be lost"
        ))
        .at(text.as_str(), entry.key_range.start)
        .with_hint("make it one word"));
    }
    let value = styled_like(entry.raw(text.as_str()), word)?;
    let gap = if text.as_str()[..entry.value_range.start].ends_with(':') { " " } else { "" };
    let ending = if text.as_str()[entry.value_range.end..].starts_with('#') { " " } else { "" };
    text.replace(entry.value_range, &format!("{gap}{value}{ending}"));
    Ok(())
}

fn has_status(text: &str, key: &str, word: &str) -> bool {
    row_named(text, key).is_ok_and(|entry| entry.scalar(text).as_deref() == Some(word))
}

/// Where the section has lines that are no row, such as `1-2-cart:done`.
fn unread_lines(text: &str, entries: &[Entry]) -> Vec<usize> {
    let mut rest = entries.iter().skip_while(|entry| !is_section(entry));
    let Some(section) = rest.next() else { return Vec::new() };
    let end = rest.next().map_or(text.len(), |next| next.range.start);
    let mut rows = section.children.iter().peekable();
    let inside = lines(text).filter(|line| (section.key_range.end..end).contains(&line.start));
    let unread = inside.filter(|line| {
        while rows.next_if(|row| row.range.end <= line.start).is_some() {}
        let content = line.text.trim();
        !content.starts_with('#')
            && content.contains(char::is_alphanumeric)
            && !rows.peek().is_some_and(|row| row.range.contains(&line.start))
    });
    unread.map(|line| line.start).collect()
}
