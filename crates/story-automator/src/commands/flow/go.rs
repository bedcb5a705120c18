//! `flow go` and `flow update`, the two verbs that start agents.

use automator_orchestrator::flows::{Flows, Launch, Request};
use automator_orchestrator::{Answer, Diagnostic, PendingDecision, Result, Resumed, StoredRun};
use camino::Utf8PathBuf;
use clap::Arg;

use super::{Named, doctor};
use crate::app::App;
use crate::detach::outlive_terminal;
use crate::drive::drive;
use crate::exit::Exit;
use crate::output::BOLD;
use crate::run_args::RunArgs;
use crate::{ask, flow_flags};

fn hide_unused(arg: Arg) -> Arg {
    if arg.get_long().is_some_and(flow_flags::is_unused) { arg.hide(true) } else { arg }
}

fn warn_of_unused(app: &App, args: &RunArgs) {
    for flag in flow_flags::given(args) {
        app.output.warn(&format!(
            "`--{flag}` does nothing for a flow; after `--` it would go to the steps"
        ));
    }
}

/// Run a flow, or go on with its unfinished run
#[derive(clap::Args)]
#[command(
    mut_args = hide_unused,
    after_help = "Examples:\n  story-automator flow go ship rounding error --set env=stage\n  story-automator flow go ship --new-run tax error --set env=stage --branch fix/tax"
)]
pub struct Go {
    #[command(flatten)]
    flow: Named,
    /// The words for {{input}}
    input: Vec<String>,
    /// A parameter's value; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Start a run beside any that is unfinished
    #[arg(long)]
    new_run: bool,
    /// Go on with this one of several unfinished runs
    #[arg(long, value_name = "NAME", conflicts_with = "new_run")]
    run: Option<String>,
    /// Flags to give to every step; so is any flag that is not listed here
    #[arg(last = true, value_name = "FLAGS")]
    forwarded: Vec<String>,
    #[command(flatten)]
    shared: RunArgs,
}

impl Go {
    pub fn run(self, app: &App, flows: &Flows) -> Result<Exit> {
        let mut request = Request::new(&self.flow.name);
        (request.scope, request.input, request.set) = (self.flow.scope(), self.input, self.set);
        (request.flags, request.new_run, request.run) = (self.forwarded, self.new_run, self.run);
        if may_ask(app, &self.shared) {
            for name in flows.missing_parameters(&request)? {
                let cancelled =
                    || Diagnostic::new(format!("`{name}` has no value, so nothing was started"));
                let value =
                    ask::text(&format!("A value for {{{{{name}}}}}"))?.ok_or_else(cancelled)?;
                request.set.push(format!("{name}={value}"));
            }
        }
        let launch = flows.go(&request, &self.shared.options())?;
        Ok(carry_out(app, launch, &self.shared)?.unwrap_or(Exit::Done))
    }
}

/// Have an agent change a flow's definition
#[derive(clap::Args)]
#[command(mut_args = hide_unused)]
pub struct Update {
    #[command(flatten)]
    flow: Named,
    /// What to change [default: what the <!-- > notes --> in its files say]
    request: Vec<String>,
    /// The one file of the definition to change
    #[arg(long, value_name = "FILE")]
    target: Option<Utf8PathBuf>,
    #[command(flatten)]
    shared: RunArgs,
}

impl Update {
    pub fn run(self, app: &App, flows: &Flows) -> Result<Exit> {
        let (name, scope, request) = (&self.flow.name, self.flow.scope(), self.request.join(" "));
        let launch =
            flows.update(name, scope, &request, self.target.as_deref(), &self.shared.options())?;
        match carry_out(app, launch, &self.shared)? {
            Some(Exit::Done) if !self.shared.detach => {
                let report = flows.diagnose(Some(name), scope)?;
                app.output.say("");
                doctor::show(app, &report, false);
                Ok(doctor::verdict(&report))
            }
            exit => Ok(exit.unwrap_or(Exit::Done)),
        }
    }
}

fn may_ask(app: &App, args: &RunArgs) -> bool {
    !args.yes && app.is_interactive()
}

/// Runs it for as long as a person answers its questions. `None` if they chose not to start.
fn carry_out(app: &App, launch: Launch, args: &RunArgs) -> Result<Option<Exit>> {
    if !args.yes {
        ask::require_a_person(app)?;
    }
    show(app, &launch);
    warn_of_unused(app, args);
    match launch.unfinished.as_ref().filter(|_| !args.yes && !launch.questions.is_empty()) {
        Some(stored) if !answer(app, stored, &launch.questions)? => {
            return Ok(Some(Exit::WorkLeft));
        }
        None if !args.yes && !ask::confirm("Start?", true)? => return Ok(None),
        _ => app.output.say(""),
    }
    outlive_terminal();
    let has_warned = crate::commands::run::warn(app, &launch.check_machine()?)?;
    if has_warned && !args.yes && !ask::start_all_the_same()? {
        return Ok(None);
    }
    let mut resumed = launch.start(&mut |notice| app.output.say(notice))?;
    while let Resumed::Running(runner) = resumed {
        let stored = runner.stored();
        let exit = drive(app, *runner, args)?;
        let waits = exit == Exit::WorkLeft && may_ask(app, args) && stored.ending().is_none();
        if !(waits && answer(app, &stored, &stored.status()?.decisions)?) {
            return Ok(Some(exit));
        }
        resumed = stored.resume(&args.options())?;
    }
    app.output.say("Every step is done; the run is complete.");
    Ok(Some(Exit::Done))
}

/// Steps run one at a time, so there is at most one question. `false` if none was answered.
fn answer(app: &App, stored: &StoredRun, questions: &[PendingDecision]) -> Result<bool> {
    let Some(PendingDecision { item, reason, .. }) = questions.first() else { return Ok(false) };
    app.output.styled(&[(BOLD, &format!("\nStep {item}: {reason}"))]);
    // Ctrl-C, too, leaves the question for later.
    let Ok(Some(words)) = ask::text("Your answer, or Enter to leave it for later") else {
        return Ok(false);
    };
    stored.decide(item, Answer::Retry, Some(&words)).map(|()| true)
}

fn show(app: &App, launch: &Launch) {
    let what = if launch.steps.is_empty() { "An agent will change the" } else { "The" };
    app.output.styled(&[(BOLD, &format!("{what} {} flow `{}`", launch.scope, launch.name))]);
    launch.parameters.iter().for_each(|(name, value)| app.output.say(format!("{name} = {value}")));
    launch.steps.iter().for_each(|step| app.output.say(step.to_string()));
    launch.warnings.iter().for_each(|warning| app.output.warn(warning));
}
