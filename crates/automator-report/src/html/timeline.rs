//! What each lane did when, and when an agent had to wait.

use std::collections::BTreeMap;
use std::ops::Range;

use automator_orchestrator::{Attempt, Report, Verdict, one_line, shortened, spend};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::axis::Axis;
use super::{colour, percent};
use crate::figures::{clock, time};

/// An item that takes less of the width has no room for its name.
const NARROWEST_LABEL: f64 = 0.03;
const LONGEST_TIP: usize = 240;

struct Timeline {
    axis: Axis,
    /// Where what has not ended yet is cut off.
    end: Timestamp,
}

pub fn timeline(report: &Report, zone: &TimeZone) -> Option<Value> {
    let end = report.as_of.filter(|_| !report.attempts.is_empty())?;
    let attempts = report.attempts.iter().map(|one| span(one.started_at, one.ended_at, end));
    let delays = report.delays.iter().map(|delay| span(delay.from, Some(delay.until), end));
    let timeline = Timeline { axis: Axis::new(attempts.chain(delays).collect()), end };
    let mut lanes = BTreeMap::<_, Vec<_>>::new();
    for attempt in &report.attempts {
        lanes.entry(attempt.lane).or_default().push(attempt);
    }
    let rows = lanes.iter().map(|(lane, attempts)| timeline.lane(*lane, attempts));
    let breaks = timeline.axis.breaks().map(place);
    Some(json!({
        "rows": rows.chain(timeline.waits(report)).collect::<Vec<_>>(),
        "breaks": breaks.collect::<Vec<_>>(),
        "ticks": timeline.ticks(report, zone),
    }))
}

/// A clock that was set back gives no negative length.
fn span(from: Timestamp, to: Option<Timestamp>, end: Timestamp) -> Range<i64> {
    from.as_millisecond()..to.unwrap_or(end).min(end).max(from).as_millisecond()
}

/// Such as ` on 1.1`, for an attempt that stood on work that had not landed.
fn below(attempt: &Attempt) -> String {
    attempt.stands_on.last().map(|item| format!(" on {item}")).unwrap_or_default()
}

fn place(shares: Range<f64>) -> String {
    format!("left:{}%;width:{}%", percent(shares.start), percent(shares.end - shares.start))
}

impl Timeline {
    fn shares(&self, from: Timestamp, to: Option<Timestamp>) -> Range<f64> {
        let span = span(from, to, self.end);
        self.axis.share(span.start)..self.axis.share(span.end)
    }

    fn lane(&self, lane: Option<usize>, attempts: &[&Attempt]) -> Value {
        let label = |turn: &[&Attempt]| {
            let shares = self.shares(turn.first()?.started_at, turn.last()?.ended_at);
            let has_room = shares.end - shares.start >= NARROWEST_LABEL;
            let text = if turn[0].step == "retro" { "retro" } else { &turn[0].item };
            let text = format!("{text}{}", below(turn[0]));
            has_room.then(|| json!({"place": place(shares), "text": text}))
        };
        let turns = attempts.chunk_by(|one, next| one.item == next.item);
        json!({
            "name": lane.map_or("Checkout".to_owned(), |lane| format!("Lane {lane}")),
            "labels": turns.filter_map(label).collect::<Vec<_>>(),
            "bars": attempts.iter().map(|attempt| self.bar(attempt)).collect::<Vec<_>>(),
        })
    }

    fn bar(&self, attempt: &Attempt) -> Value {
        let facts = [attempt.agent.clone(), attempt.seconds().map(time), spend(&attempt.usage)];
        let facts: String = facts.iter().flatten().map(|fact| format!(", {fact}")).collect();
        let Attempt { id, item, step, verdict, evidence, .. } = attempt;
        let evidence = shortened(&one_line(evidence), LONGEST_TIP);
        let failed =
            if matches!(verdict, Verdict::Proven | Verdict::Open) { "" } else { " failed" };
        json!({
            "place": place(self.shares(attempt.started_at, attempt.ended_at)),
            "class": format!("{}{failed}", colour(step)),
            "tip": format!("{item} {step}{}, attempt {id}: {}{facts}\n{evidence}", below(attempt), verdict.words()),
        })
    }

    fn waits(&self, report: &Report) -> Option<Value> {
        let bars = report.delays.iter().map(|delay| {
            json!({
                "place": place(self.shares(delay.from, Some(delay.until))),
                "class": "wait",
                "tip": format!("{}: {}", delay.agent, shortened(&delay.reason, LONGEST_TIP)),
            })
        });
        let bars: Vec<_> = bars.collect();
        (!bars.is_empty()).then(|| json!({"name": "Limits", "labels": [], "bars": bars}))
    }

    fn ticks(&self, report: &Report, zone: &TimeZone) -> Vec<Value> {
        let format = match self.axis.interval() {
            ..60 => "%H:%M:%S",
            _ if report.seconds() > Some(86_400) => "%a %H:%M",
            _ => "%H:%M",
        };
        let tick = |at: i64| {
            let text = clock(Timestamp::from_millisecond(at).ok()?, zone, format);
            Some(json!({"left": percent(self.axis.share(at)), "text": text}))
        };
        self.axis.ticks().into_iter().filter_map(tick).collect()
    }
}
