//! Runs a run in this process: signals in, events out, and what to do next.

use std::thread;

use automator_orchestrator::{Control, Diagnostic, Ending, Error, Result, Runner, Status, Stop};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::app::App;
use crate::exit::Exit;
use crate::publish::publish_if_owed;
use crate::reporter::Reporter;
use crate::run_args::RunArgs;
use crate::which_run::WhichRun;

/// Runs it here, or with `--detach` hands it to a process in the background.
pub fn drive(app: &App, runner: Runner, args: &RunArgs) -> Result<Exit> {
    if args.detach {
        return crate::detach::detach(app, runner, args.until);
    }
    let stored = runner.stored();
    stop_on_signals(runner.control())?;
    let mut reporter = Reporter::new(&app.output, &stored.status()?);
    let (ending, _) = runner.run(&mut |record| reporter.show(record))?;
    drop(reporter);
    publish_if_owed(app, &stored)?;
    for command in stored.checkout_commands().map_err(Error::after_start)? {
        app.output.next(&command);
    }
    match ending {
        Ending::Complete => {
            app.output.say(format!("The record of the run is {}", stored.state_file()));
            app.output.next("story-automator report");
            return Ok(Exit::Done);
        }
        Ending::Aborted => app.output.say("None of the work so far is removed."),
        // Agents may have been paid by now, so no error is a refusal.
        _ => advise(app, &stored.status().map_err(Error::after_start)?),
    }
    Ok(Exit::WorkLeft)
}

/// The commands that take a stopped run further.
pub fn advise(app: &App, status: &Status) {
    // A command without a state document goes to the latest unfinished run, which may be another.
    let is_default =
        WhichRun::default().open(app).is_ok_and(|run| run.state_file() == status.state_file);
    let state = |flag: &str| {
        if is_default {
            String::new()
        } else {
            format!("{flag} {}", shell_words::quote(status.state_file.as_str()))
        }
    };
    for decision in &status.decisions {
        let (item, state) = (shell_words::quote(&decision.item), state(" --state"));
        // Only work that commits is saved, and only that can be accepted.
        let accept = if decision.saved_ref.is_some() { ", or accept" } else { "" };
        app.output.next(&format!("story-automator decide {item} retry --note 'your answer'{state}   (or: decide {item} skip{accept})"));
    }
    if !status.live {
        app.output.next(&format!("story-automator resume{}", state("")));
    }
}

pub fn stop_on_signals(control: Control) -> Result<()> {
    let cannot = |error: std::io::Error| {
        Error::Failed(Diagnostic::new(format!("cannot listen for signals: {error}")))
    };
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP]).map_err(cannot)?;
    thread::spawn(move || {
        let mut was_interrupted = false;
        for signal in signals.forever() {
            match signal {
                // The terminal is gone, and the night goes on.
                SIGHUP => {}
                SIGINT if !std::mem::replace(&mut was_interrupted, true) => {
                    control.stop(Stop::Pause, "Ctrl-C was pressed")
                }
                SIGINT => control.stop(Stop::PauseNow, "Ctrl-C was pressed twice"),
                _ => control.stop(Stop::PauseNow, "the process was told to end"),
            }
        }
    });
    Ok(())
}
