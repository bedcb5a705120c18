//! Command lines, and streams written for these tests in each CLI's form.
#![allow(clippy::unwrap_used)]

mod closing;
mod commands;
mod faults;
mod streams;

use automator_agents::{Channel, Dialect, Exit, Reader, Report};
use jiff::tz::{TimeZone, offset};
use serde_json::Value;

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// Reads in small pieces, at 10:00:20 on 3 March 2031 in a zone two hours east of UTC.
fn read(dialect: Dialect, stdout: &str, stderr: &str, exit: Exit) -> Report {
    let mut reader = Reader::new(dialect);
    for (channel, text) in [(Channel::Stdout, stdout), (Channel::Stderr, stderr)] {
        for piece in text.as_bytes().chunks(7) {
            reader.feed(channel, piece);
        }
    }
    reader.finish(exit, "2031-03-03T08:00:20Z".parse().unwrap(), || TimeZone::fixed(offset(2)))
}
