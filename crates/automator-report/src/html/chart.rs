//! What each item cost, step by step.

use automator_orchestrator::{ItemReport, Report, StepReport};
use serde_json::{Value, json};

use super::{colour, percent};
use crate::figures::{cost, time};

/// Of more items than this, the chart shows the largest.
const MOST_BARS: usize = 24;

/// The best that the agents have reported.
#[derive(Clone, Copy)]
enum Measure {
    Cost,
    Tokens,
    Time,
}

impl Measure {
    fn of_step(self, step: &StepReport) -> f64 {
        match self {
            Self::Cost => step.usage.cost_usd.unwrap_or(0.0),
            Self::Tokens => step.usage.tokens().unwrap_or(0) as f64,
            Self::Time => step.seconds,
        }
    }

    fn of_item(self, item: &ItemReport) -> f64 {
        item.steps.iter().map(|step| self.of_step(step)).sum()
    }
}

pub fn chart(report: &Report) -> Option<Value> {
    let (measure, heading) = match (report.usage.cost_usd, report.usage.tokens()) {
        (Some(cost), _) if cost > 0.0 => (Measure::Cost, "Cost"),
        (_, Some(1..)) => (Measure::Tokens, "Tokens"),
        _ => (Measure::Time, "Time"),
    };
    let mut items: Vec<_> = report.items.iter().filter(|item| !item.steps.is_empty()).collect();
    let all = items.len();
    if all > MOST_BARS {
        items.sort_by(|one, other| measure.of_item(other).total_cmp(&measure.of_item(one)));
        items.truncate(MOST_BARS);
    }
    let largest = items.iter().map(|item| measure.of_item(item)).reduce(f64::max)?;
    Some(json!({
        "heading": heading,
        "note": (all > MOST_BARS).then(|| format!("The {MOST_BARS} largest of {all}.")),
        "rows": items.iter().map(|item| row(item, measure, largest)).collect::<Vec<_>>(),
    }))
}

fn row(item: &ItemReport, measure: Measure, largest: f64) -> Value {
    let part = |step: &StepReport| {
        json!({
            "width": percent(measure.of_step(step) / largest),
            "colour": colour(&step.step),
            "tip": format!("{}: {} {}", step.step, time(step.seconds), cost(&step.usage)),
        })
    };
    let parts = item.steps.iter().filter(|step| measure.of_step(step) > 0.0).map(part);
    let figure = match measure {
        Measure::Time => time(measure.of_item(item)),
        _ => cost(&item.usage),
    };
    let name = if item.extra { item.title.clone() } else { format!("{} {}", item.id, item.title) };
    json!({"name": name, "parts": parts.collect::<Vec<_>>(), "figure": figure})
}
