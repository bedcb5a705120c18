//! `build-state-doc`: a new document from the user's template, which both tools can read.

use automator_state::{StateDocument, key, state_file_name, timestamp};
use automator_text::markdown::{self, escape_cell};
use automator_text::{Diagnostic, Text, fill, lines, yaml};
use camino::Utf8Path;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::update::checked_status;
use crate::agents;
use crate::args::Args;
use crate::call::Call;
use crate::files::{lock_beside, read_text};
use crate::policy::Rules;
use crate::reply::{Answer, Reply, error, ok, words};

pub(crate) fn build(call: &Call, args: Args) -> Answer {
    const MISSING: &str = "missing_template_or_output";
    let template = call.file(args.value("--template"), MISSING)?;
    let folder = Utf8Path::new(args.value("--output-folder").ok_or_else(|| Reply::error(MISSING))?);
    let (config, now) = (config(call, args)?, Timestamp::now());
    let in_template = |problem: Diagnostic| problem.in_file(&template);
    let values = values(&config, now)?;
    let mut document = filled(read_text(&template)?, &values).map_err(in_template)?;
    let (file, hash) = Rules::live(call).and_then(|it| it.pin(call, now)).map_err(|problem| {
        Reply::failure(error("policy_snapshot_failed").with("reason", words(&problem)))
    })?;
    for (key, value) in [(key::POLICY_SNAPSHOT_FILE, file), (key::POLICY_SNAPSHOT_HASH, hash)] {
        document.set(key, value).map_err(in_template)?;
    }
    let epic = values[key::EPIC].as_str().unwrap_or_default();
    let name = |time| folder.join(state_file_name(epic, time));
    let _lock = lock_beside(&call.path(name(now).as_str()))?;
    let mut time = now;
    while call.path(name(time).as_str()).exists() {
        time += SignedDuration::from_secs(1);
    }
    automator_fs::write_atomic(&call.path(name(time).as_str()), &document.text().encode())?;
    ok! {"path": name(time), "createdAt": timestamp(now)}
}

fn config(call: &Call, args: Args) -> Result<Value, Reply> {
    let file = args.value("--config-file").map(|file| call.path(file)).filter(|it| it.is_file());
    let text = match file {
        Some(file) => read_text(&file)?,
        None => args.value("--config-json").unwrap_or_default().into(),
    };
    let config = serde_json::from_str(text.as_str()).ok().filter(Value::is_object);
    config.ok_or_else(|| Reply::error("missing_config"))
}

/// The frontmatter's values, by key.
fn values(config: &Value, now: Timestamp) -> Result<Value, Reply> {
    let given = |key: &str, default: Value| {
        Some(config[key].clone()).filter(|it| !it.is_null()).unwrap_or(default)
    };
    let text =
        |key| given(key, "".into()).as_str().map_or_else(|| config[key].to_string(), String::from);
    let range = given(key::STORY_RANGE, json!([]));
    if !range.as_array().is_some_and(|ids| ids.iter().all(Value::is_string)) {
        let cause = "`storyRange` must be a list of quoted ids, since 1.10 is not the number 1.1";
        return Err(Reply::explained("invalid_input", cause));
    }
    let overrides = |key: &str| &config[key::OVERRIDES][key];
    let (skip, parallel) = (overrides(key::SKIP_AUTOMATE), overrides(key::MAX_PARALLEL));
    let parallel = parallel.as_u64().or_else(|| parallel.as_str()?.parse().ok());
    let mut values = json!({
        key::STORY_RANGE: range,
        key::STATUS: checked_status(config[key::STATUS].as_str().unwrap_or("READY"))?,
        key::CURRENT_STORY: config[key::CURRENT_STORY],
        key::CURRENT_STEP: config[key::CURRENT_STEP],
        key::STEPS_COMPLETED: given(key::STEPS_COMPLETED, json!([])),
        key::LAST_UPDATED: timestamp(now),
        key::CREATED_AT: timestamp(now),
        key::OVERRIDES: {
            key::SKIP_AUTOMATE: *skip == true || *skip == "true",
            key::MAX_PARALLEL: parallel.unwrap_or(1).max(1),
        },
        key::POLICY_VERSION: 1,
        key::LEGACY_POLICY: false,
    });
    let paths = [key::AGENTS_FILE, key::COMPLEXITY_FILE];
    let texts = [key::EPIC, key::EPIC_NAME, key::AI_COMMAND, key::CUSTOM_INSTRUCTIONS];
    texts.into_iter().chain(paths).for_each(|key| values[key] = text(key).into());
    if config[key::AGENT_CONFIG].is_object() {
        let mut agents = agents::checked(&config[key::AGENT_CONFIG])?.to_json();
        for (key, default) in [("defaultPrimary", json!("auto")), ("defaultFallback", json!(false))]
        {
            agents[key] = agents.get(key).cloned().unwrap_or(default);
        }
        values[key::AGENT_CONFIG] = agents;
    }
    Ok(values)
}

fn filled(mut text: Text, values: &Value) -> Result<StateDocument, Diagnostic> {
    let frontmatter = markdown::frontmatter(text.as_str()).ok_or_else(|| {
        Diagnostic::new("the template has no frontmatter").with_hint("restore the file")
    })?;
    let instructions = values[key::CUSTOM_INSTRUCTIONS].as_str().unwrap_or_default();
    let is_plain = instructions.is_empty()
        || instructions.starts_with(char::is_alphabetic)
            && escape_cell(instructions) == instructions;
    let body = body(&text.as_str()[frontmatter.body..].replace("\r\n", "\n"), values, is_plain);
    text.replace(frontmatter.body..text.as_str().len(), &body);
    // The template's remarks on a value go with it: the old helper would read them as its end.
    for entry in yaml::scan_within(text.as_str(), frontmatter.yaml.clone()).iter().rev() {
        if values.get(&entry.key).is_some() && entry.key != key::OVERRIDES {
            let rest = &text.as_str()[entry.range.end..];
            let below = lines(rest).take_while(|line| line.text.starts_with([' ', '\t'])).last();
            let end = entry.range.end + below.map_or(0, |line| line.next);
            text.replace(entry.range.start..end, &format!("{}: \"\"\n", entry.key));
        }
    }
    let mut document = StateDocument::parse(text)?;
    for (key, value) in values.as_object().into_iter().flatten() {
        document.set(key, value.clone())?;
    }
    if !is_plain {
        document.refresh_configuration();
    }
    Ok(document)
}

fn body(template: &str, values: &Value, shows_instructions: bool) -> String {
    let range = values[key::STORY_RANGE].as_array().into_iter().flatten();
    let ids: Vec<_> = range.filter_map(Value::as_str).map(escape_cell).collect();
    // The table's placeholder is the comment right under the rule of its header.
    let mut is_under_table = false;
    let mut is_placed = false;
    let with_rows = template.split_inclusive('\n').map(|line| {
        let is_placeholder = is_under_table && !is_placed && line.starts_with("<!--");
        is_under_table = line.starts_with('|');
        is_placed |= is_placeholder;
        if is_placeholder { "{{rows}}\n" } else { line }
    });
    fill(&with_rows.collect::<String>(), |name| match name {
        "rows" => {
            let rows = ids.iter().map(|id| format!("| {id} |{} pending |", " ⏳ |".repeat(5)));
            Some(rows.collect::<Vec<_>>().join("\n"))
        }
        key::STORY_RANGE => Some(ids.join(", ")),
        key::CUSTOM_INSTRUCTIONS if !shows_instructions => Some(String::new()),
        _ => {
            let value = values.pointer(&format!("/{}", name.replace('.', "/")))?;
            Some(value.as_str().map_or_else(|| value.to_string(), escape_cell))
        }
    })
}
