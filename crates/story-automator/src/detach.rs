//! Keeps a run going without its terminal: in this process, or in one in the background.

use std::fs::OpenOptions;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use automator_orchestrator::{Diagnostic, Error, Event, Result, Runner, StoredRun};
use camino::Utf8Path;
use jiff::Timestamp;
use serde_json::json;
use signal_hook::consts::SIGHUP;

use crate::app::App;
use crate::exit::Exit;

/// Returns once the other process has taken charge. The flags are in the journal by now, so it
/// only has to resume.
pub fn detach(app: &App, runner: Runner, until: Option<Timestamp>) -> Result<Exit> {
    let stored = runner.stored();
    drop(runner);
    let (known, log) = (stored.history()?.len(), stored.private_folder().join("detached.log"));
    let failed = |cause: String| {
        Error::Failed(
            Diagnostic::new(format!("the run did not start in the background: {cause}"))
                .with_hint("`story-automator resume` runs it here"),
        )
    };
    let project = app.project()?;
    let start =
        || spawn(project.root(), &stored, until, &log).map_err(|error| failed(error.to_string()));
    let mut child = start()?;
    let has_begun = || {
        Ok::<_, Error>(
            stored
                .history()?
                .iter()
                .skip(known)
                .any(|record| matches!(record.event, Event::RunStarted | Event::RunResumed)),
        )
    };
    while !has_begun()? {
        match child.try_wait() {
            // The terminal closed in the moment before the process had left it.
            Ok(Some(status)) if status.signal() == Some(SIGHUP) => child = start()?,
            Ok(Some(_)) if !has_begun()? => return Err(failed(format!("see {log}"))),
            _ => {}
        }
        thread::sleep(Duration::from_millis(20));
    }
    app.output.either(
        &json!({"state_file": stored.state_file(), "pid": child.id(), "log": log}),
        |_| {
            app.output.say(format!(
                "Running in the background as process {}; its lines go to {log}",
                child.id()
            ));
            app.output.next("story-automator watch   (or: status, pause)");
        },
    );
    Ok(Exit::Done)
}

fn spawn(
    root: &Utf8Path,
    stored: &StoredRun,
    until: Option<Timestamp>,
    log: &Utf8Path,
) -> io::Result<Child> {
    let log = OpenOptions::new().create(true).append(true).mode(0o600).open(log)?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["resume", "--yes", "--own-session"])
        .args(until.map(|until| format!("--until={until}")))
        .arg("--")
        .arg(stored.state_file());
    command.current_dir(root).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()
}

/// Leaves the terminal's session, so that neither its keys nor its end reach this process.
pub fn leave_terminal() {
    // It fails only for a leader, which has been cut loose already.
    let _ = rustix::process::setsid();
}

/// Call this as soon as the user has agreed to a run. They may walk away from then on, and the
/// checks before any work can take minutes.
pub fn outlive_terminal() {
    // Only the signals that can never be handled are refused.
    let _ = signal_hook::flag::register(SIGHUP, Arc::default());
}
