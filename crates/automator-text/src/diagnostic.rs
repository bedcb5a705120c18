use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use camino::Utf8PathBuf;
use serde::Serialize;

/// Up to so many warnings of one kind are given one by one.
const MAX_APART: usize = 3;

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// A problem with someone's input: where it is, its cause, and the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    message: String,
    path: Option<Utf8PathBuf>,
    position: Option<Position>,
    excerpt: Option<String>,
    hint: Option<String>,
}

impl Diagnostic {
    /// States the cause, in lower case and without a full stop.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(mut self, path: impl Into<Utf8PathBuf>) -> Self {
        self.0.path = Some(path.into());
        self
    }

    /// Points at a byte offset of `text`.
    #[must_use]
    pub fn at(mut self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.bytes().filter(|byte| *byte == b'\n').count() + 1;
        self.0.position = Some(Position { line, column: before[start..].chars().count() + 1 });
        self.0.excerpt = text[start..].lines().next().map(|line| crate::shortened(line, 200));
        self
    }

    /// Says what to do next.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// These warnings in brief: of many with one hint, the first stands for all.
    pub fn joined<'a>(warnings: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let (mut groups, mut places) = (Vec::<Vec<&Self>>::new(), BTreeMap::new());
        for warning in warnings {
            let kind = warning.hint().unwrap_or(warning.message());
            let place = *places.entry(kind).or_insert(groups.len());
            match groups.get_mut(place) {
                Some(group) => group.push(warning),
                None => groups.push(vec![warning]),
            }
        }
        let brief = |group: Vec<&Self>| match group[..] {
            [first, ref others @ ..] if group.len() > MAX_APART => vec![first.standing_for(others)],
            _ => group.iter().copied().cloned().collect(),
        };
        groups.into_iter().flat_map(brief).collect()
    }

    fn standing_for(&self, others: &[&Self]) -> Self {
        let files = others.iter().filter_map(|it| it.path()).filter(|it| Some(*it) != self.path());
        let files: BTreeSet<&str> = files.map(|file| file.as_str()).collect();
        let place = match Vec::from_iter(files)[..] {
            [] => String::new(),
            [first, second, _, _, ..] => format!(", in {first}, {second} and others"),
            ref few => format!(", in {}", few.join(", ")),
        };
        let mut joined = self.clone();
        joined.0.message += &format!(" (and {} more like it{place})", others.len());
        joined
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, if one is concerned.
    pub fn path(&self) -> Option<&camino::Utf8Path> {
        self.0.path.as_deref()
    }

    /// The place in the file.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The line at that place, shortened.
    pub fn excerpt(&self) -> Option<&str> {
        self.0.excerpt.as_deref()
    }

    /// The next step.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }
}

/// Prints `file:line: cause`. The alternate form (`{:#}`) adds the hint.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path(), self.position()) {
            (Some(path), Some(position)) => write!(f, "{path}:{}: ", position.line)?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some(position)) => write!(f, "line {}: ", position.line)?,
            (None, None) => {}
        }
        f.write_str(self.message())?;
        match self.hint() {
            Some(hint) if f.alternate() => write!(f, "; {hint}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}
