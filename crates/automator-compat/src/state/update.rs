//! `state-update`: all of a call's changes are saved at once, or none is.

use automator_state::{Lifecycle, StateDocument, key};
use automator_text::{Diagnostic, markdown, yaml};
use serde_json::{Value, json};

use crate::args::Args;
use crate::call::Call;
use crate::files::{lock_beside, read_state};
use crate::json::{Json, object};
use crate::reply::{Answer, Reply, error, words};

/// Any other key must be in the document already, so that a misspelling is reported.
const ADDABLE: [&str; 20] = [
    key::EPIC,
    key::EPIC_NAME,
    key::STORY_RANGE,
    key::STATUS,
    key::CURRENT_STORY,
    key::CURRENT_STEP,
    key::STEPS_COMPLETED,
    key::LAST_UPDATED,
    key::CREATED_AT,
    key::COMPLETED_AT,
    key::AI_COMMAND,
    key::OVERRIDES,
    key::CUSTOM_INSTRUCTIONS,
    key::AGENTS_FILE,
    key::COMPLEXITY_FILE,
    key::AGENT_CONFIG,
    key::ACTIVE_SESSIONS,
    key::COMPLETED_SESSIONS,
    key::PROJECT_CONTEXT,
    key::RETROSPECTIVES,
];
const MAPS: [&str; 4] =
    [key::OVERRIDES, key::AGENT_CONFIG, key::PROJECT_CONTEXT, key::RETROSPECTIVES];
const MAX_DEPTH: usize = 8;

pub(crate) fn update(call: &Call, args: Args) -> Answer {
    let file = call.file(args.at(0), "file_not_found")?;
    let _lock = lock_beside(&file)?;
    let mut document = read_state(&file)?;
    let damaged =
        |problem: Diagnostic| Reply::explained("invalid_state", words(&problem.in_file(&file)));
    document.damage().map_or(Ok(()), |problem| Err(damaged(problem)))?;
    let (mut updated, mut not_set) = (Vec::new(), Vec::new());
    for setting in args.values("--set") {
        let (name, given) = setting.split_once('=').ok_or_else(|| {
            Reply::explained("invalid_input", format!("--set takes KEY=VALUE, not `{setting}`"))
        })?;
        let path: Vec<_> = name.splitn(MAX_DEPTH, '.').collect();
        if path.contains(&"")
            || !ADDABLE.contains(&path[0]) && entry(&document, &path[..1]).is_none()
        {
            not_set.push(name);
            continue;
        }
        let given = if name == key::STATUS { status_as_given(given)? } else { given };
        let value = meaning(given);
        check(&document, &path, &value)?;
        document = set(document, &path, value, given).map_err(damaged)?;
        updated.push(name);
    }
    if updated.is_empty() {
        return Err(Reply::failure(error("keys_not_found").with("updated", Json::from(updated))));
    }
    automator_fs::write_atomic(&file, &document.text().encode())?;
    let not_set = Some(not_set).filter(|keys| !keys.is_empty());
    Ok(object! {"ok": true, "updated": updated}.with_some("notSet", not_set).into())
}

pub(super) fn checked_status(word: &str) -> Result<&'static str, Reply> {
    Lifecycle::parse(word).map(Lifecycle::as_str).ok_or_else(|| {
        let known =
            "INITIALIZING, READY, IN_PROGRESS, PAUSED, EXECUTION_COMPLETE, COMPLETE, ABORTED";
        Reply::explained("invalid_status", format!("`{word}` is none of {known}"))
    })
}

fn status_as_given(given: &str) -> Result<&str, Reply> {
    let word = given.trim().trim_matches(['"', '\'']);
    checked_status(word).map(|status| if status == word { given } else { status })
}

/// Callers pass bare words or ready-made JSON. A number with a dot is a story's id.
fn meaning(given: &str) -> Value {
    match serde_json::from_str(given) {
        Ok(Value::Number(number)) if !number.is_i64() => return given.trim().into(),
        Ok(Value::Array(items)) if items.iter().any(Value::is_number) => {}
        Ok(value) => return value,
        Err(_) if !given.starts_with(['[', '\'']) => return given.into(),
        Err(_) => {}
    }
    let decoded = yaml::decode(given).ok().flatten();
    let texts = decoded.as_ref().and_then(|value| match value.as_list() {
        Some(items) => items.iter().map(|item| item.as_str().map(Value::from)).collect(),
        None => value.as_str().map(Value::from),
    });
    texts.unwrap_or_else(|| given.into())
}

fn check(document: &StateDocument, path: &[&str], value: &Value) -> Result<(), Reply> {
    for (name, member) in value.as_object().into_iter().flatten() {
        check(document, &[path, &[name.as_str()]].concat(), member)?;
    }
    let is_map = entry(document, path).is_some_and(|entry| !entry.children.is_empty());
    let wanted = match path {
        [top, _, ..] if ADDABLE.contains(top) && !MAPS.contains(top) => {
            "no value, since its parent is no map"
        }
        [key::OVERRIDES, key::SKIP_AUTOMATE] if !value.is_boolean() => "true or false",
        [key::OVERRIDES, key::MAX_PARALLEL] if value.as_u64().unwrap_or(0) == 0 => {
            "a number above 0"
        }
        _ if is_map && !value.is_object() => "a JSON object; set one of its keys as KEY.NAME=VALUE",
        _ => return Ok(()),
    };
    Err(Reply::explained("invalid_input", format!("`{}` takes {wanted}", path.join("."))))
}

fn set(
    mut document: StateDocument,
    path: &[&str],
    value: Value,
    given: &str,
) -> Result<StateDocument, Diagnostic> {
    // Scripts may look for `status: PAUSED`, so a word that needs no quotes gets none.
    let is_bare = value == given
        && given.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '/')
        && given.chars().all(|next| next.is_ascii_alphanumeric() || "_-./:".contains(next))
        && !given.ends_with(':')
        && !given.contains("---")
        && !given.eq_ignore_ascii_case("null")
        && given.parse::<f64>().is_err();
    let is_object = value.is_object();
    document.set(path[0], path[1..].iter().rfold(value, |inner, name| json!({*name: inner})))?;
    let Some(entry) = entry(&document, path).filter(|_| !is_object) else { return Ok(document) };
    let mut text = document.text().clone();
    let spelled = if is_bare { given } else { entry.raw(document.text().as_str()) };
    // The old helper would take a comment after a top-level value for a part of it.
    let line_end = entry.range.start + text.as_str()[entry.range.clone()].trim_end().len();
    let end = if path.len() == 1 { line_end } else { entry.value_range.end };
    text.replace(entry.value_range.start..end, spelled);
    StateDocument::parse(text)
}

fn entry(document: &StateDocument, path: &[&str]) -> Option<yaml::Entry> {
    let text = document.text().as_str();
    let entries = yaml::scan_within(text, markdown::frontmatter(text)?.yaml);
    yaml::find(text, &entries, path).ok()?.cloned()
}
