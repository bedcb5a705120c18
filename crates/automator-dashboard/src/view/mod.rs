//! Draws a [`State`]. It uses the terminal's own sixteen colours, and says nothing by colour alone.

mod dialog;
mod header;
mod items;
mod pane;

use automator_orchestrator::{Standing, one_line, printable};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::state::{Notice, State};

/// The pane keeps so many rows, its title included, however many items there are.
const LEAST_PANE: u16 = 7;

pub fn draw(frame: &mut Frame<'_>, state: &mut State) {
    use Constraint::{Fill, Length};
    let area = frame.area().inner(Margin::new(1, 0));
    let header = header::lines(state, area.width, usize::from(area.height / 6).max(2));
    let [top, body, bottom] =
        Layout::vertical([Length(header.len() as u16 + 1), Fill(1), Length(1)]).areas(area);
    let most = body.height.saturating_sub(LEAST_PANE.max(body.height * 2 / 5));
    let wanted = if state.zoom.is_some() { 0 } else { state.report.items.len() + 2 };
    let rows = u16::try_from(wanted).unwrap_or(u16::MAX).min(most);
    let [list, lower] = Layout::vertical([Length(rows), Fill(1)]).areas(body);
    frame.render_widget(Paragraph::new(header), top);
    if state.zoom.is_none() {
        items::draw(frame, list, state);
    }
    pane::draw(frame, lower, state);
    frame.render_widget(footer(state), bottom);
    dialog::draw(frame, area, state);
}

fn footer(state: &State) -> Line<'static> {
    let has_question = state.first(Standing::SetAside).is_some();
    let is_zoomed = state.zoom.is_some();
    let offers = [
        (true, "↑↓", if is_zoomed { "scroll" } else { "choose" }),
        (true, "enter", if is_zoomed { "back" } else { "output" }),
        (has_question, "r", "retry"),
        (has_question, "s", "skip"),
        (state.running_attempt().is_some(), "a", "attach"),
        (state.report.condition.is_live(), "p", "pause"),
        (true, "?", "keys"),
        (true, "q", "quit"),
    ];
    match &state.notice {
        Some(Notice::Done(text)) => one_line(text).green().into(),
        Some(Notice::Trouble(text)) => one_line(text).yellow().into(),
        Some(Notice::Page { .. }) | None => {
            hints(offers.iter().filter(|offer| offer.0).map(|(_, key, does)| (*key, *does)))
        }
    }
}

fn hints(keys: impl IntoIterator<Item = (&'static str, &'static str)>) -> Line<'static> {
    keys.into_iter().flat_map(|(key, does)| [key.cyan(), format!(" {does}  ").dim()]).collect()
}

/// Text from users and agents, cleaned and wrapped.
fn wrapped(text: &str, width: u16, style: impl Fn(&str) -> Style) -> Vec<Line<'static>> {
    let (text, width) = (printable(text).replace('\t', "    "), usize::from(width).max(1));
    let rows = |line: &str| -> Vec<Line<'static>> {
        let rows = textwrap::wrap(line, width).into_iter();
        rows.map(|row| Line::styled(row.into_owned(), style(line))).collect()
    };
    text.trim_end().lines().flat_map(rows).collect()
}

/// One clean line, with `…` where it had to be cut.
fn fitted(text: &str, width: usize) -> String {
    let mut text = one_line(text);
    if textwrap::core::display_width(&text) > width {
        let mut used = 0;
        let end = text.find(|next: char| {
            used += textwrap::core::display_width(next.encode_utf8(&mut [0; 4]));
            used >= width
        });
        text.truncate(end.unwrap_or(0));
        text.push('…');
    }
    text
}

/// A rule across `area`, with a title in it.
fn rule(title: Vec<Span<'static>>, area: Rect) -> Line<'static> {
    let mut line: Line<'_> = ["── ".dim()].into_iter().chain(title).collect();
    let rest = usize::from(area.width).saturating_sub(line.width() + 1);
    line.push_span(format!(" {}", "─".repeat(rest)).dim());
    line
}

fn look(standing: Standing) -> (&'static str, Style) {
    let style = Style::new();
    match standing {
        Standing::Done => ("✓", style.green()),
        Standing::Running => ("●", style.cyan()),
        Standing::Begun => ("○", style.cyan()),
        Standing::SetAside => ("?", style.yellow()),
        Standing::Skipped => ("-", style.dim()),
        _ => ("·", style.dim()),
    }
}
