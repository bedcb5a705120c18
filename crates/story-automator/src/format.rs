//! Figures and tables as people read them.

pub use automator_orchestrator::duration;
use automator_orchestrator::{Usage, dollars, one_line, shortened, tokens};
use comfy_table::{Table, presets};
use jiff::Timestamp;
use jiff::tz::TimeZone;

const WIDEST_CELL: usize = 60;

/// Columns without borders, which also read well in a pipe.
pub fn table<'a>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.into_iter().map(str::to_uppercase));
    table.add_rows(
        rows.into_iter()
            .map(|row| row.into_iter().map(|cell| shortened(&one_line(&cell), WIDEST_CELL))),
    );
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// In the user's time zone.
pub fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// What is known of a usage. Unknown is never shown as zero.
pub fn usage(usage: &Usage) -> String {
    let known: Vec<String> = usage.cost_usd.map(dollars).into_iter().chain(tokens(usage)).collect();
    if known.is_empty() { "not reported".to_owned() } else { known.join("; ") }
}

/// A count with its noun.
pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
