//! The report as one page that needs no script, no font and no other file.

mod axis;
mod chart;
mod diff;
mod timeline;

use automator_orchestrator::{
    ItemReport, Report, Standing, StepReport, duration, printable, spend,
};
use jiff::tz::TimeZone;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::attention::{self, Entry, Group};
use crate::figures::{self, Sections, cost, time};

/// Steps with a colour of their own in the style sheet; others share one.
const COLOURED: [(&[&str], &str); 7] = [
    (&["create"], "create"),
    (&["dev", "build", "task", "flow"], "dev"),
    (&["auto"], "auto"),
    (&["review", "task-review"], "review"),
    (&["fix"], "fix"),
    (&["retro"], "retro"),
    (&["commit"], "commit"),
];

/// More files than this of one item are counted, not listed.
const MOST_FILES: usize = 40;

/// The whole page, with a timeline of the lanes, a chart of the costs, and each item's
/// [diff](ItemReport::diff) where the report has it.
///
/// # Errors
///
/// Only if the built-in template is at fault; no report causes one.
pub fn html(report: &Report, zone: &TimeZone) -> std::io::Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let mut values = page(report, zone);
    clean(&mut values);
    // The name's ending turns on the escaping of every value.
    let text = concat!(include_str!("head.html"), include_str!("body.html"));
    let rendered = environment.render_named_str("report.html", text, Serde(values));
    rendered.map_err(std::io::Error::other)
}

fn clean(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(text),
        Value::Array(values) => values.iter_mut().for_each(clean),
        Value::Object(values) => values.values_mut().for_each(clean),
        _ => {}
    }
}

fn page(report: &Report, zone: &TimeZone) -> Value {
    let sections = Sections::of(report);
    let items = |items: &[&ItemReport]| items.iter().copied().map(item).collect::<Vec<_>>();
    json!({
        "project": report.project,
        "title": report.title,
        "full_title": figures::title(report),
        "condition": report.condition,
        "condition_words": report.condition.words(),
        "period": figures::period(report, zone),
        "state_file": report.state_file,
        "cautions": figures::cautions(report, zone),
        "tiles": tiles(report),
        "questions": items(&sections.questions),
        "done": items(&sections.done),
        "skipped": items(&sections.skipped),
        "retrospectives": items(&sections.retrospectives),
        "left": items(&sections.left),
        "needs": groups(&attention::needs(report)),
        "looks": groups(&attention::looks(report)),
        "released": report.released.iter().map(|it| json!({"id": it.item, "text": it.words()})).collect::<Vec<_>>(),
        "steps": report.steps.iter().map(step).collect::<Vec<_>>(),
        "timeline": timeline::timeline(report, zone),
        "chart": chart::chart(report),
        "next": report.next,
    })
}

fn groups(groups: &[Group]) -> Vec<Value> {
    let entry = |it: &Entry| json!({"id": it.id, "grade": it.grade, "text": it.text});
    let group = |it: &Group| json!({"title": it.title, "entries": it.entries.iter().map(entry).collect::<Vec<_>>()});
    groups.iter().map(group).collect()
}

fn tiles(report: &Report) -> Vec<Value> {
    let tile = |figure: String, label: String| json!({"figure": figure, "label": label});
    let done = format!("{} of {}", report.count(Standing::Done), report.total());
    let spent = figures::cost_gap(report).map_or("spent".into(), |gap| format!("spent; {gap}"));
    let tiles = [
        Some(tile(done, format!("{} done", figures::noun(report)))),
        report.seconds().map(|seconds| tile(duration(seconds), "from start to last work".into())),
        spend(&report.usage).map(|figure| tile(figure, spent)),
        report.changes.map(|changes| tile(figures::lines(changes), "lines committed".into())),
    ];
    let forecast = report.forecast.as_ref().map(|forecast| {
        let cost = forecast.cost_usd.map(automator_orchestrator::dollars);
        let cost = cost.map(|cost| format!("and {cost} ")).unwrap_or_default();
        let label = format!("{cost}for the {} left", forecast.items);
        tile(format!("≈ {}", duration(forecast.seconds)), label)
    });
    tiles.into_iter().flatten().chain(forecast).collect()
}

fn item(item: &ItemReport) -> Value {
    json!({
        "id": item.id,
        "title": item.title,
        "words": item.words(),
        "reason": item.reason.as_deref().map(str::trim_end),
        "saved_ref": item.saved_ref,
        "verdict": figures::verdict(item),
        "summary": item.summary,
        "actions": attention::action_items(item),
        "files": item.files.iter().take(MOST_FILES).collect::<Vec<_>>(),
        "more_files": item.files.len().saturating_sub(MOST_FILES),
        "diff": item.diff.as_deref().map(diff::runs),
        "commit": figures::commits(item),
        "changes": item.changes,
        "time": item.seconds.map(time).unwrap_or_default(),
        "cost": cost(&item.usage),
        "steps": item.steps.iter().map(step).collect::<Vec<_>>(),
        "next": item.next,
    })
}

fn step(step: &StepReport) -> Value {
    json!({
        "name": step.step,
        "counted": figures::step_name(step),
        "colour": colour(&step.step),
        "attempts": step.attempts,
        "time": time(step.seconds),
        "cost": cost(&step.usage),
        "proof": step.proof,
    })
}

fn colour(step: &str) -> &'static str {
    COLOURED.iter().find(|(steps, _)| steps.contains(&step)).map_or("other", |(_, class)| class)
}

fn percent(share: f64) -> String {
    format!("{:.3}", if share.is_finite() { share.clamp(0.0, 1.0) * 100.0 } else { 0.0 })
}
