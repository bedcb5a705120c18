//! The supervisor's side of a session.

mod deadlines;
mod output;
mod signals;
mod spawn;
mod unseen;
mod watch;

use std::io;

use automator_fs::Lock;
use camino::Utf8Path;
use jiff::Timestamp;
use rustix::process::{getpid, setsid};

use self::output::Output;
use self::signals::Signals;
use self::spawn::Standby;
use self::watch::Watch;
use crate::bell::Bell;
use crate::folder::{Folder, Request, Started};
use crate::process::Process;
use crate::provisions::{provide, take_back};
use crate::{Ending, Launch, Outcome, SessionError, State};

/// Runs the session that is requested in `folder` to its end. If there is none, or another
/// supervisor has taken it, this does nothing.
///
/// It takes over the process: it handles signals, reaps and ends every child, writes to the
/// terminal, and may replace the process with the agent. Call it first thing in the
/// [`Host`](crate::Host), with the last argument as it came, and exit when it returns.
pub fn supervise(folder: &Utf8Path) -> Result<(), SessionError> {
    // This fails in a pane, where we lead a session already.
    let _ = setsid();
    if folder.file_name() == Some(spawn::AGENT_ROLE) {
        return spawn::become_agent();
    }
    let folder = Folder(folder.to_owned());
    // Handlers come before the claim, which tells others that they may signal us.
    let signals = Signals::install().map_err(SessionError::on("handle signals"))?;
    // First, so that it is ready by the time that the claim is made.
    let standby = Standby::spawn(&folder);
    let Some((_lock, request, started)) = claim(&folder)? else { return Ok(()) };
    Bell::ring(&folder);
    let outcome = run(&folder, &request.launch, &started, signals, standby);
    take_back(&started.provisions);
    Ok(folder.write(&outcome)?)
}

fn claim(folder: &Folder) -> Result<Option<(Lock, Request, Started)>, SessionError> {
    let _claim = folder.claim_lock()?;
    if folder.state() != State::Requested {
        return Ok(None);
    }
    let Some(request) = folder.read::<Request>()? else { return Ok(None) };
    // Lock first: a claim without the lock reads as a lost supervisor.
    let lock = Lock::acquire(&folder.lock())?;
    let started = Started {
        supervisor: Process::of(getpid()),
        at: Timestamp::now(),
        dialect: request.launch.dialect,
        zone: request.launch.env.get("TZ").cloned(),
        provisions: request.launch.provisions.clone(),
    };
    folder.write(&started)?;
    folder.remove::<Request>()?;
    Ok(Some((lock, request, started)))
}

fn run(
    folder: &Folder,
    launch: &Launch,
    started: &Started,
    signals: Signals,
    standby: io::Result<Standby>,
) -> Outcome {
    let agent = provide(&launch.provisions).and_then(|()| spawn::start(standby, folder, launch));
    let mut output = Output::new(folder, launch);
    let agent = match agent {
        Ok(agent) => agent,
        Err(reason) => {
            output.note(&reason);
            return Outcome::unstarted(Ending::CouldNotStart(reason));
        }
    };
    let ending = Watch::new(folder, launch, agent, signals, &mut output).until_end();
    let ended_at = Timestamp::now().max(started.at);
    let mut report = output.take_reader().finish(ending.exit(), ended_at, || started.time_zone());
    let mut ending = if report.over_budget { Ending::OverBudget } else { ending };
    // The agent may have ended before we could end it, and the next one must not start either.
    if let Some(limit) = report.paid_past.clone().filter(|_| !launch.allows_paid_use) {
        ending = Ending::PaidUse;
        report.fault = (!report.ended_well).then_some(limit);
    }
    let tail = output.tail().to_owned();
    output.note(&format!("The process {ending}."));
    Outcome { ending, report, started_at: started.at, ended_at, tail }
}
