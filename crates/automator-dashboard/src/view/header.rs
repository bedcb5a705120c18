//! The run in two lines, and below them whatever waits or asks.

use automator_orchestrator::{Condition, ItemReport, Standing, Wait, duration, spend};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::{fitted, look};
use crate::state::State;

pub fn lines(state: &State, width: u16, most_alerts: usize) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let mut alerts = alerts(state);
    if alerts.len() > most_alerts {
        let more = alerts.split_off(most_alerts - 1).len();
        alerts.push((Style::new().dim(), String::new(), format!("and {more} more")));
    }
    let alert = |(style, label, text): Alert| {
        let label = Span::styled(fitted(&label, width / 2), style.bold());
        let text = format!(" {}", fitted(&text, width.saturating_sub(label.width() + 1)));
        Line::from(vec![label, text.into()])
    };
    let head = [headline(state, width), progress(state, width)];
    head.into_iter().chain(alerts.into_iter().map(alert)).collect()
}

fn headline(state: &State, width: usize) -> Line<'static> {
    let (report, style) = (&state.report, Style::new().bold().reversed());
    let style = match report.condition {
        Condition::Running => style.cyan(),
        Condition::Complete => style.green(),
        Condition::Aborted | Condition::Ownerless => style.red(),
        _ => style.yellow(),
    };
    let badge = Span::styled(format!(" {} ", report.condition.words()), style);
    let seconds = match report.started_at {
        Some(start) if report.condition.is_live() => Some(state.seconds_since(start)),
        _ => report.seconds(),
    };
    let is_partial = report.launches_without_cost > 0 && report.usage.cost_usd.is_some();
    let spent = spend(&report.usage).map(|sum| if is_partial { format!("≥ {sum}") } else { sum });
    let figures: Vec<String> = [seconds.map(duration), spent].into_iter().flatten().collect();
    let figures = figures.join("   ").bold();
    let room = width.saturating_sub(badge.width() + figures.width() + 2);
    let project = fitted(&report.project, room / 2).bold();
    let title = if report.title == report.project { "" } else { &report.title };
    let title = fitted(title, room.saturating_sub(project.width() + 2));
    let mut line = Line::from(vec![badge, " ".into(), project, format!("  {title}").into()]);
    line.push_span(" ".repeat(width.saturating_sub(line.width() + figures.width())));
    line.push_span(figures);
    line
}

fn progress(state: &State, width: usize) -> Line<'static> {
    let report = &state.report;
    let (total, cells) = (report.total(), width / 3);
    let (mut line, mut counted, mut filled) = (Line::default(), 0, 0);
    for standing in [Standing::Done, Standing::Skipped, Standing::SetAside, Standing::Running] {
        counted += report.count(standing);
        let end = counted * cells / total.max(1);
        line.push_span(Span::styled("━".repeat(end - filled), look(standing).1));
        filled = end;
    }
    line.push_span("─".repeat(cells - filled).dim());
    line.push_span(format!("  {} of {total} done", report.count(Standing::Done)));
    line.extend(report.forecast.as_ref().map(|rest| format!(" · {}", rest.words()).dim()));
    line
}

type Alert = (Style, String, String);

fn alerts(state: &State) -> Vec<Alert> {
    let (report, style) = (&state.report, Style::new());
    let question = |item: &ItemReport| {
        let label = format!("Question on {}:", item.id);
        (style.yellow(), label, item.reason.clone().unwrap_or_default())
    };
    let limit = |wait: &Wait| {
        let until = wait.until.map_or("a resume".to_owned(), |until| {
            format!(
                "{} (in {})",
                state.clock(until),
                duration(until.duration_since(state.now).as_secs())
            )
        });
        (
            style.magenta(),
            "Limit:".to_owned(),
            format!("{} until {until}: {}", wait.agent, wait.reason),
        )
    };
    let told = |style: Style, label: &str, text: Option<&String>| {
        text.map(|text| (style, label.to_owned(), text.clone()))
    };
    let resume = report.next.last().filter(|_| !report.condition.is_live());
    let single = [
        told(style.red(), "Cannot read the run:", state.unreadable.as_ref()),
        told(style.yellow(), "Why:", report.reason.as_ref()),
        told(style.cyan(), "Next:", resume),
    ];
    let waits = report.waits.iter().filter(|wait| wait.until.is_none_or(|end| end > state.now));
    let questions = report.items.iter().filter(|item| item.standing == Standing::SetAside);
    single.into_iter().flatten().chain(waits.map(limit)).chain(questions.map(question)).collect()
}
