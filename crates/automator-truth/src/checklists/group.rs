//! A group of boxes, which is one item of work.

use std::ops::Range;
use std::sync::LazyLock;

use automator_text::markdown::Checkbox;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::boxes::deferral;

/// The number that begins a label, such as `2.1` or `T014b`, perhaps in bold or after Kiro's star.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\s*_`\\]*(T?\d+(?:\.\d+)*[A-Za-z]?)(?:[^\w]|$)").expect("a valid pattern")
});

/// What a box holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoxState {
    /// Nothing, or a mark other than the two below.
    Open,
    /// `~`, which is open to every reader. A run writes it for a tick that awaits its checks.
    Unconfirmed,
    /// `x` or `X`.
    Ticked,
}

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxRole {
    /// Work that must be done.
    Task,
    /// Only a heading for the tasks below it, so its own mark says nothing.
    Parent,
    /// Work that may be left out.
    Optional,
}

/// One box.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskBox {
    /// The rest of its line.
    pub label: String,
    /// What it holds.
    pub state: BoxState,
    /// What it stands for.
    pub role: BoxRole,
    /// Its brackets.
    pub(super) mark: Range<usize>,
    /// Its line, with the line end.
    pub(super) line: Range<usize>,
}

impl TaskBox {
    pub(super) fn of(text: &str, checkbox: &Checkbox<'_>) -> Self {
        let state = match checkbox.checked {
            true => BoxState::Ticked,
            false if &text[checkbox.mark.clone()] == "[~]" => BoxState::Unconfirmed,
            false => BoxState::Open,
        };
        let (mark, line) = (checkbox.mark.clone(), checkbox.range.clone());
        Self { label: checkbox.label.to_owned(), state, role: BoxRole::Task, mark, line }
    }

    /// Whether it is open, and marked `(deferred: reason)` as a person's job.
    pub fn is_deferred(&self) -> bool {
        self.state != BoxState::Ticked && deferral(&self.label).is_some()
    }

    /// Whether it is work that an agent has yet to do.
    pub fn is_left(&self) -> bool {
        self.role == BoxRole::Task && self.state != BoxState::Ticked && !self.is_deferred()
    }

    /// Its label up to a deferral.
    pub fn words(&self) -> &str {
        let end = self.label.to_ascii_lowercase().find("(deferred:");
        self.label[..end.unwrap_or(self.label.len())].trim_end()
    }

    /// The number that begins its label.
    pub fn number(&self) -> Option<&str> {
        number_of(&self.label)
    }
}

pub(super) fn number_of(label: &str) -> Option<&str> {
    Some(NUMBER.captures(label)?.get(1)?.as_str())
}

/// The boxes under one heading or one top-level task, or those that are under none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// Its number, or else the words of its title. It is unique in the list.
    pub id: String,
    /// As written, with its number.
    pub heading: String,
    /// Its boxes, of which at least one is a task.
    pub boxes: Vec<TaskBox>,
    /// The ids of the groups that it waits for because the list says so.
    pub declared: Vec<String>,
    /// The ids of those that it waits for only because they stand before it.
    pub assumed: Vec<String>,
    /// Why it must not be begun, if cc-sdd's `_Blocked: why_` says so.
    pub blocked: Option<String>,
    /// From its heading up to the next. It is empty for the boxes that are in no group.
    pub(super) section: Range<usize>,
}

impl Group {
    /// The boxes that count.
    pub fn tasks(&self) -> impl Iterator<Item = &TaskBox> {
        self.boxes.iter().filter(|it| it.role == BoxRole::Task)
    }

    /// How many of its tasks are ticked.
    pub fn done(&self) -> usize {
        self.tasks().filter(|it| it.state == BoxState::Ticked).count()
    }

    /// How many are not.
    pub fn open(&self) -> usize {
        self.tasks().count() - self.done()
    }

    /// Whether an agent has anything left to do in it.
    pub fn has_work(&self) -> bool {
        self.boxes.iter().any(TaskBox::is_left)
    }

    /// Whether it is made of the boxes that are in no group.
    pub fn is_loose(&self) -> bool {
        self.section.is_empty()
    }

    /// Its heading without the number and the emphasis around it.
    pub fn title(&self) -> &str {
        static LEAD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)^[*_\s]*(?:(?:\w+ )?phase\s+)?\d+(?:\.\d+)*[a-z]?(?:[.:)：][*_]*\s*|[*_]*\s+(?:[-–—]\s+)?)")
                .expect("a valid pattern")
        });
        let rest = LEAD.find(&self.heading).map_or(0, |lead| lead.end());
        let title = self.heading[rest..].trim_matches(['*', ' ']);
        if title.is_empty() { &self.heading } else { title }
    }

    /// The ids of all the groups that it waits for.
    pub fn after(&self) -> impl Iterator<Item = &String> {
        self.declared.iter().chain(&self.assumed)
    }
}
