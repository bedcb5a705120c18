//! Reads when a usage limit lifts, from a CLI's prose.

use jiff::civil::{Date, Time};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

pub(super) fn read(words: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let words = words.to_lowercase();
    let after = |phrase: &str| words.rsplit_once(phrase).map(|(_, rest)| rest);
    if let Some(rest) = after("try again at ") {
        return moment(rest, now);
    }
    let rest = after("try again in ").or_else(|| after("reset after "))?;
    let span: Span = rest.split(". ").next()?.trim_end_matches(['.', ']']).parse().ok()?;
    Some(now.checked_add(span).ok()?.timestamp())
}

/// `1:36 pm` is today; another day reads `dec 28th, 2026 7:48 pm`.
fn moment(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let words: Vec<_> = text.split_whitespace().map(|word| word.trim_matches(['.', ','])).collect();
    let (date, clock, half) = match words[..] {
        [clock, half @ ("am" | "pm"), ..] => (now.date(), clock, half),
        [month, day, year, clock, half, ..] => {
            let day = day.trim_end_matches(char::is_alphabetic);
            (Date::strptime("%b %d %Y", format!("{month} {day} {year}")).ok()?, clock, half)
        }
        _ => return None,
    };
    let time = Time::strptime("%I:%M %p", format!("{clock} {half}")).ok()?;
    let stated =
        date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp();
    // The seconds are left out, so a limit that still holds lifts by the end of that minute.
    if stated > now.timestamp() { Some(stated) } else { stated.checked_add(1.minute()).ok() }
}
