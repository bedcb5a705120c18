//! Reads what an agent prints, piece by piece, in bounded memory.
//!
//! Each dialect's module turns events into [`Facts`]. Unknown events and fields are ignored.

mod buffer;
mod claude;
mod codex;
pub(crate) mod facts;
mod fault;
mod gemini;
mod opencode;
mod reset;

use automator_core::{Fault, Usage};
use automator_text::{printable, shortened};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use self::buffer::{Lines, Tail};
use self::facts::{Facts, Verdict};
use crate::{Dialect, Exit, Recorded, Report, closing};

/// One of a process's two outputs. There will never be a third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Events, or a plain agent's report.
    Stdout,
    /// The CLI's own complaints.
    Stderr,
}

/// What a piece of output meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// Whole lines for people to read, safe for a terminal. It may be empty.
    pub text: String,
    /// The agent showed life. Its retries do not count.
    pub progress: bool,
}

/// The reader of one agent's output. An event of more than 4 MiB is skipped.
#[derive(Debug, Default)]
pub struct Reader {
    dialect: Dialect,
    lines: [Lines; 2],
    stderr: Tail,
    printed: bool,
    facts: Facts,
    recorded: Recorded,
    claude: claude::Memory,
    gemini: gemini::Memory,
}

impl Reader {
    /// A reader that has seen nothing.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// Takes the next bytes, which may begin and end anywhere in a line.
    pub fn feed(&mut self, channel: Channel, bytes: &[u8]) -> Update {
        let has_events = self.dialect != Dialect::Plain && channel == Channel::Stdout;
        match channel {
            Channel::Stderr => self.stderr.push(bytes),
            Channel::Stdout if has_events => self.printed |= !bytes.is_empty(),
            Channel::Stdout => self.facts.text.push(bytes),
        }
        let lines = &mut self.lines[channel as usize];
        let whole = lines.push(bytes, if has_events { 4 << 20 } else { 16 << 10 });
        let in_long_line = lines.is_cut();
        let whole = String::from_utf8_lossy(&whole);
        if has_events {
            self.facts.progress |= in_long_line;
            whole.lines().for_each(|line| self.read_line(line.trim_start_matches('\u{feff}')));
        } else {
            if self.dialect == Dialect::Gemini {
                gemini::read_stderr(&mut self.facts, &whole);
            }
            // What a CLI logs while it retries is part of the retry.
            self.facts.progress |= self.facts.retrying.is_none() && !bytes.is_empty();
            self.facts.shown.push_str(&whole);
        }
        let text = printable(&std::mem::take(&mut self.facts.shown));
        Update { text, progress: std::mem::take(&mut self.facts.progress) }
    }

    /// Ends any line that has no line feed yet, and gives its text.
    pub fn flush(&mut self) -> String {
        let mut text = String::new();
        for channel in [Channel::Stdout, Channel::Stderr] {
            if self.lines[channel as usize].is_open() {
                text += &self.feed(channel, b"\n").text;
            }
        }
        text
    }

    /// Whether the final result has come, and no background task is left to bring another.
    pub fn has_final_result(&self) -> bool {
        self.facts.verdict.is_some() && !self.facts.expects_more
    }

    /// What has been consumed so far, by subagents too.
    pub fn usage(&self) -> Usage {
        let (told, recorded) = (self.facts.usage, self.recorded.own);
        let mut usage = if recorded.tokens() > told.tokens() { recorded } else { told };
        usage += self.recorded.subagents;
        usage
    }

    /// The CLI's id for the conversation, once it has told it.
    pub fn conversation(&self) -> Option<&str> {
        self.facts.conversation.as_deref()
    }

    /// How many subagents have ended whose usage only the CLI's records can tell.
    pub fn finished_subagents(&self) -> usize {
        self.facts.finished_subagents
    }

    /// Whether the CLI is waiting to try a request again.
    pub fn is_retrying(&self) -> bool {
        self.facts.retrying.is_some()
    }

    /// Takes in what the CLI's [records](crate::Records) say, and tells whether that has changed.
    pub fn take_recorded(&mut self, recorded: Recorded) -> bool {
        if recorded == self.recorded {
            return false;
        }
        self.facts.answered = true;
        self.facts.paid_past = self.facts.paid_past.take().or_else(|| recorded.paid_past.clone());
        self.recorded = recorded;
        true
    }

    /// Whether the CLI's records have said anything.
    pub fn has_records(&self) -> bool {
        self.recorded != Recorded::default()
    }

    /// Whether the agent has begun to be billed beyond its subscription.
    pub fn pays_extra(&self) -> bool {
        self.facts.paid_past.is_some()
    }

    /// Sums up. A reset time in prose is read as of `now`, in the agent's `zone`.
    pub fn finish(mut self, exit: Exit, now: Timestamp, zone: impl FnOnce() -> TimeZone) -> Report {
        self.flush();
        let succeeded =
            self.dialect == Dialect::Plain || matches!(self.facts.verdict, Some(Verdict::Success));
        let ended_well = succeeded && matches!(exit, Exit::Code(0) | Exit::Lingered);
        let mut fault = if ended_well { None } else { self.fault(exit) };
        if let Some(
            Fault::Timed { reason, resets_at: resets_at @ None }
            | Fault::ModelLimit { reason, resets_at: resets_at @ None },
        ) = &mut fault
        {
            *resets_at = reset::read(reason, &now.to_zoned_datetime(zone()));
        }
        let (text, is_transcript) = (self.facts.text.text(), self.dialect == Dialect::Plain);
        Report {
            ended_well,
            question: closing::read(&text, is_transcript).question,
            text,
            is_transcript,
            usage: self.usage(),
            fault,
            error: match self.facts.verdict {
                Some(Verdict::Failure { words, .. }) => Some(words),
                _ => None,
            },
            over_budget: self.facts.over_budget,
            paid_past: self.facts.paid_past,
            denials: self.facts.denials,
            conversation: self.facts.conversation,
        }
    }

    fn read_line(&mut self, line: &str) {
        let event = serde_json::from_str::<Value>(line).unwrap_or_default();
        let facts = &mut self.facts;
        if !event["type"].is_string() {
            facts.progress = true;
            return facts.show(&shortened(line, 400));
        }
        match self.dialect {
            Dialect::Claude => self.claude.read(facts, &event),
            Dialect::Codex => codex::read(facts, &event),
            Dialect::Gemini => self.gemini.read(facts, &event),
            Dialect::OpenCode => opencode::read(facts, &event),
            Dialect::Plain => {}
        }
    }

    fn fault(&self, exit: Exit) -> Option<Fault> {
        let facts = &self.facts;
        match (&facts.verdict, exit) {
            (Some(Verdict::Failure { words, .. }), Exit::Code(code))
                if self.dialect == Dialect::Gemini =>
            {
                gemini::fault(words, code).or_else(|| facts.retry_fault())
            }
            (Some(Verdict::Failure { fault: Some(fault), .. }), _) => Some(fault.clone()),
            (_, Exit::Deadline) => facts.stall(),
            (None, Exit::Code(code)) if self.dialect == Dialect::Plain => {
                fault::of_missing_program(code, &self.stderr.text())
            }
            (None, Exit::Code(code @ 1..)) if !self.printed => {
                fault::of_refusal(code, &self.stderr.text())
            }
            (None, Exit::Code(1..)) => facts.retry_fault(),
            _ => None,
        }
    }
}

/// A string field, or nothing.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list field, or nothing.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
