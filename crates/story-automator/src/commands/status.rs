use anstyle::Style;
use automator_orchestrator::{ItemStatus, Result, Status, dollars};
use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::output::{BOLD, YELLOW};

/// Show how a run stands
#[derive(clap::Args)]
pub struct Args {
    /// A state document [default: the latest unfinished run, else the latest]
    state: Option<Utf8PathBuf>,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = app.stored_run(self.state.as_deref())?;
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
        format!("{}{detail}", item.status),
        time.unwrap_or_default(),
        cost.unwrap_or_default(),
        item.title.clone().unwrap_or_default(),
    ]
}

/// The run in a few lines, with whatever runs, waits or asks.
pub fn summarize(app: &App, status: &Status) {
    let line = |label: &str, text: &str| {
        app.output.styled(&[
            (BOLD, &format!("{label:<9}")),
            (Style::new(), &text.replace('\n', "\n         ")),
        ])
    };
    let (word, done) = (
        status.status.as_deref().unwrap_or("no status"),
        status.stories.iter().filter(|item| item.status == "done").count(),
    );
    let remark = match &status.reason {
        _ if word == "IN_PROGRESS" && !status.live => ", but no process owns it".to_owned(),
        Some(reason) if word != "COMPLETE" => format!(": {reason}"),
        _ => String::new(),
    };
    line("Run", status.state_file.as_str());
    line("Status", &format!("{word}{remark}"));
    let at = status.current_story.as_ref().filter(|_| word != "COMPLETE").map(|story| {
        format!("; at {story}, {}", status.current_step.as_deref().unwrap_or("no step"))
    });
    line("Done", &format!("{done} of {}{}", status.stories.len(), at.unwrap_or_default()));
    let gap = Some(status.launches_without_cost)
        .filter(|count| *count > 0 && status.usage.tokens().is_some());
    let gap =
        gap.map(|count| format!(" ({} gave no cost)", format::count(count, "launch", "launches")));
    line("Spent", &format!("{}{}", format::usage(&status.usage), gap.unwrap_or_default()));
    if let Some(forecast) = &status.forecast {
        let cost =
            forecast.cost_usd.map(|cost| format!(" and {}", dollars(cost))).unwrap_or_default();
        line(
            "Left",
            &format!(
                "{}, about {}{cost} at the pace so far",
                forecast.items,
                format::duration(forecast.seconds)
            ),
        );
    }
    for running in &status.running {
        let (time, session) = (
            Timestamp::now().duration_since(running.since).as_secs(),
            running.session.as_ref().map(|name| format!(", in {name}")),
        );
        line(
            "Session",
            &format!(
                "{} {}, begun {} ago{}",
                running.item,
                running.step,
                format::duration(time),
                session.unwrap_or_default()
            ),
        );
    }
    for wait in &status.waits {
        let until = wait
            .until
            .map_or_else(|| "a resume".to_owned(), |until| format::local(until, "%F %H:%M:%S %Z"));
        line("Waiting", &format!("{} until {until}: {}", wait.agent, wait.reason));
    }
    for decision in &status.decisions {
        app.output.styled(&[
            (YELLOW.bold(), &format!("Question on {}: ", decision.item)),
            (Style::new(), &decision.reason.replace('\n', "\n  ")),
        ]);
        decision
            .saved_ref
            .iter()
            .for_each(|name| app.output.say(format!("  Its work is saved as {name}")));
    }
}
