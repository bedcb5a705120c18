use std::ops::Range;

use automator_text::Diagnostic;

/// What a status word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// No story file exists yet.
    Backlog,
    /// Also `drafted`.
    ReadyForDev,
    /// Also `contexted`.
    InProgress,
    /// Also a spec's `in-review`.
    Review,
    /// Finished.
    Done,
    /// Superseded, removed or cancelled: it will never be done, and holds nothing back.
    Retired,
    /// Any other word, or none. It is reported and never guessed at.
    Other,
}

impl Status {
    const STAGES: [(Self, &str); 5] = [
        (Self::Backlog, "backlog"),
        (Self::ReadyForDev, "ready-for-dev"),
        (Self::InProgress, "in-progress"),
        (Self::Review, "review"),
        (Self::Done, "done"),
    ];

    /// Reads a word of the board.
    pub fn from_word(word: &str) -> Self {
        let word = word.trim().to_lowercase();
        match (word.as_str(), word.split(|c: char| !c.is_alphabetic()).next()) {
            ("drafted", _) => Self::ReadyForDev,
            ("contexted", _) => Self::InProgress,
            ("in-review", _) => Self::Review,
            (_, Some("superseded" | "removed" | "cancelled" | "canceled")) => Self::Retired,
            _ => Self::STAGES.iter().find(|stage| stage.1 == word).map_or(Self::Other, |s| s.0),
        }
    }

    /// Story files are prose, where `In Progress` is only another spelling.
    pub(super) fn from_prose(words: &str) -> Self {
        match words.replace([' ', '_'], "-").as_str() {
            "ready-for-review" => Self::Review,
            word => Self::from_word(word),
        }
    }

    /// The status by which the build skill goes on from a spec with this one. `None` for a word
    /// that it has no step for, with which people have closed the spec or put it aside.
    pub fn of_spec(written: &str) -> Option<&'static str> {
        match Self::from_prose(written) {
            _ if written == "blocked" => Some("blocked"),
            _ if written == "draft" => Some("draft"),
            Self::Backlog => Some("draft"),
            Self::Review => Some("in-review"),
            status => status.word(),
        }
    }

    /// Whether these words of a story's own file say that nobody is to work on it.
    pub(super) fn closes(words: &str) -> bool {
        const CLOSED: [&str; 8] = [
            "abandoned",
            "closed",
            "descoped",
            "dropped",
            "obsolete",
            "withdrawn",
            "wont",
            "wontfix",
        ];
        let first = words.split([' ', '-', '_']).next().unwrap_or_default();
        Self::from_prose(words) == Self::Retired || CLOSED.contains(&first)
    }

    /// The word to write on a board. `Retired` and `Other` have none.
    pub fn word(self) -> Option<&'static str> {
        Self::STAGES.iter().find(|stage| stage.0 == self).map(|stage| stage.1)
    }

    /// Whether a story with this status has work left that a run can do.
    pub fn is_runnable(self) -> bool {
        matches!(self, Self::Backlog | Self::ReadyForDev | Self::InProgress | Self::Review)
    }

    /// Whether this is `stage` or a later one on the way from backlog to done.
    pub fn has_reached(self, stage: Self) -> bool {
        let rank = |status| Self::STAGES.iter().position(|known| known.0 == status);
        rank(self).zip(rank(stage)).is_some_and(|(own, wanted)| own >= wanted)
    }
}

/// A YAML value for `word`, quoted like the value that it replaces.
pub(super) fn styled_like(old: &str, word: &str) -> Result<String, Diagnostic> {
    let is_plain = word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | ' '));
    match old.chars().next() {
        _ if !is_plain => Err(Diagnostic::new(format!("`{word}` is not a status word"))),
        Some(mark @ ('"' | '\'')) => Ok(format!("{mark}{word}{mark}")),
        _ => Ok(word.to_owned()),
    }
}

/// The range of the first words of a value, without markup, emoji and remarks.
pub(super) fn leading_words(value: &str) -> Range<usize> {
    let value = value.split("<!--").next().unwrap_or_default();
    let is_struck = value.trim_start().starts_with("~~");
    let from = value.rfind("~~").filter(|_| is_struck).unwrap_or(0);
    let Some(start) = value[from..].find(char::is_alphabetic).map(|at| from + at) else {
        return 0..0;
    };
    let mut end = start;
    let mut chars = value[start..].char_indices().peekable();
    while let Some((at, next)) = chars.next() {
        let after = chars.peek().map_or(' ', |(_, after)| *after);
        match next {
            _ if next.is_alphanumeric() => end = start + at + next.len_utf8(),
            '-' | '_' if after.is_alphanumeric() => {}
            '.' if after.is_numeric() => {}
            ' ' if after.is_alphabetic() => {}
            _ => break,
        }
    }
    start..end
}
