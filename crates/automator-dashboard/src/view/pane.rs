//! The lower pane: live output, the run's log, or what is known of the chosen item.

use automator_core::FindingKind;
use automator_orchestrator::{Attempt, ItemReport, StepReport, duration, one_line, spend};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::{fitted, rule, wrapped};
use crate::state::{Source, State};

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &mut State) {
    let height = usize::from(area.height.saturating_sub(1));
    let output = || wrapped(&state.output, area.width, tint);
    let (title, lines, is_log) = match (state.source(), state.item()) {
        (Source::RunLog, _) => (vec!["The run's log".bold()], output(), true),
        (Source::Attempt(attempt), _) => (title(attempt, state), output(), true),
        (Source::Item, Some(item)) => {
            let name = one_line(&format!("{} {}", item.id, item.title));
            (vec![name.bold()], details(item, area.width), false)
        }
        (Source::Page { title, text }, _) => {
            (vec![one_line(title).bold()], wrapped(text, area.width, diff_tint), false)
        }
        (Source::Item, None) => return,
    };
    let hidden = lines.len().saturating_sub(height);
    if let Some(back) = &mut state.zoom {
        (*back, state.page) = ((*back).min(hidden), height.max(1));
    }
    // A log is read from its end, and anything else from its start.
    let first = state.zoom.map_or(if is_log { hidden } else { 0 }, |back| hidden - back);
    let shown = [rule(title, area)].into_iter().chain(lines.into_iter().skip(first).take(height));
    frame.render_widget(Paragraph::new(shown.collect::<Vec<_>>()), area);
}

fn title(attempt: &Attempt, state: &State) -> Vec<Span<'static>> {
    let standing = match state.running_attempt() {
        Some(running) if running.id == attempt.id => {
            duration(state.seconds_since(attempt.started_at))
        }
        _ => attempt.verdict.words().to_owned(),
    };
    let facts = [attempt.agent.as_ref(), attempt.model.as_ref(), Some(&standing)];
    let facts = facts.into_iter().flatten().map(|fact| format!(" · {}", one_line(fact)).dim());
    [one_line(&format!("{} {}", attempt.item, attempt.step)).bold()]
        .into_iter()
        .chain(facts)
        .collect()
}

/// By the marks that the readable log gives tool calls, their failures and its own lines.
fn tint(line: &str) -> Style {
    let style = Style::new();
    match line.trim_start().split_once(' ') {
        Some((">", _)) => style.cyan(),
        Some(("!" | "Failed:", _)) => style.red(),
        Some(("==" | "~", _)) => style.dim(),
        _ => style,
    }
}

fn diff_tint(line: &str) -> Style {
    let style = Style::new();
    match line.bytes().next() {
        _ if line.starts_with("diff --git ") => style.bold(),
        Some(b'+') => style.green(),
        Some(b'-') => style.red(),
        Some(b'@') => style.cyan(),
        _ => style,
    }
}

fn details(item: &ItemReport, width: u16) -> Vec<Line<'static>> {
    let text = |text: &str, style: Style| wrapped(text, width, |_| style);
    let (plain, mut lines) = (Style::new(), Vec::new());
    lines.extend(item.reason.iter().flat_map(|reason| text(reason, plain.yellow())));
    lines.extend(item.summary.iter().flat_map(|summary| text(summary, plain)));
    let saved = item.saved_ref.iter().map(|name| format!("Its work is saved as {name}"));
    let verdict = item.verdict.iter().map(|verdict| format!("Verdict: {verdict}"));
    let waits =
        (!item.waits_for.is_empty()).then(|| format!("Waits for {}", item.waits_for.join(", ")));
    lines.extend(saved.chain(verdict).chain(waits).flat_map(|line| text(&line, plain)));
    lines.extend(worth_a_look(item).iter().flat_map(|line| text(line, plain.yellow())));
    let names = item.steps.iter().map(|step| step.step.len()).max().unwrap_or(0);
    lines.extend(item.steps.iter().map(|step| proof(step, names, width)));
    if lines.is_empty() {
        lines.push("No attempt at it is on record.".dim().into());
    }
    lines
}

/// In the order of the report.
fn worth_a_look(item: &ItemReport) -> Vec<String> {
    let mut findings: Vec<_> = item.findings.iter().collect();
    findings.retain(|finding| finding.kind != FindingKind::ForAPerson);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let labelled = |label: &str, texts: &[String]| {
        texts.iter().map(|text| format!("{label}: {text}")).collect::<Vec<_>>()
    };
    [
        labelled("question", &item.questions),
        labelled("job for a person", &item.for_a_person),
        labelled("assumed", &item.assumed),
        findings.iter().map(|it| format!("{}: {it}", it.kind.words())).collect(),
        item.noticed.clone(),
        item.other_remarks(),
    ]
    .concat()
}

fn proof(step: &StepReport, names: usize, width: u16) -> Line<'static> {
    let mark = if step.proof.is_some() { "✓ ".green() } else { "✗ ".red() };
    let (time, spent) = (duration(step.seconds.round() as i64), spend(&step.usage));
    let figures = format!(" {time:>8} {:>8}  ", spent.unwrap_or_default());
    let name = format!("{:names$}", one_line(&step.step));
    let mut line = Line::from(vec![mark, name.into(), figures.into()]);
    let tries =
        if step.attempts > 1 { format!("({} attempts) ", step.attempts) } else { String::new() };
    let proof = tries + step.proof.as_deref().unwrap_or("not proven");
    line.push_span(fitted(&proof, usize::from(width).saturating_sub(line.width())).dim());
    line
}
