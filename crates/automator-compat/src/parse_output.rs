//! `parse-output`: a model sums up the end of a session's output. The files have the last word.

use std::time::Duration;

use automator_supervisor::{Ending, Launch, Session};
use automator_text::Diagnostic;
use camino::Utf8Path;
use serde_json::Value;

use crate::args::Args;
use crate::call::Call;
use crate::files::read_if_present;
use crate::json::{Json, object};
use crate::layout::Provider;
use crate::policy::{self, Rules, pinned_file};
use crate::reply::{Answer, Reply};
use crate::{sessions, verify};

const MAX_LINES: usize = 150;
/// Keeps the prompt under the system's limit for one argument.
const MAX_BYTES: usize = 100_000;

fn failure(reason: &str) -> Reply {
    Reply::failure(object! {"status": "error", "reason": reason})
}

pub(crate) fn command(call: &Call, args: Args) -> Answer {
    let no_output = || failure("output file not found or empty");
    let (file, step) = args.at(0).zip(args.at(1)).ok_or_else(no_output)?;
    let output = read_if_present(&call.path(file)).ok().flatten();
    let output = output.filter(|text| !text.as_str().trim().is_empty());
    let output = output.ok_or_else(no_output)?;
    let (rules, contract) =
        contract(call, args, step).map_err(|_| failure("parse_contract_invalid"))?;
    let prompt = format!(
        "Below is the end of what an agent printed in the `{step}` step of a story. Say how it went, \
         as one JSON object of this shape and nothing else:\n{}\n\n{}",
        contract["schema"],
        end_of(output.as_str()),
    );
    let reply = ask(call, &rules, prompt.replace('\0', ""))?;
    let required = contract["requiredKeys"].as_array().into_iter().flatten();
    let fits = |found: &Json| {
        let found = found.to_value();
        required.clone().all(|key| key.as_str().is_some_and(|key| found.get(key).is_some()))
            && has_shape(&found, &contract["schema"])
    };
    let object_at =
        |(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter().next()?.ok();
    let summary = reply.match_indices('{').filter_map(object_at).find(fits);
    let summary = summary.ok_or_else(|| failure("sub-agent returned invalid json"))?;
    if summary.text("next_action") == "proceed" && is_refuted(call, &rules, step, file) {
        return Ok(summary.with("status", "FAILURE").with("next_action", "retry").into());
    }
    Ok(summary.into())
}

fn contract(call: &Call, args: Args, step: &str) -> Result<(Rules, Value), Diagnostic> {
    let rules = Rules::in_force(call, args.checked("--state-file")?)?;
    let contract = match pinned_file(call, &rules.step(step)?["parse"], "schema") {
        Some((_, text)) => automator_text::json::parse(&text)?,
        None => policy::schema(step),
    };
    if !contract["requiredKeys"].is_array() || !contract["schema"].is_object() {
        return Err(Diagnostic::new("the schema file lacks `requiredKeys` or `schema`"));
    }
    Ok((rules, contract))
}

fn end_of(text: &str) -> &str {
    let text = text.trim_end();
    let start = text.rmatch_indices('\n').nth(MAX_LINES - 1).map_or(0, |(at, _)| at + 1);
    &text[text.ceil_char_boundary(start.max(text.len().saturating_sub(MAX_BYTES)))..]
}

fn ask(call: &Call, rules: &Rules, prompt: String) -> Result<String, Reply> {
    let (model, seconds) = rules.parser();
    let (program, args) = match call.find_program("claude") {
        None if call.provider() == Provider::Codex => {
            ("codex", ["exec", "--skip-git-repo-check", "--sandbox=read-only"])
        }
        _ => ("claude", ["-p", "--model", model]),
    };
    let mut launch =
        Launch::new(program, &call.root, Duration::from_secs(seconds.min(u32::MAX.into())));
    launch.args = args.map(String::from).into_iter().chain([prompt]).collect();
    launch.env = sessions::child_environment(call);
    let failed = || failure("sub-agent call failed");
    let folder = tempfile::Builder::new().prefix(".sa-parse-").tempdir_in(call.temporary_folder());
    let folder = folder.map_err(|_| failed())?;
    let session = Session::at(Utf8Path::from_path(folder.path()).ok_or_else(failed)?.join("run"));
    let outcome = session.start(&call.host, None, "", &launch).and_then(|()| session.wait());
    match outcome.map(|outcome| (outcome.ending, outcome.report.text)) {
        Ok((Ending::Exited(0), text)) => Ok(text),
        Ok((Ending::TotalTimeout, _)) => Err(failure("sub-agent call timed out")),
        _ => Err(failed()),
    }
}

fn has_shape(value: &Value, shape: &Value) -> bool {
    let is_text = value.as_str().is_some_and(|text| !text.trim().is_empty());
    match shape {
        Value::Object(members) => {
            members.iter().all(|(key, shape)| value.get(key).is_some_and(|it| has_shape(it, shape)))
        }
        Value::String(rule) => match rule.trim() {
            "integer" => value.is_i64(),
            "true|false" => value.is_boolean(),
            "path or null" => value.is_null() || is_text,
            words if words.contains('|') && !words.contains(' ') => {
                words.split('|').any(|it| value == it)
            }
            _ => is_text,
        },
        _ => false,
    }
}

/// An output file is named after its session, and so tells which story to look at.
fn is_refuted(call: &Call, rules: &Rules, step: &str, file: &str) -> bool {
    let verdict = || {
        let name = Utf8Path::new(file).file_stem()?.split_once("-output-sa-")?.1;
        let story = name.rsplit_once(&format!("-{step}"))?.0.rsplit_once("-s")?.1;
        verify::run(call, &rules.step(step).ok()?["success"], story).ok()
    };
    verdict().is_some_and(|it| !verify::is_verified(&it) && it.get("input").is_none())
}
