//! One ticket: an entry, a leaf, or both.

use std::fmt;

use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};

use super::fields::{Name, quoted};
use super::plan::set_line;
use super::{Fields, TicketPlan};
use crate::bmad::disk;

/// How far a ticket is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has no status, or only a draft of a plan.
    Unplanned,
    /// It has a plan that a person could have approved.
    Planned,
    /// Its code is being written or reviewed.
    UnderWay,
    /// The build skill has finished it.
    Built,
    /// A person or a run has closed it.
    Done,
    /// The skill has stopped at it.
    Blocked,
    /// It was given up.
    Dropped,
    /// The word is none of BMAD's, in which the letter case counts.
    Unknown,
}

impl Status {
    /// What a `status` means.
    pub fn of(written: Option<&str>) -> Self {
        match written {
            None | Some("draft") => Self::Unplanned,
            Some("ready-for-dev") => Self::Planned,
            Some("in-progress" | "in-review") => Self::UnderWay,
            Some("built") => Self::Built,
            Some("done") => Self::Done,
            Some("blocked") => Self::Blocked,
            Some("dropped") => Self::Dropped,
            Some(_) => Self::Unknown,
        }
    }
}

/// Why no agent may begin a ticket. It is shown as words that follow the ticket's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hold {
    /// It is marked `hitl`.
    NeedsPerson,
    /// It lacks a leaf with `refined: true`.
    NeedsRefining,
    /// It has this open question.
    Question(String),
    /// Its plan is blocked, perhaps for a stated reason.
    Blocked(String),
    /// Its plan has this word for a status.
    UnknownStatus(String),
    /// It waits for this whole epic, which is not closed.
    WaitsForEpic(String),
    /// It needs this ticket, which was dropped.
    NeedsDropped(String),
    /// Its epic is marked `refined: false`.
    EpicNeedsRefining,
    /// Its epic is closed, though the ticket was never built.
    EpicIsClosed,
    /// It has no ref by which the skill could find it.
    NoRef,
    /// This file has the name of its plan, and is not that.
    PlaceIsTaken(Utf8PathBuf),
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsPerson => write!(f, "needs a person (`hitl`)"),
            Self::NeedsRefining => write!(f, "must be refined first"),
            Self::Question(question) => write!(f, "has an open question ({question})"),
            Self::Blocked(reason) if reason.is_empty() => write!(f, "is blocked"),
            Self::Blocked(reason) => write!(f, "is blocked ({reason})"),
            Self::UnknownStatus(word) => write!(f, "has the unknown status `{word}`"),
            Self::WaitsForEpic(epic) => write!(f, "waits for {epic}, which only a person closes"),
            Self::NeedsDropped(other) => write!(f, "needs {other}, which was dropped"),
            Self::EpicNeedsRefining => write!(f, "is in an epic that must be refined first"),
            Self::EpicIsClosed => write!(f, "is in an epic that is closed"),
            Self::NoRef => write!(f, "has no ref, since tickets.toml does not list it in an epic"),
            Self::PlaceIsTaken(path) => {
                write!(f, "would get {path} as its plan, which is another file")
            }
        }
    }
}

/// A ticket, at the moment when its tree was read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ticket {
    /// Its unique name in a run: its ref, or else its folder and its name there.
    pub item: String,
    /// As BMAD names it: `EPIC.ENTRY`, a bare id, or its leaf's file name.
    pub reference: Option<String>,
    /// Its id among its siblings.
    pub id: Option<String>,
    /// The folder name of its epic.
    pub epic: Option<String>,
    /// `story`, `spike` or `bug`.
    pub kind: String,
    /// From its leaf, or else from its entry.
    pub title: String,
    /// The folder of its `tickets.toml`, its leaf and its plan.
    pub folder: Utf8PathBuf,
    /// The file that describes it in full.
    pub leaf: Option<Utf8PathBuf>,
    /// Its plan.
    pub plan: Option<TicketPlan>,
    /// Where a plan goes if it has none.
    pub new_plan: Utf8PathBuf,
    /// The tickets that it needs, by [`Ticket::item`].
    pub after: Vec<String>,
    /// Whether a person wants to read its plan before any code is written.
    pub plan_checkpoint: bool,
    /// Whether a person wants the run to pause after it.
    pub done_checkpoint: bool,
    /// Why no agent may begin it, the weightiest reason first.
    pub holds: Vec<Hold>,
    /// Its leaf's frontmatter.
    pub(super) fields: Fields,
    /// The names in its leaf's or its entry's `after`.
    pub(super) named_after: Vec<Name>,
    pub(super) is_in_dropped_epic: bool,
}

impl Ticket {
    /// Its plan's status as written, or without a plan its leaf's.
    pub fn written(&self) -> Option<String> {
        self.written_with(self.plan.as_ref())
    }

    fn written_with(&self, plan: Option<&TicketPlan>) -> Option<String> {
        plan.map_or_else(|| self.fields.text("status"), |plan| plan.written.clone())
    }

    /// How far it is.
    pub fn status(&self) -> Status {
        self.status_with(self.plan.as_ref())
    }

    /// How far it is with another plan. A tracker's word counts only where it closes the ticket:
    /// trackers often still say `backlog` of what is built.
    pub fn status_with(&self, plan: Option<&TicketPlan>) -> Status {
        let own = Status::of(self.written_with(plan).as_deref());
        match Status::of(self.fields.text("tracker_status").as_deref()) {
            _ if own == Status::Done => own,
            closed @ (Status::Done | Status::Dropped) => closed,
            _ if self.is_in_dropped_epic => Status::Dropped,
            _ => own,
        }
    }

    /// Whether it is done or dropped.
    pub fn is_finished(&self) -> bool {
        matches!(self.status(), Status::Done | Status::Dropped)
    }

    /// Whether a file with these fields is its plan.
    pub fn is_planned_by(&self, fields: &Fields) -> bool {
        let stem = self.leaf.as_deref().and_then(Utf8Path::file_stem);
        fields.plan_of().is_some_and(|name| self.id.as_ref() == Some(&name) || stem == Some(&name))
    }

    /// Its plans as they are under `root` now, of which a sound tree has at most one. A file that
    /// cannot be read is none.
    pub fn plans(&self, root: &Utf8Path) -> Vec<TicketPlan> {
        let files = disk::list(root, &self.folder).unwrap_or_default().into_iter();
        let plan = |path: Utf8PathBuf| {
            let fields = Fields::parse(disk::read(root, &path).ok()?.as_str());
            self.is_planned_by(&fields).then(|| TicketPlan::of(&path, &fields))
        };
        files.filter(|path| path.extension() == Some("md")).filter_map(plan).collect()
    }

    /// The value of `ticket:` by which a plan joins it.
    pub fn plan_key(&self) -> String {
        match &self.id {
            Some(id) if id.bytes().all(|byte| byte.is_ascii_digit()) => id.clone(),
            Some(id) => quoted(id),
            None => quoted(self.leaf.as_deref().and_then(Utf8Path::file_stem).unwrap_or_default()),
        }
    }

    /// Joins a plan to it that names it by its whole ref, as BMAD's own reader would not.
    pub fn claim_plan(&self, root: &Utf8Path, path: &Utf8Path) -> Result<(), Diagnostic> {
        let change = |text: &mut Text| {
            set_line(text, "ticket", Some(&self.plan_key()));
            Ok(())
        };
        disk::edit(root, path, change, |text| self.is_planned_by(&Fields::parse(text)))
    }

    /// Sets its status. If it has no plan, it gets one of frontmatter alone.
    pub fn mark(&self, root: &Utf8Path, status: &str) -> Result<(), Diagnostic> {
        if let Some(plan) = self.plans(root).first() {
            return TicketPlan::set_status(root, &plan.path, status);
        }
        let (path, file) = (&self.new_plan, root.join(&self.new_plan));
        if file.symlink_metadata().is_ok() {
            return Err(Diagnostic::new(format!("this is not the plan of {}", self.item))
                .in_file(path)
                .with_hint(format!("give it `ticket: {}`, or another name", self.plan_key())));
        }
        let (title, key) = (quoted(&self.title), self.plan_key());
        let assignee =
            self.fields.text("assignee").map(|name| format!("assignee: {}\n", quoted(&name)));
        let assignee = assignee.unwrap_or_default();
        let text = format!("---\ntitle: {title}\nticket: {key}\nstatus: {status}\n{assignee}---\n");
        automator_fs::write_atomic(&file, text.as_bytes()).map_err(|it| disk::failure(&it, path))
    }
}
