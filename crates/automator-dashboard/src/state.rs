//! All that is on the screen. It does no I/O.

use automator_orchestrator::{Answer, Attempt, ItemReport, Report, Standing};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub struct State {
    pub report: Report,
    /// Why the report may be out of date.
    pub unreadable: Option<String>,
    /// The text of [`State::source`].
    pub output: String,
    pub now: Timestamp,
    zone: TimeZone,
    /// An index into the report's items.
    pub selected: usize,
    /// Whether the selection follows the work.
    pub follows: bool,
    /// The first item in view.
    pub top: usize,
    /// How many rows a page key moves.
    pub page: usize,
    /// Set while the output fills the screen: how many lines it is scrolled back.
    pub zoom: Option<usize>,
    pub shows_run_log: bool,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    /// A title and a text that fill the screen until the zoom ends.
    pub page_shown: Option<(String, String)>,
}

/// What the lower pane shows.
pub enum Source<'a> {
    /// The chosen item's proofs, question or dependencies.
    Item,
    Attempt(&'a Attempt),
    RunLog,
    Page {
        title: &'a str,
        text: &'a str,
    },
}

pub enum Dialog {
    Answer { item: String, answer: Answer, note: String },
    Note { item: String, purpose: Purpose, note: String },
    Undo(String),
    Pause,
    Help,
}

/// What a note to an item's agents is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Tell,
    TellNow,
    Redo,
}

/// Stays in the footer until the next key.
pub enum Notice {
    Done(String),
    Trouble(String),
    /// Too long for the footer.
    Page {
        title: String,
        text: String,
    },
}

impl State {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            report: Report::default(),
            unreadable: None,
            output: String::new(),
            now: Timestamp::UNIX_EPOCH,
            zone,
            selected: 0,
            follows: true,
            top: 0,
            page: 1,
            zoom: None,
            shows_run_log: false,
            dialog: None,
            notice: None,
            page_shown: None,
        }
    }

    pub fn tell(&mut self, notice: Notice) {
        self.notice = match notice {
            Notice::Page { title, text } => {
                // Scrolled back as far as it goes, so that it is read from its start.
                (self.page_shown, self.zoom) = (Some((title, text)), Some(usize::MAX));
                None
            }
            notice => Some(notice),
        };
    }

    pub fn set_report(&mut self, report: Report) {
        let chosen = self.item().map(|item| &item.id);
        let index = report.items.iter().position(|item| Some(&item.id) == chosen);
        self.selected = index.unwrap_or(0);
        (self.report, self.unreadable) = (report, None);
        if self.follows && self.zoom.is_none_or(|back| back == 0) {
            self.follow();
        }
    }

    /// Goes to the work, and stays with an item for as long as it runs.
    pub fn follow(&mut self) {
        self.follows = true;
        if self.item().is_some_and(|item| item.standing == Standing::Running) {
            return;
        }
        let order = [Standing::Running, Standing::Begun, Standing::SetAside, Standing::Waiting];
        let last_done = || self.report.items.iter().rposition(|item| !item.extra);
        let first = order.into_iter().find_map(|standing| self.first(standing));
        self.selected = first.or_else(last_done).unwrap_or(0);
    }

    pub fn first(&self, standing: Standing) -> Option<usize> {
        self.report.items.iter().position(|item| item.standing == standing)
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index.min(self.report.items.len().saturating_sub(1));
        (self.follows, self.shows_run_log) = (false, false);
    }

    /// Says whether a time on the screen has moved.
    pub fn set_clock(&mut self, now: Timestamp) -> bool {
        let has_moved = now.as_second() != self.now.as_second();
        self.now = now;
        has_moved && (self.report.condition.is_live() || self.first(Standing::Running).is_some())
    }

    pub fn item(&self) -> Option<&ItemReport> {
        self.report.items.get(self.selected)
    }

    fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        let id = self.item().map(|item| &item.id);
        self.report.attempts.iter().rev().filter(move |attempt| Some(&attempt.item) == id)
    }

    pub fn running_attempt(&self) -> Option<&Attempt> {
        self.item().filter(|item| item.standing == Standing::Running)?;
        self.attempts().next()
    }

    pub fn source(&self) -> Source<'_> {
        if let Some((title, text)) = &self.page_shown {
            return Source::Page { title, text };
        }
        let has_question = self.item().is_some_and(|item| item.reason.is_some());
        if self.shows_run_log || !(self.report.has_journal || has_question) {
            return Source::RunLog;
        }
        // A commit prints nothing, so the output before it says more.
        let prints = |attempt: &&Attempt| attempt.step != "commit";
        let wants_output = self.zoom.is_some() || self.running_attempt().is_some();
        self.attempts().find(prints).filter(|_| wants_output).map_or(Source::Item, Source::Attempt)
    }

    /// With its day, unless that is today.
    pub fn clock(&self, time: Timestamp) -> String {
        let [time, now] = [time, self.now].map(|time| time.to_zoned_datetime(self.zone.clone()));
        time.strftime(if time.date() == now.date() { "%H:%M:%S" } else { "%b %d %H:%M" })
            .to_string()
    }

    pub fn seconds_since(&self, time: Timestamp) -> i64 {
        self.now.duration_since(time).as_secs().max(0)
    }
}
