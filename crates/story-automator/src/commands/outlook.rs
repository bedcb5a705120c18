//! When a planned run will end, and the offer to end it sooner.

use automator_orchestrator::{Estimate, Options, Outlook, Preview, Result};
use jiff::{SignedDuration, Timestamp};

use crate::app::App;
use crate::ask;
use crate::format;
use crate::run_args::RunArgs;

const LIMITS: &str = "Lanes reach a usage limit sooner, and these times leave out waits for one.";

/// When the run ends as asked, and with which flags it would end sooner.
pub fn lines(outlook: &Outlook) -> Vec<String> {
    let Outlook { as_asked, sooner, .. } = outlook;
    let basis = if outlook.measured { "this project's earlier runs" } else { "usual step times" };
    let mut lines = vec![format!("By {basis}, it takes {}.", length(as_asked))];
    lines.extend(sooner.iter().map(|estimate| format!("  With {}.", choice(estimate))));
    if as_asked.lanes > 1 || !sooner.is_empty() {
        lines.push(LIMITS.to_owned());
    }
    lines
}

/// Plans a run. If it would not end by `--until`, a person is offered the flags that would help.
pub fn plan_in_time(
    app: &App,
    args: &RunArgs,
    mut options: Options,
    plan: impl Fn(&Options) -> Result<Preview>,
) -> Result<Preview> {
    let preview = plan(&options)?;
    let Outlook { as_asked, sooner, .. } = &preview.outlook;
    let is_late = args.until.is_some_and(|until| end(as_asked) > until);
    if !is_late || sooner.is_empty() || args.yes || !app.is_interactive() {
        return Ok(preview);
    }
    preview.check()?;
    app.output.say(format!("This run is unlikely to end by --until. {LIMITS}"));
    let mut choices = vec![(format!("As asked: {}", length(as_asked)), None)];
    choices.extend(sooner.iter().map(|estimate| (choice(estimate), Some(*estimate))));
    let Some(chosen) = ask::choose("How to run it", &choices)? else { return Ok(preview) };
    options.max_parallel = u32::try_from(chosen.lanes).ok();
    options.overlap = chosen.overlap.then_some(true);
    plan(&options)
}

fn choice(estimate: &Estimate) -> String {
    let overlap = if estimate.overlap { " --overlap" } else { "" };
    format!("--max-parallel {}{overlap}: {}", estimate.lanes, length(estimate))
}

fn length(estimate: &Estimate) -> String {
    let time = format::duration(estimate.seconds);
    let clock = format::local(end(estimate), "%b %d %H:%M");
    let less = if estimate.may_be_less { ", or less by the inferred order" } else { "" };
    format!("about {time} (until {clock}){less}")
}

fn end(estimate: &Estimate) -> Timestamp {
    let length = SignedDuration::from_secs(estimate.seconds);
    Timestamp::now().checked_add(length).unwrap_or(Timestamp::MAX)
}
