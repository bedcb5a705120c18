//! The marker of a run that a chat controls.

use automator_fs::{remove_if_present, write_atomic, write_private};
use automator_state::timestamp;
use automator_text::lines;
use camino::Utf8Path;
use jiff::Timestamp;
use rustix::process::{Pid, test_kill_process};

use crate::args::Args;
use crate::call::Call;
use crate::files::{lock_beside, read_if_present, read_json};
use crate::json::{Json, object};
use crate::reply::{Answer, Reply, ok};

/// Our own process writes this key, and needs no hook.
pub(crate) const OWNED: &str = "markerVersion";
pub(crate) const CONVERSATIONS: &str = "conversations";

/// Each agent tells its commands which conversation they belong to.
const CONVERSATION_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID"];
const USAGE: &str = "Usage: orchestrator-helper marker path|create|check|heartbeat|remove";

pub(crate) fn command(call: &Call, args: Args) -> Answer {
    let file = call.marker_file();
    match args.at(0).unwrap_or_default() {
        "path" => Ok(object! {"file": &file, "entry": call.shown(&file)}.into()),
        "create" => create(call, &file, args),
        "check" => Ok(match read_if_present(&file)? {
            None => object! {"exists": false}.into(),
            Some(text) => {
                let mut reply = Reply::from(object! {"exists": true, "file": &file});
                reply.stdout.push_str(text.as_str());
                reply
            }
        }),
        "heartbeat" => Ok(match beat(call)? {
            Some(time) => Reply::line(format!("Heartbeat updated: {time}")),
            None => Reply::line("There is no marker").exit_on(true),
        }),
        "remove" => {
            // Without the lock, a heartbeat under way would bring the marker back.
            let _lock = file.exists().then(|| lock_beside(&file)).transpose()?;
            remove_if_present(&file)?;
            Ok(Reply::line("Marker removed"))
        }
        _ => Err(Reply::complaint(USAGE)),
    }
}

fn create(call: &Call, file: &Utf8Path, args: Args) -> Answer {
    let (now, text) = (timestamp(Timestamp::now()), |flag| args.value(flag).unwrap_or_default());
    let marker = object! {
        "epic": text("--epic"),
        "currentStory": text("--story"),
        "storiesRemaining": args.number::<i64>("--remaining")?.unwrap_or(0),
        "stateFile": text("--state-file"),
        "createdAt": &now,
        "heartbeat": args.value("--heartbeat").unwrap_or(&now),
        "pid": args.number::<i64>("--pid")?.unwrap_or(0),
        "projectSlug": text("--project-slug"),
    };
    let _lock = lock_beside(file)?;
    if let Some(pid) = live_owner(file) {
        let cause = format!("process {pid} runs this project; use `story-automator status`");
        return Err(Reply::explained("run_is_owned", cause));
    }
    write(call, file, marker)?;
    Ok(Reply::line(format!("Marker created: {file}")))
}

fn live_owner(file: &Utf8Path) -> Option<u32> {
    let pid = automator_runs::Marker::read(file).filter(|it| it.marker_version.is_some())?.pid;
    test_kill_process(Pid::from_raw(pid.try_into().ok()?)?).is_ok().then_some(pid)
}

/// Shows that the controller lives, and gives the time. Whoever does so is the controller.
pub(crate) fn beat(call: &Call) -> Result<Option<String>, Reply> {
    let file = call.marker_file();
    let _lock = file.exists().then(|| lock_beside(&file)).transpose()?;
    if !file.exists() {
        return Ok(None);
    }
    let marker = Json::Object(read_json(&file)?);
    let now = timestamp(Timestamp::now());
    if marker.get(OWNED).is_none() {
        write(call, &file, marker.with("heartbeat", &now))?;
    }
    Ok(Some(now))
}

fn write(call: &Call, file: &Utf8Path, marker: Json) -> Result<(), Reply> {
    let mut ids: Vec<_> = CONVERSATION_VARIABLES.iter().filter_map(|name| call.var(name)).collect();
    ids.dedup();
    let marker =
        marker.with_some(CONVERSATIONS, (!ids.is_empty() && !call.is_child()).then_some(ids));
    Ok(write_private(file, format!("{}\n", marker.pretty()).as_bytes())?)
}

pub(crate) fn ensure_ignored(call: &Call, args: Args) -> Answer {
    let (Some(given), Some(entry)) = (args.value("--gitignore"), args.value("--entry")) else {
        return Err(Reply::error("missing_args"));
    };
    if entry.contains(['\n', '\r']) {
        return Err(Reply::explained("invalid_input", "--entry takes one line"));
    }
    let file = call.path(given);
    let _lock = lock_beside(&file)?;
    let mut text = read_if_present(&file)?.unwrap_or_default();
    let changed = !lines(text.as_str()).any(|line| line.text.trim() == entry.trim());
    if changed {
        let end = text.as_str().len();
        let gap = if end == 0 || text.as_str().ends_with('\n') { "" } else { "\n" };
        text.replace(end..end, &format!("{gap}{entry}\n"));
        write_atomic(&file, &text.encode())?;
    }
    ok! {"changed": changed, "path": given}
}
