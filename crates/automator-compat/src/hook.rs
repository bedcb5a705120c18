//! The stop hook, which keeps a chat that controls a run from ending its turn too early.

mod codex;
mod json_edit;
mod settings;

use std::io::{self, Read};

use automator_state::Lifecycle;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use self::settings::{Edit, Handler, Problem};
use crate::args::Args;
use crate::call::Call;
use crate::files::{lock_beside, read_json, read_state};
use crate::json::object;
use crate::layout::Provider;
use crate::marker::{CONVERSATIONS, OWNED};
use crate::reply::{Answer, Reply, ok};

pub(crate) const COMMAND: &str = "stop-hook";

const STALE_AFTER: SignedDuration = SignedDuration::from_mins(30);
const CLAUDE_SETTINGS: &str = ".claude/settings.json";

/// Whatever goes wrong, the agent may stop.
pub(crate) fn answer(call: Option<&Call>, stdin: &mut dyn Read) -> Reply {
    let mut input = Vec::new();
    let _ = Read::take(&mut *stdin, automator_fs::MAX_TEXT_BYTES).read_to_end(&mut input);
    let _ = io::copy(stdin, &mut io::sink());
    let event = serde_json::from_slice(&input).unwrap_or_default();
    let block = |reason| Reply::line(object! {"decision": "block", "reason": reason}.pretty());
    call.and_then(|call| reason_to_hold(call, &event)).map(block).unwrap_or_default()
}

fn reason_to_hold(call: &Call, event: &Value) -> Option<String> {
    let file = Some(call.marker_file()).filter(|_| !call.is_child())?;
    let marker: Value = read_json(&file).ok()?;
    let count = &marker["storiesRemaining"];
    let count = count.as_u64().or_else(|| count.as_str()?.parse().ok()).filter(|it| *it > 0)?;
    // A marker of the old helper names no conversation until its next heartbeat.
    let is_controller =
        marker[CONVERSATIONS].as_array().is_none_or(|ids| ids.contains(&event["session_id"]));
    let is_over = || {
        let document = read_state(&call.in_root(marker["stateFile"].as_str()?)).ok()?;
        document.lifecycle().map(Lifecycle::is_finished)
    };
    if !marker[OWNED].is_null() || !is_controller || is_stale(&marker, &file)? {
        return None;
    }
    let guide = call.bundle().map(|skill| skill.join("data/stop-hook-recovery.md"));
    let advice = guide.filter(|guide| guide.is_file()).map_or_else(
        || "To stop anyway, run `story-automator orchestrator-helper marker remove`.".to_owned(),
        |guide| format!("{} says how to go on.", call.shown(&guide)),
    );
    let reason = format!("The run that you control is not over (stories left: {count}). {advice}");
    (is_over() != Some(true)).then_some(reason)
}

/// A model writes the first heartbeat, so it may be unreadable or lie in the future.
fn is_stale(marker: &Value, file: &Utf8Path) -> Option<bool> {
    let written = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
    let times = ["heartbeat", "createdAt", "startedAt"];
    let stated = times.iter().find_map(|key| marker[key].as_str()?.parse::<Timestamp>().ok());
    Some(Timestamp::now().duration_since(stated.unwrap_or(written).min(written)) > STALE_AFTER)
}

pub(crate) fn ensure(call: &Call, args: Args) -> Answer {
    let timeout = args.number("--timeout")?.unwrap_or(10);
    let (provider, missing) = (call.provider(), || Reply::error("missing_required_args"));
    let handler = Handler { command: command_line(call, args)?.ok_or_else(missing)?, timeout };
    let refusal = |problem: Problem| problem.reply(provider);
    if provider == Provider::Codex {
        return codex::ensure(call, &handler).map_err(refusal);
    }
    let file = call.resolved(args.value("--settings").ok_or_else(missing)?);
    let _lock = lock_beside(&file)?;
    let edit = settings::with_handler(&file, &handler, None).map_err(refusal)?;
    edit.save().map_err(refusal)?;
    let changed = edit.is_change();
    let message = if changed { "Restart Claude Code to load the hook." } else { "Nothing to do." };
    ok! {"changed": changed, "reason": edit.reason, "provider": "claude", "path": file, "message": message}
}

/// `--command` takes the words up to the next flag. We take the place of the first.
fn command_line(call: &Call, args: Args) -> Result<Option<String>, Reply> {
    let given = args.words().skip_while(|word| *word != "--command").skip(1);
    let mut words: Vec<String> =
        given.take_while(|word| !word.starts_with("--")).map(String::from).collect();
    if let [line] = &words[..] {
        words = shell_words::split(line).map_err(|cause| {
            Reply::explained("invalid_input", format!("--command cannot be read: {cause}"))
        })?;
    }
    if words.is_empty() {
        return Ok(None);
    }
    // The step files do not quote the path, so one with a space arrives as several words.
    let arguments = words.iter().position(|word| word == COMMAND).unwrap_or(1);
    let program = call.own_skill().and(call.called_as.as_ref()).unwrap_or(&call.executable);
    let start = ["env".to_owned(), format!("PROJECT_ROOT={}", call.root), program.to_string()];
    Ok(Some(shell_words::join(start.iter().chain(&words[arguments..]))))
}

/// Takes our handlers out of the given file, or out of both agents' files.
pub(crate) fn remove(call: &Call, args: Args) -> Answer {
    args.help("Usage: remove-stop-hook [--settings FILE]")?;
    let files: Vec<Utf8PathBuf> = match args.value("--settings") {
        Some(file) => vec![call.resolved(file)],
        None => [CLAUDE_SETTINGS, codex::HOOKS].map(|file| call.root.join(file)).into(),
    };
    let mut paths = Vec::new();
    for file in files.into_iter().filter(|file| file.exists()) {
        let _lock = lock_beside(&file)?;
        let saved = |edit: Edit| edit.save().map(|()| edit.is_change());
        let changed = settings::without_handlers(&file, call).and_then(saved);
        paths.extend(changed.map_err(|problem| problem.reply(call.provider()))?.then_some(file));
    }
    ok! {"changed": !paths.is_empty(), "paths": paths}
}
