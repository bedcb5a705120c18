//! `monitor-session`: waits for a session's end, then asks the step's verifier.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::command::agent;
use super::files::Files;
use super::status::Phase;
use crate::args::Args;
use crate::call::Call;
use crate::json::object;
use crate::layout::Provider;
use crate::policy::{Rules, SESSION_EXIT};
use crate::reply::{Answer, Reply, words};
use crate::{marker, verify};

const USAGE: &str = "\
Usage: monitor-session SESSION [--json] [--agent AGENT] [--workflow STEP] [--story-key STORY]
         [--state-file FILE] [--project-root FOLDER] [--initial-wait SECONDS] [--max-polls N]
         [--timeout MINUTES] [--verbose]";

/// How often we look at a session that the old helper started, whose end nothing announces.
const GLANCE: Duration = Duration::from_millis(250);

/// `final_state` and `exit_reason`.
type End = (&'static str, String);

struct Limits {
    initial_wait: Duration,
    minutes: u64,
    polls: Option<u32>,
}

pub(crate) fn monitor(call: &Call, args: Args) -> Answer {
    args.help(USAGE)?;
    let name = args.at(0).ok_or_else(|| Reply::complaint(USAGE))?;
    let call = &call.clone().in_project(args.value("--project-root"));
    let complaint = |problem| Reply::complaint(words(&problem));
    args.checked("--state-file").map_err(complaint)?;
    let minutes = u64::from(args.number::<u32>("--timeout")?.unwrap_or(60));
    let is_codex = agent(call, args).map_err(complaint)? == Provider::Codex;
    let limits = Limits {
        initial_wait: Duration::from_secs(
            args.number::<u32>("--initial-wait")?.unwrap_or(5).into(),
        ),
        minutes: if is_codex { minutes * 3 / 2 } else { minutes },
        polls: args.number("--max-polls")?,
    };
    let files = Files::of(call, name)?;
    let (phase, (state, reason)) = watch(call, args, &files, &limits)?;
    let progress = files.progress(call, phase);
    let output = if phase == Phase::Unknown { "" } else { files.save_output(call)?.as_str() };
    let (done, total) = (progress.done, progress.total);
    if !args.has("--json") {
        return Ok(Reply::line(format!("{state},{done},{total},{output},{reason}")));
    }
    let answer = object! {
        "final_state": state,
        "todos_done": done,
        "todos_total": total,
        "output_file": output,
        "exit_reason": reason,
        "output_verified": state == "completed",
    };
    Ok(answer.into())
}

fn watch(call: &Call, args: Args, files: &Files, limits: &Limits) -> Result<(Phase, End), Reply> {
    let deadline = Instant::now() + limits.initial_wait + Duration::from_mins(limits.minutes);
    let ended = announce_end(files);
    let (mut polls, mut pause) = (0, limits.initial_wait);
    loop {
        // A marker that cannot be written must not cost the session's result.
        let _ = marker::beat(call);
        wait(call, files, &ended, pause.min(deadline.saturating_duration_since(Instant::now())));
        let phase = files.phase(call)?;
        let end = match phase {
            Phase::Exited(0) => judge(call, args),
            Phase::Exited(code) => ("crashed", format!("exit_code_{code}")),
            Phase::NeverRan => ("stuck", "never_active".into()),
            Phase::Unknown => ("not_found", "session_gone".into()),
            _ if Instant::now() >= deadline => ("timeout", format!("exceeded_{}m", limits.minutes)),
            _ if limits.polls == Some(polls) => ("timeout", "max_polls_exceeded".into()),
            _ => {
                (polls, pause) =
                    (polls + 1, Duration::from_secs(files.progress(call, phase).wait()));
                continue;
            }
        };
        return Ok((phase, end));
    }
}

/// The kernel wakes the thread when the supervisor ends. Without one, the channel is closed.
fn announce_end(files: &Files) -> Receiver<()> {
    let (sender, receiver) = mpsc::channel();
    if let Some(session) = files.session() {
        let _ = thread::Builder::new().spawn(move || session.wait().map(|_| sender.send(())));
    }
    receiver
}

fn wait(call: &Call, files: &Files, ended: &Receiver<()>, pause: Duration) {
    let until = Instant::now() + pause;
    if ended.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) {
        while Instant::now() < until
            && matches!(files.phase(call), Ok(Phase::Starting | Phase::Running))
        {
            thread::sleep(GLANCE);
        }
    }
}

fn judge(call: &Call, args: Args) -> End {
    let verdict = Rules::in_force(call, args.value("--state-file")).and_then(|rules| {
        let success = &rules.step(args.value("--workflow").unwrap_or("dev"))?["success"];
        if success["verifier"] == SESSION_EXIT {
            return Ok(("completed", "normal_completion".into()));
        }
        let Some(story) = args.value("--story-key") else {
            return Ok(("incomplete", "story_key_required".into()));
        };
        Ok(match verify::run(call, success, story)? {
            verdict if verify::is_verified(&verdict) => ("completed", "verified_complete".into()),
            verdict => ("incomplete", verdict.text("reason").into()),
        })
    });
    verdict.unwrap_or_else(|_| ("incomplete", "verifier_contract_invalid".into()))
}
