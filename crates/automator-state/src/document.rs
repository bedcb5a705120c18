use std::collections::HashSet;
use std::ops::Range;

use automator_text::yaml::{self, Entry};
use automator_text::{Diagnostic, Text, lines, markdown};

use crate::key;
use crate::outline::Outline;

pub(crate) const FORMAT_VERSION: u64 = 1;

/// The record of a run: YAML frontmatter, and sections that people can read and add to.
///
/// Diagnostics have a position and no file: add that with [`Diagnostic::in_file`].
#[derive(Clone, Debug)]
pub struct StateDocument {
    pub(crate) text: Text,
    /// The frontmatter's lines, or what is left of them.
    pub(crate) yaml: Range<usize>,
    pub(crate) has_delimiters: bool,
    pub(crate) entries: Vec<Entry>,
    pub(crate) outline: Outline,
}

impl StateDocument {
    /// Reads a document, however damaged. Only an empty or
    /// [unreadable](automator_text::check_readable) one and a newer format are refused.
    pub fn parse(text: Text) -> Result<Self, Diagnostic> {
        if text.as_str().chars().all(|next| next.is_whitespace() || next == '\0') {
            return Err(Diagnostic::new("the state document is empty")
                .with_hint("restore it from git, or delete it"));
        }
        automator_text::check_readable(&text)?;
        let document = Self::read(text);
        match document.scalar(key::FORMAT_VERSION) {
            Some(version) if !version.parse().is_ok_and(|known: u64| known <= FORMAT_VERSION) => {
                let cause = format!(
                    "the state document has format version {version}, \
                     and this release reads up to {FORMAT_VERSION}"
                );
                Err(document
                    .at_key(key::FORMAT_VERSION, cause)
                    .with_hint("upgrade story-automator"))
            }
            _ => Ok(document),
        }
    }

    pub(crate) fn read(text: Text) -> Self {
        let found = markdown::frontmatter(text.as_str());
        let has_delimiters = found.is_some();
        let yaml = found.map_or_else(|| 0..start_of_body(text.as_str()), |found| found.yaml);
        let entries = yaml::scan_within(text.as_str(), yaml.clone());
        let mut document =
            Self { text, yaml, has_delimiters, entries, outline: Outline::default() };
        document.outline_body();
        document
    }

    /// The text, with every edit so far. Save its [`Text::encode`].
    pub fn text(&self) -> &Text {
        &self.text
    }

    pub(crate) fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// Damage that leaves the meaning in doubt: a merge conflict, no frontmatter, or a key given
    /// twice. The getters still answer, with the first value, but no run should act on them.
    pub fn damage(&self) -> Option<Diagnostic> {
        let text = self.as_str();
        let conflict = automator_text::merge_conflict(text)
            .and_then(|_| markdown::Document::parse(text).merge_conflict());
        conflict.or_else(|| self.missing_delimiters()).or_else(|| repeated_key(text, &self.entries))
    }

    /// The [damage](Self::damage), or else the first place where the YAML is not well formed.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let malformed = || yaml::decode_within(self.as_str(), self.yaml.clone()).err();
        self.damage().or_else(malformed).into_iter().collect()
    }

    pub(crate) fn missing_delimiters(&self) -> Option<Diagnostic> {
        (!self.has_delimiters).then(|| {
            Diagnostic::new("the state document has no frontmatter between two lines of `---`")
                .at(self.as_str(), 0)
                .with_hint("add the missing line, or restore the file from git")
        })
    }

    /// The entry at a path of keys, in any letter case.
    pub(crate) fn entry(&self, path: &[&str]) -> Option<&Entry> {
        let (first, rest) = path.split_first()?;
        rest.iter()
            .try_fold(named(&self.entries, first)?, |parent, key| named(&parent.children, key))
    }

    pub(crate) fn at_key(&self, key: &str, cause: impl Into<String>) -> Diagnostic {
        let offset = self.entry(&[key]).map_or(0, |entry| entry.key_range.start);
        Diagnostic::new(cause).at(self.as_str(), offset)
    }

    /// Replaces a range of the body.
    pub(crate) fn splice(&mut self, range: Range<usize>, with: &str) {
        let before = self.as_str().len();
        self.text.replace(range.clone(), with);
        self.outline.follow(&range, range.end + self.as_str().len() - before);
    }
}

fn named<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    let exact = entries.iter().find(|entry| entry.key == key);
    exact.or_else(|| entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)))
}

/// Where the keys of a document without delimiters end.
fn start_of_body(text: &str) -> usize {
    let is_heading =
        |line: &str| line.starts_with("## ") || line.starts_with("# Orchestration Log");
    lines(text).find(|line| is_heading(line.text)).map_or(text.len(), |line| line.start)
}

fn repeated_key(text: &str, entries: &[Entry]) -> Option<Diagnostic> {
    let mut seen = HashSet::new();
    entries.iter().find_map(|entry| {
        if seen.insert(entry.key.to_ascii_lowercase()) {
            return repeated_key(text, &entry.children);
        }
        let problem = Diagnostic::new(format!("the key `{}` is given twice", entry.key));
        Some(problem.at(text, entry.key_range.start).with_hint("keep one of the two"))
    })
}
