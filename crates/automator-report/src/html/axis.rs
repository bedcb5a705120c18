//! A time axis that leaves out long pauses, so that a run over several nights still fills it.

use std::ops::Range;

/// A pause longer than this share of the busy time shrinks to it.
const LONGEST_PAUSE: f64 = 0.06;
/// In milliseconds. A shorter pause stays as it is.
const SHORTEST_BREAK: i64 = 600_000;
/// In seconds.
const INTERVALS: [i64; 16] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
const MOST_TICKS: f64 = 9.0;

/// Maps milliseconds since 1970 to a share of the width.
pub struct Axis {
    /// Each busy stretch, and where on the axis it starts.
    stretches: Vec<(Range<i64>, f64)>,
    length: f64,
}

impl Axis {
    pub fn new(mut busy: Vec<Range<i64>>) -> Self {
        busy.sort_by_key(|span| span.start);
        let merged = merge(busy, SHORTEST_BREAK);
        let pause = merged.iter().map(length).sum::<f64>() * LONGEST_PAUSE;
        let (mut stretches, mut end) = (Vec::new(), -pause);
        for span in merge(merged, pause as i64) {
            let start = end + pause;
            end = start + length(&span);
            stretches.push((span, start));
        }
        Self { stretches, length: end.max(1.0) }
    }

    pub fn share(&self, time: i64) -> f64 {
        let index = self.stretches.partition_point(|(span, _)| span.start <= time);
        self.stretches.get(index.saturating_sub(1)).map_or(0.0, |(span, start)| {
            (start + (time.clamp(span.start, span.end) - span.start) as f64) / self.length
        })
    }

    /// Where pauses were left out.
    pub fn breaks(&self) -> impl Iterator<Item = Range<f64>> {
        let pairs = self.stretches.iter().zip(self.stretches.iter().skip(1));
        pairs.map(|((before, _), (after, _))| self.share(before.end)..self.share(after.start))
    }

    /// The seconds between ticks.
    pub fn interval(&self) -> i64 {
        let fits = |seconds: &i64| self.length / (*seconds as f64 * 1000.0) <= MOST_TICKS;
        INTERVALS.into_iter().find(fits).unwrap_or((self.length / MOST_TICKS / 1000.0) as i64)
    }

    /// Round times, far enough apart for their labels.
    pub fn ticks(&self) -> Vec<i64> {
        let (interval, mut ticks) = (self.interval() * 1000, Vec::<i64>::new());
        for (span, _) in &self.stretches {
            let first = span.start + (-span.start).rem_euclid(interval);
            for tick in (first..=span.end).step_by(interval as usize) {
                if ticks.last().is_none_or(|last| self.share(tick) - self.share(*last) > 0.1) {
                    ticks.push(tick);
                }
            }
        }
        ticks
    }
}

fn length(span: &Range<i64>) -> f64 {
    (span.end - span.start) as f64
}

/// Joins sorted spans that are at most `gap` apart.
fn merge(spans: Vec<Range<i64>>, gap: i64) -> Vec<Range<i64>> {
    let mut merged = Vec::<Range<i64>>::new();
    for span in spans {
        match merged.last_mut() {
            Some(last) if span.start - last.end <= gap => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    merged
}
