//! A classic story file.

mod checklist;
mod status_line;
mod tasks;

use automator_text::markdown::{Document, Heading};
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

pub use checklist::Checklist;
pub use tasks::{BoxKind, OpenBox};

use self::status_line::Places;
use super::header::{Header, set_in_frontmatter};
use super::{Status, disk};

/// What a story file says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoryFile {
    /// Whether it holds only white space, as when an agent has just begun to write it.
    pub is_empty: bool,
    /// The title in its first heading, without the story's number.
    pub title: Option<String>,
    /// The leading words of its status, in lower case. Frontmatter wins over the body.
    pub written: Option<String>,
    /// What that means.
    pub status: Status,
    /// The open boxes under Tasks, with any that a stray fence or comment may hide.
    pub open_boxes: Vec<OpenBox>,
    /// All that its boxes say.
    pub checklist: Checklist,
    /// The commit at which development began.
    pub baseline_commit: Option<String>,
    /// The paths under File List.
    pub file_list: Vec<String>,
}

impl StoryFile {
    /// Reads a story file. A merge conflict or a status key given twice is an error.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::parse(disk::read(root, path)?.as_str()).map_err(|problem| problem.in_file(path))
    }

    /// Reads a story file's text.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let document = Document::parse(text);
        document.merge_conflict().map_or(Ok(()), Err)?;
        let (header, headings) = (Header::of(text), document.headings());
        let in_body = || Places::of(text, &document).first().map(|at| text[at].to_lowercase());
        let written = header.status()?.or_else(in_body).filter(|words| !words.is_empty());
        let checklist = Checklist::read(text, &document, &headings);
        Ok(Self {
            is_empty: text.trim().is_empty(),
            title: headings.first().filter(|first| first.level == 1).map(title),
            status: written.as_deref().map_or(Status::Other, Status::from_prose),
            written,
            open_boxes: checklist.open().collect(),
            checklist,
            baseline_commit: header.commit("baseline_commit")?,
            file_list: file_list(&document, &headings),
        })
    }

    /// Sets the status in the frontmatter and the body, where they have one, or else adds a line
    /// under the title. Remarks and markup around the status stay.
    pub fn set_status(root: &Utf8Path, path: &Utf8Path, word: &str) -> Result<(), Diagnostic> {
        let before = Self::read(root, path)?;
        let change = |text: &mut Text| {
            let has_key = Header::of(text.as_str()).entry("status")?.is_some();
            status_line::set_in_body(text, word, !has_key);
            if has_key { set_in_frontmatter(text, word) } else { Ok(()) }
        };
        disk::edit(root, path, change, |text| {
            Self::parse(text).is_ok_and(|file| {
                file.written == Some(word.to_lowercase())
                    && (file.title, file.checklist) == (before.title, before.checklist)
            })
        })
    }

    /// The open boxes that keep the story from being done.
    pub fn unfinished(&self) -> impl Iterator<Item = &OpenBox> {
        self.open_boxes.iter().filter(|open| open.kind == BoxKind::Task)
    }
}

fn title(heading: &Heading) -> String {
    let numbered = heading.title.split_once([':', '：']);
    let numbered = numbered.filter(|(label, _)| label.contains(char::is_numeric));
    numbered.map_or(heading.title, |(_, title)| title).trim().to_owned()
}

/// Whether a heading starts with these words, past any numbering, emoji and emphasis.
pub(super) fn is_titled(heading: &Heading, words: &str) -> bool {
    starts_with(heading.title, words)
}

/// `words` are in lower case.
fn starts_with(title: &str, words: &str) -> bool {
    let mut title = title.chars().skip_while(|c| !c.is_alphabetic()).flat_map(char::to_lowercase);
    words.chars().all(|wanted| title.next() == Some(wanted))
}

fn file_list(document: &Document, headings: &[Heading]) -> Vec<String> {
    let sections = headings.iter().filter(|heading| is_titled(heading, "file list"));
    let lines = sections.flat_map(|heading| document.lines_in(heading.section.clone()));
    lines.filter_map(|line| listed_path(line.text)).map(str::to_owned).collect()
}

fn listed_path(line: &str) -> Option<&str> {
    let words = line.split_whitespace().map(|word| word.trim_matches(['*', ',', ':', '|']));
    let is_path = |word: &&str| {
        word.trim_end_matches('.').contains(['/', '.']) && word.contains(char::is_alphabetic)
    };
    let only_word = || line.trim().strip_prefix("- ").filter(|item| !item.contains([' ', ':']));
    line.split('`').nth(1).or_else(|| words.into_iter().find(is_path)).or_else(only_word)
}
