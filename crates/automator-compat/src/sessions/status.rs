//! How far a session has come. Only the end of its process counts as an end.

use std::process::Command;

use automator_state::timestamp;
use automator_supervisor::{Ending, Outcome, Session, State};
use automator_text::one_line;
use rustix::process::{Pid, test_kill_process};

use super::files::Files;
use crate::args::Args;
use crate::call::Call;
use crate::files::read_text;
use crate::json::Json;
use crate::reply::{Answer, Reply};

const ACTIVITY: [&str; 7] = ["thinking", "working", "running", "loading", "creating", "✻", "⏺"];
const WAITS: [(&[&str], u64); 3] = [
    (&["loading", "reading", "searching", "parsing", "launching", "starting"], 30),
    (&["presenting", "waiting", "menu", "select", "choose"], 15),
    (&["running tests", "testing", "building", "compiling", "installing"], 120),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Unknown,
    Starting,
    Running,
    Exited(i64),
    NeverRan,
}

/// What a session has printed lately says how busy it is, and no more.
pub(super) struct Progress {
    pub done: usize,
    pub total: usize,
    label: Option<String>,
}

impl Files {
    pub fn phase(&self, call: &Call) -> Result<Phase, Reply> {
        match (self.session(), self.record()) {
            (Some(session), record) => self.supervised(&session, record),
            (None, Some(record)) => Ok(self.recorded(&record)),
            (None, None) if super::exists(call, &self.name)? => Ok(Phase::Running),
            (None, None) => Ok(Phase::Unknown),
        }
    }

    fn supervised(&self, session: &Session, record: Option<Json>) -> Result<Phase, Reply> {
        let outcome = match session.state() {
            State::Nothing => return Ok(Phase::NeverRan),
            State::Requested => return Ok(Phase::Starting),
            State::Running => return Ok(Phase::Running),
            _ => match session.wait() {
                Ok(outcome) => outcome,
                // `kill` has just removed it.
                Err(_) if self.session().is_none() => return Ok(Phase::Unknown),
                Err(cause) => return Err(Reply::explained("session_unreadable", cause)),
            },
        };
        let code = match outcome.ending {
            Ending::CouldNotStart(_) => return Ok(Phase::NeverRan),
            Ending::Exited(code) => code.into(),
            Ending::Signalled(signal) => 128 + i64::from(signal),
            _ => 1,
        };
        if let Some(record) = record.filter(|record| record.text("lifecycle") != "finished") {
            self.write_record(&finished(record, &outcome, code))?;
        }
        Ok(Phase::Exited(code))
    }

    /// A session that the old helper started, whose runner writes the record.
    fn recorded(&self, record: &Json) -> Phase {
        let runner =
            number(record, "runnerPid").and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        let is_gone = runner.is_some_and(|pid| test_kill_process(pid).is_err());
        // The runner may have finished since the record was read.
        let record = &is_gone.then(|| self.record()).flatten().unwrap_or_else(|| record.clone());
        match (record.text("lifecycle"), record.text("result")) {
            ("finished", "success") => Phase::Exited(0),
            ("finished", "unknown") => Phase::NeverRan,
            ("finished", _) => Phase::Exited(number(record, "exitCode").unwrap_or(1).max(1)),
            _ if is_gone => Phase::Exited(1),
            ("running", _) => Phase::Running,
            _ => Phase::Starting,
        }
    }

    pub fn progress(&self, call: &Call, phase: Phase) -> Progress {
        let own = self.session().map(|session| session.log_tail());
        let text = own.or_else(|| self.screen(call)).unwrap_or_default();
        let (least, done) = (usize::from(phase == Phase::Exited(0)), text.matches('☒').count());
        let busy =
            text.lines().rfind(|line| ACTIVITY.iter().any(|it| line.to_lowercase().contains(it)));
        let label = busy
            .map(|line| one_line(&line.replace([',', '✻', '⏺'], "")).chars().take(80).collect());
        Progress {
            done: done.max(least),
            total: (done + text.matches('☐').count()).max(least),
            label,
        }
    }

    fn pid(&self) -> Option<i64> {
        match self.session() {
            Some(_) => read_text(&self.pid_file()).ok()?.as_str().trim().parse().ok(),
            None => number(&self.record()?, "childPid"),
        }
    }
}

fn number(record: &Json, key: &str) -> Option<i64> {
    record.get(key)?.to_value().as_i64()
}

fn finished(record: Json, outcome: &Outcome, code: i64) -> Json {
    let (result, reason) = match code {
        0 => ("success", ""),
        126 | 127 => ("spawn_error", "runner_exec_failed"),
        130 | 131 | 143 => ("interrupted", "signal_terminated"),
        _ => ("failure", "exit_nonzero"),
    };
    let time = timestamp(outcome.ended_at);
    let record =
        record.with("finishedAt", &time).with("updatedAt", &time).with("lifecycle", "finished");
    record.with("result", result).with("exitCode", code).with("failureReason", reason)
}

impl Progress {
    /// Seconds until it is worth looking again.
    pub fn wait(&self) -> u64 {
        let label = self.label.as_deref().unwrap_or_default().to_lowercase();
        let by_words =
            WAITS.iter().find(|(words, _)| words.iter().any(|word| label.contains(word)));
        let by_share =
            (4 * self.done).checked_div(self.total).map(|it| [90, 75, 60, 30][it.min(3)]);
        by_words.map(|(_, seconds)| *seconds).or(by_share).unwrap_or(60)
    }
}

pub(crate) fn tmux_status(call: &Call, args: Args) -> Answer {
    Ok(Reply::line(status(call, args, "Claude")?).exit_on(args.at(0).is_none()))
}

pub(crate) fn codex_status(call: &Call, args: Args) -> Answer {
    Ok(Reply::line(status(call, args, "Codex")?))
}

fn status(call: &Call, args: Args, agent: &str) -> Result<String, Reply> {
    let Some(name) = args.at(0) else { return Ok("error,0,0,no_session,30,error".into()) };
    let call = &call.clone().in_project(args.value("--project-root"));
    let files = Files::of(call, name)?;
    let phase = files.phase(call)?;
    let progress = files.progress(call, phase);
    let label = |default: String| progress.label.clone().unwrap_or(default);
    let output = || match args.has("--full") {
        true => files.save_output(call).map(ToString::to_string),
        false => Ok(String::new()),
    };
    let (status, task, wait, state) = match phase {
        Phase::Unknown => ("not_found", String::new(), 0, "not_found"),
        Phase::Starting => {
            ("idle", label(format!("launching {}", agent.to_lowercase())), 15, "just_started")
        }
        Phase::Running => {
            ("active", label(format!("{agent} working")), progress.wait(), "in_progress")
        }
        Phase::Exited(0) => ("idle", output()?, 0, "completed"),
        Phase::Exited(code) => ("crashed", output()?, code.unsigned_abs(), "crashed"),
        Phase::NeverRan => ("idle", output()?, 0, "stuck"),
    };
    Ok(format!("{status},{},{},{task},{wait},{state}", progress.done, progress.total))
}

pub(crate) fn heartbeat(call: &Call, args: Args) -> Answer {
    let unknown = |why| Ok(Reply::line(format!("error,0.0,,{why}")));
    let Some(name) = args.at(0).filter(|name| !name.is_empty()) else {
        return unknown("no_session");
    };
    let files = Files::of(call, name)?;
    let (phase, pid) = (files.phase(call)?, files.pid());
    let (status, cpu) = match phase {
        Phase::Unknown => return unknown("session_not_found"),
        _ if files.session().is_none() && files.record().is_none() => {
            return unknown("state_missing");
        }
        Phase::Exited(0) => ("completed", 0.0),
        Phase::Exited(_) | Phase::NeverRan => ("dead", 0.0),
        Phase::Starting | Phase::Running => {
            let cpu = pid.and_then(|pid| cpu(call, pid)).unwrap_or(0.0);
            (if cpu > 0.1 { "alive" } else { "idle" }, cpu)
        }
    };
    let pid = pid.map(|pid| pid.to_string()).unwrap_or_default();
    Ok(Reply::line(format!("{status},{cpu:.1},{pid},false")))
}

/// The share of a processor that a command's shell and its children use.
fn cpu(call: &Call, pid: i64) -> Option<f64> {
    let mut ps = Command::new(call.find_program("ps")?);
    let table =
        ps.env_clear().args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "pcpu="]).output().ok()?;
    let (table, pid) = (String::from_utf8(table.stdout).ok()?, pid.to_string());
    let share = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [own, parent, share] if own == pid || parent == pid => share.parse::<f64>().ok(),
        _ => None,
    };
    table.lines().filter_map(share).reduce(|sum, share| sum + share)
}
