//! The table of items. Only the rows in view are made.

use automator_orchestrator::{ItemReport, Standing, duration, spend};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Row, Table};

use super::{fitted, look};
use crate::state::State;

/// Rows that stay in view around the chosen one.
const MARGIN: usize = 2;
const TITLE: usize = 2;
/// The marks, and the columns' titles.
const TITLES: [&str; 8] = ["", "ITEM", "TITLE", "STEP", "LANE", "AGENT", "TIME", "SPEND"];
const FIRST_FIGURE: usize = 6;
const WIDEST: usize = 16;

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &mut State) {
    // One row is the header's, and the last tells what is out of view.
    let (count, height) = (state.report.items.len(), usize::from(area.height.saturating_sub(2)));
    scroll_into_view(state, height);
    let shown = state.top..count.min(state.top + height);
    let cells: Vec<_> =
        state.report.items[shown.clone()].iter().map(|one| cells(one, state)).collect();
    let widths = widths(&cells, usize::from(area.width));
    let header = row(TITLES.map(|title| title.dim()), &widths);
    let rows = cells.into_iter().zip(shown.clone()).map(|(mut cells, index)| {
        let is_chosen = index == state.selected;
        cells[0].content = format!("{} {}", if is_chosen { "›" } else { " " }, cells[0]).into();
        row(cells, &widths).style(if is_chosen { Style::new().bold() } else { Style::new() })
    });
    let constraints = widths.iter().filter(|width| **width > 0);
    let constraints = constraints.map(|width| Constraint::Length(*width as u16));
    frame.render_widget(Table::new(rows, constraints).header(header).column_spacing(2), area);
    if let Some(last) = area.rows().next_back().filter(|_| shown.len() < count) {
        let hidden = [('↑', shown.start), ('↓', count - shown.end)].into_iter();
        let place: String = hidden
            .filter(|(_, rows)| *rows > 0)
            .map(|(arrow, rows)| format!("  {arrow} {rows} more"))
            .collect();
        frame.render_widget(Line::from(place).dim().right_aligned(), last);
    }
}

fn scroll_into_view(state: &mut State, height: usize) {
    let margin = MARGIN.min(height.saturating_sub(1) / 2);
    let top = state.top.max((state.selected + margin + 1).saturating_sub(height));
    let top = top.min(state.selected.saturating_sub(margin));
    state.top = top.min(state.report.items.len().saturating_sub(height));
    state.page = height.max(1);
}

fn cells(item: &ItemReport, state: &State) -> [Span<'static>; 8] {
    let (mark, style) = look(item.standing);
    let is_idle = matches!(item.standing, Standing::Waiting | Standing::Held | Standing::Skipped);
    let text = if is_idle { Style::new().dim() } else { Style::new() };
    let running = item.since.map(|since| state.seconds_since(since));
    let time = item.seconds.map(|seconds| seconds.round() as i64 + running.unwrap_or(0));
    let plain = |cell: Option<String>| Span::styled(cell.unwrap_or_default(), text);
    [
        Span::styled(mark, style),
        // A retrospective's id only repeats its title.
        plain((!item.extra).then(|| item.id.clone())),
        plain(Some(item.title.clone())),
        Span::styled(item.words(), style),
        plain(item.lane.map(|lane| lane.to_string())),
        plain(item.agent.clone()),
        plain(time.map(duration)),
        plain(spend(&item.usage)),
    ]
}

/// A column with nothing in it gets no room, and the title gets what is left.
fn widths(rows: &[[Span<'_>; 8]], total: usize) -> [usize; 8] {
    let least = [3, 4, 0, 11, 4, 6, 7, 7];
    let mut widths: [usize; 8] =
        std::array::from_fn(|index| match rows.iter().map(|row| row[index].width()).max() {
            None | Some(0) => 0,
            Some(widest) => widest.clamp(least[index], WIDEST.max(total / 6)),
        });
    let others = widths.iter().enumerate().filter(|(index, width)| *index != TITLE && **width > 0);
    let taken: usize = others.map(|(_, width)| width + 2).sum();
    if widths[TITLE] > 0 {
        widths[TITLE] = total.saturating_sub(taken);
    }
    widths
}

fn row(cells: [Span<'static>; 8], widths: &[usize; 8]) -> Row<'static> {
    let shown = cells.into_iter().zip(widths).enumerate().filter(|(_, (_, width))| **width > 0);
    Row::new(shown.map(|(index, (cell, width))| {
        let line = |cell: Span<'_>| Line::styled(fitted(&cell.content, *width), cell.style);
        match index {
            0 => Line::from(cell),
            FIRST_FIGURE.. => line(cell).right_aligned(),
            _ => line(cell),
        }
    }))
}
