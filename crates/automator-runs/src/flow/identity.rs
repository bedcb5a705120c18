//! `run.md`: whose run a folder holds. It looks like YAML but has no quoting, so a value is the
//! rest of its line.

use std::ops::Range;

use automator_text::{Diagnostic, Line, Text, lines, one_line};
use camino::{Utf8Path, Utf8PathBuf};

use super::handoff::Key;
use super::{FlowRunError, push_line, read_text, refuse_conflicts};

pub(super) const FILE: &str = "run.md";

/// The identity file of a run.
#[derive(Clone, Debug)]
pub struct Identity {
    path: Utf8PathBuf,
    text: Text,
}

impl Identity {
    pub(super) fn new(folder: &Utf8Path, slug: &str) -> Self {
        Self { path: folder.join(FILE), text: format!("# Run identity: {slug}\n\n").into() }
    }

    pub(super) fn read(folder: &Utf8Path) -> Result<Option<Self>, FlowRunError> {
        let path = folder.join(FILE);
        Ok(read_text(&path)?.map(|text| Self { path, text }))
    }

    /// Refuses a file that says two things of one field.
    pub(super) fn checked(self) -> Result<Self, Diagnostic> {
        let text = self.text.as_str();
        refuse_conflicts(&self.path, text)?;
        for name in Key::ALL.iter().map(|key| key.field()).chain(["slug"]) {
            let first = self.field(name);
            if let Some(other) = self.fields(name).find(|field| field.value != first.unwrap_or(""))
            {
                let problem =
                    Diagnostic::new(format!("`{name}` is given twice")).in_file(&self.path);
                return Err(problem.at(text, other.range.start).with_hint("keep one of the lines"));
            }
        }
        Ok(self)
    }

    /// The first value that a handoff gave for `key`.
    pub fn get(&self, key: Key) -> Option<&str> {
        self.field(key.field())
    }

    /// The scope of the definition, as written.
    pub fn scope(&self) -> Option<&str> {
        self.field("scope")
    }

    /// A field's value. An empty one is unknown.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        self.fields(name).next().map(|field| field.value).filter(|value| !value.is_empty())
    }

    fn fields<'a>(&'a self, name: &str) -> impl Iterator<Item = Field<'a>> {
        lines(self.text.as_str()).filter_map(move |line| Field::of(line, name))
    }

    /// Sets a field and keeps its comment, or adds it at the end.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        let value = one_line(value);
        let value = if value.is_empty() { value } else { format!(" {value}") };
        let existing = self.fields(name).next().map(|field| field.range);
        match existing {
            Some(range) => self.text.replace(range, &value),
            None => push_line(&mut self.text, &format!("{name}:{value}")),
        }
    }

    pub(super) fn save(&self) -> Result<(), FlowRunError> {
        Ok(automator_fs::write_checked(&self.path, &self.text.encode())?)
    }
}

/// What `run.md` can hold of a value: a `#` after white space starts a comment.
pub(super) fn without_comment(value: &str) -> &str {
    let is_comment = |at: &usize| value[..*at].ends_with(char::is_whitespace);
    let comment = value.match_indices('#').map(|(at, _)| at).find(is_comment);
    value[..comment.unwrap_or(value.len())].trim_end()
}

struct Field<'a> {
    value: &'a str,
    /// From just after the colon to the end of the value.
    range: Range<usize>,
}

impl<'a> Field<'a> {
    fn of(line: Line<'a>, name: &str) -> Option<Self> {
        let (key, rest) = line.text.split_once(':')?;
        let key = key.trim().trim_start_matches("- ").trim();
        let (start, value) = (line.end() - rest.len(), without_comment(rest));
        key.eq_ignore_ascii_case(name)
            .then(|| Self { value: value.trim_start(), range: start..start + value.len() })
    }
}
