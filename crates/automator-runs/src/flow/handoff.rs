//! How a step's report ends.

use std::ops::Range;

/// The keys of a handoff that say whose a run is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Key {
    /// A git branch.
    Branch,
    /// The slug of the spec that the run works on, never that of the flow.
    Slug,
    /// A git worktree.
    Worktree,
}

impl Key {
    /// Every key.
    pub(super) const ALL: &[Self] = &[Self::Branch, Self::Slug, Self::Worktree];

    /// Its name in a handoff.
    pub fn name(self) -> &'static str {
        match self {
            Self::Branch => "branch",
            Self::Slug => "slug",
            Self::Worktree => "worktree",
        }
    }

    /// Its field in `run.md`.
    pub(super) fn field(self) -> &'static str {
        match self {
            Self::Slug => "spec-slug",
            other => other.name(),
        }
    }
}

/// The line that ends a report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Closing {
    /// The step is done, and passes this on: `key=value` pairs, text, or `none`.
    Handoff(String),
    /// The step cannot go on without the answer to this question.
    NeedsInput(String),
}

impl Closing {
    /// Finds the last marker that starts a line. Models like to set it in bold or as code.
    pub fn of(report: &str) -> Option<Self> {
        report.lines().rev().find_map(|line| {
            if let Some(handoff) = after_marker(line, "HANDOFF") {
                return Some(Self::Handoff(
                    if handoff.is_empty() { "none" } else { handoff }.into(),
                ));
            }
            after_marker(line, "NEEDS_INPUT").map(|question| Self::NeedsInput(question.to_owned()))
        })
    }
}

fn after_marker<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let line = line.trim();
    let bare = line.trim_start_matches(['*', '`']);
    let opening = &line[..line.len() - bare.len()];
    let closing: String = opening.chars().rev().collect();
    let rest = bare.strip_prefix(marker)?;
    let value = match rest.strip_prefix(&closing).and_then(|rest| rest.strip_prefix(':')) {
        Some(value) => value,
        None => {
            let rest = rest.strip_prefix(':')?;
            rest.strip_prefix(&closing).or(rest.strip_suffix(&closing)).unwrap_or(rest)
        }
    };
    Some(value.trim())
}

/// One piece of a handoff, between semicolons.
pub(super) struct Piece<'a> {
    pub(super) range: Range<usize>,
    /// Set if the piece gives a value to a key with meaning.
    pub(super) pair: Option<(Key, &'a str)>,
}

pub(super) fn pieces(handoff: &str) -> impl Iterator<Item = Piece<'_>> {
    handoff.split(';').scan(0, |offset, piece| {
        let start = std::mem::replace(offset, *offset + piece.len() + 1);
        Some(Piece { range: start..start + piece.len(), pair: pair(piece) })
    })
}

fn pair(piece: &str) -> Option<(Key, &str)> {
    let (name, value) = piece.split_once('=')?;
    let key = Key::ALL.iter().find(|key| key.name().eq_ignore_ascii_case(name.trim()))?;
    Some((*key, value.trim())).filter(|(_, value)| !value.is_empty())
}
