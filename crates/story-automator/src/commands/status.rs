use anstyle::Style;
use automator_orchestrator::{Forecast, ItemStatus, Result, Running, Status, Wait, dollars};
use jiff::Timestamp;

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::output::{BOLD, YELLOW};
use crate::which_run::WhichRun;

/// Show how a run stands
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        app.output.either(&stored.status()?, |status| {
            app.output.say(format::table(
                ["item", "status", "time", "cost", "title"],
                status.stories.iter().map(row),
            ));
            app.output.say("");
            summarize(app, status);
            if stored.ending().is_none() {
                crate::drive::advise(app, status);
            }
        });
        Ok(Exit::Done)
    }
}

fn row(item: &ItemStatus) -> [String; 5] {
    let detail = match (&item.step, item.waits_for.first()) {
        (Some(step), _) => format!(" ({step})"),
        (None, Some(needed)) if item.status == "pending" => format!(" (after {needed})"),
        _ => String::new(),
    };
    let (time, cost) = (item.seconds.map(format::duration), item.usage.cost_usd.map(dollars));
    [
        item.id.clone(),
        format!("{}{detail}", item.words()),
        time.unwrap_or_default(),
        cost.unwrap_or_default(),
        item.title.clone().unwrap_or_default(),
    ]
}

/// The run in a few lines, with whatever runs, waits or asks.
pub fn summarize(app: &App, status: &Status) {
    let mut lines = vec![
        ("Run", status.state_file.to_string()),
        ("Status", standing(status)),
        ("Done", progress(status)),
        ("Spent", spent(status)),
    ];
    lines.extend(status.forecast.iter().map(|forecast| ("Left", left(forecast))));
    lines.extend(status.running.iter().map(|running| ("Session", session(running))));
    lines.extend(status.waits.iter().map(|wait| ("Waiting", waiting(wait))));
    for (label, text) in lines {
        let (label, text) = (format!("{label:<9}"), text.replace('\n', "\n         "));
        app.output.styled(&[(BOLD, &label), (Style::new(), &text)]);
    }
    for decision in &status.decisions {
        app.output.styled(&[
            (YELLOW.bold(), &format!("Question on {}: ", decision.item)),
            (Style::new(), &decision.reason.replace('\n', "\n  ")),
        ]);
        if let Some(name) = &decision.saved_ref {
            app.output.say(format!("  Its work is saved as {name}"));
        }
    }
}

fn standing(status: &Status) -> String {
    match (status.status.as_deref().unwrap_or("no status"), &status.reason) {
        (word @ "IN_PROGRESS", _) if !status.live => format!("{word}, but no process owns it"),
        (word, Some(reason)) if word != "COMPLETE" => format!("{word}: {reason}"),
        (word, _) => word.to_owned(),
    }
}

fn progress(status: &Status) -> String {
    let tally = format!("{} of {}", done(status), status.stories.len());
    match &status.current_story {
        Some(story) if status.status.as_deref() != Some("COMPLETE") => {
            let step = status.step().map(|step| format!(", {step}")).unwrap_or_default();
            format!("{tally}; at {story}{step}")
        }
        _ => tally,
    }
}

pub fn done(status: &Status) -> usize {
    status.stories.iter().filter(|item| item.is_done()).count()
}

fn spent(status: &Status) -> String {
    let usage = format::usage(&status.usage);
    match status.launches_without_cost {
        gap @ 1.. if status.usage.tokens().is_some() => {
            format!("{usage} ({} gave no cost)", format::count(gap, "launch", "launches"))
        }
        _ => usage,
    }
}

fn left(forecast: &Forecast) -> String {
    let time = format::duration(forecast.seconds);
    let cost = forecast.cost_usd.map(|cost| format!(" and {}", dollars(cost))).unwrap_or_default();
    format!("{}, about {time}{cost} at the pace so far", forecast.items)
}

fn session(Running { item, step, since, session, stands_on, .. }: &Running) -> String {
    let time = format::duration(Timestamp::now().duration_since(*since).as_secs());
    let place = session.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
    let below = stands_on.last().map(|below| format!(" on {below}")).unwrap_or_default();
    format!("{item} {step}{below}, begun {time} ago{place}")
}

fn waiting(Wait { agent, until, reason, .. }: &Wait) -> String {
    let until = until.map_or("a resume".into(), |until| format::local(until, "%F %H:%M:%S %Z"));
    format!("{agent} until {until}: {reason}")
}
