//! Naming and starting a session.

use std::thread;
use std::time::Duration;

use automator_state::timestamp;
use automator_supervisor::{Launch, Session};
use automator_tmux::SessionName;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::command::agent;
use super::files::{Files, sweep};
use crate::args::Args;
use crate::call::Call;
use crate::json::{Json, object};
use crate::layout::Provider;
use crate::reply::{Reply, unusable, words};

/// The step files end their sessions themselves. This only ends one that they have forgotten.
const LIFETIME: Duration = Duration::from_hours(7 * 24);
const NAME_TRIES: usize = 100;

/// `STEP EPIC STORY`, then the cycle with or without its flag.
pub(super) fn name(call: &Call, args: Args) -> Result<String, Reply> {
    let [step, epic, story] = [0, 1, 2].map(|index| args.at(index).unwrap_or_default());
    let cycle =
        args.value("--cycle").or(args.at(3).filter(|it| !it.is_empty() && !it.starts_with("--")));
    let zone =
        call.var("TZ").and_then(|zone| TimeZone::get(zone).or_else(|_| TimeZone::posix(zone)).ok());
    let now = Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system));
    let (slug, time) = (super::slug(&call.root), now.strftime("%y%m%d-%H%M%S"));
    let round = cycle.map(|cycle| format!("-r{cycle}")).unwrap_or_default();
    let files = Files::of(call, &format!("sa-{slug}-{time}-e{epic}-s{story}-{step}{round}"))?;
    Ok(SessionName::new(&files.name).to_string())
}

pub(super) fn spawn(call: &Call, args: Args) -> Result<String, Reply> {
    let command =
        args.value("--command").ok_or_else(|| Reply::complaint("spawn needs --command"))?;
    let agent = agent(call, args).map_err(|problem| Reply::complaint(words(&problem)))?;
    sweep(call);
    let (files, session) = claim(call, args)?;
    let written = automator_fs::write_private(
        &files.command(),
        format!("{}\n", command.trim_end()).as_bytes(),
    )
    .and_then(|()| files.write_record(&record(call, &files, agent)));
    let started = written.map_err(|cause| Reply::complaint(unusable(cause))).and_then(|()| {
        let (server, launch) = (super::server(call), launch(call, &files, agent));
        let session = session.tagged(call.root.as_str());
        session.start(&call.host, Some(&server), &files.name, &launch).map_err(Reply::complaint)
    });
    if started.is_err() {
        files.remove();
    }
    started.map(|()| files.name)
}

/// A name holds the time, so one that is taken is free again in a second.
fn claim(call: &Call, args: Args) -> Result<(Files, Session), Reply> {
    for _ in 0..NAME_TRIES {
        let files = Files::of(call, &name(call, args)?)?;
        if !files.output.exists()
            && !super::exists(call, &files.name)?
            && let Some(session) =
                files.claim().map_err(|cause| Reply::complaint(unusable(cause)))?
        {
            return Ok((files, session));
        }
        thread::sleep(Duration::from_millis(100));
    }
    Err(Reply::complaint("no session name is free; check the clock"))
}

/// The agent's output goes to the supervisor, not a terminal, so Claude Code ends with its work.
fn launch(call: &Call, files: &Files, agent: Provider) -> Launch {
    let mut env = super::child_environment(call);
    env.insert("AI_AGENT".into(), agent.name().into());
    let shell = call.find_program("bash").unwrap_or_else(|| "/bin/sh".into());
    let mut launch = Launch::shell(r#"echo $$ >"$0" && exec "$@""#, &env, &call.root, LIFETIME);
    launch.args.extend([files.pid_file(), shell, files.command()].map(String::from));
    launch
}

fn record(call: &Call, files: &Files, agent: Provider) -> Json {
    let now = timestamp(Timestamp::now());
    object! {
        "schemaVersion": 1_u32,
        "session": &files.name,
        "agent": agent.name(),
        "projectRoot": &call.root,
        "paneId": "",
        "panePid": "",
        "runnerPid": "",
        "childPid": "",
        "commandFile": files.command(),
        "outputHint": &files.output,
        "createdAt": &now,
        "startedAt": &now,
        "finishedAt": "",
        "updatedAt": &now,
        "lifecycle": "running",
        "result": "",
        "exitCode": "",
        "failureReason": "",
    }
}
