//! JSON Schemas of the policy and of what `--json` prints.

use automator_orchestrator::{
    Checkup, GroupList, Initialized, Record, Report, Status, StoryList, TicketList, Validation,
    flows, policy_schema, tasks,
};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::{Files, Result, shapes};

pub(crate) fn files() -> Result<Files> {
    let schemas = [
        ("policy-file", policy_schema()),
        ("event", event()),
        ("error", printed::<shapes::Failure>()),
        ("stories", printed::<Stories>()),
        ("plan", printed::<shapes::Plan>()),
        ("detach", printed::<shapes::Detached>()),
        ("resume-view", printed::<shapes::View>()),
        ("status", printed::<Status>()),
        ("list", printed::<shapes::Runs>()),
        ("validate", printed::<Validation>()),
        ("edit", printed::<shapes::Edited>()),
        ("init", printed::<Initialized>()),
        ("policy", printed::<shapes::Settings>()),
        ("doctor", printed::<Checkup>()),
        ("report", printed::<Report>()),
        ("diff", printed::<automator_orchestrator::ItemChange>()),
        ("open", open()),
        ("tell", printed::<automator_orchestrator::Told>()),
        ("undo", printed::<automator_orchestrator::Undone>()),
        ("publish", printed::<automator_orchestrator::Published>()),
        ("logs", printed::<shapes::Logs>()),
        ("attach", printed::<shapes::Attach>()),
        ("clean", printed::<shapes::Cleaned>()),
        ("task-list", printed::<tasks::Listing>()),
        ("task-status", printed::<shapes::TaskStatus>()),
        ("task-new", printed::<shapes::Folder>()),
        ("flow-list", printed::<shapes::Flows>()),
        ("flow-get", printed::<flows::Flow>()),
        ("flow-status", printed::<flows::Status>()),
        ("flow-save", printed::<shapes::File>()),
        ("flow-doctor", printed::<flows::Report>()),
        ("install-skill", printed::<shapes::SkillFiles>()),
        ("completions", printed::<shapes::Completions>()),
        ("man", printed::<shapes::Folder>()),
    ];
    let file = |(name, schema)| {
        Ok((
            format!("docs/schemas/{name}.json").into(),
            serde_json::to_string_pretty(&schema)? + "\n",
        ))
    };
    schemas.into_iter().map(file).collect()
}

/// What `stories` prints, by the kind of backlog.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "this type exists only for its schema")]
enum Stories {
    Board(StoryList),
    Checklist(GroupList),
    Tickets(TicketList),
}

fn printed<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

fn open() -> Value {
    let mut schema = printed::<automator_orchestrator::Opened>();
    let words = "With `--chat` only: the command that opens the conversation in that folder.";
    schema["properties"]["command"] =
        json!({"type": "array", "items": {"type": "string"}, "description": words});
    schema
}

/// A [`Record`], with the changes that `event_json` makes.
fn event() -> Value {
    let mut schema = printed::<Record>();
    let text = |words| json!({"type": ["string", "null"], "description": words});
    schema["title"] = "Event".into();
    schema["required"] = json!(["time", "item", "step", "text"]);
    let shared = &mut schema["properties"];
    shared["item"] = text("The story, task or flow step concerned.");
    shared["step"] = text("The step concerned.");
    shared["text"] = text("The event in words, if it matters to people.");
    shared["project"] = text("In a notice only: the name of the project's folder.");
    shared["state_file"] = text("In a notice only: the run's state document.");
    for variant in schema["oneOf"].as_array_mut().into_iter().flatten() {
        remove(variant, "baseline");
        for list in ["items", "steps"] {
            if let Some(names) = variant["properties"].get_mut(list) {
                *names = json!({"type": "array", "items": {"type": "string"}});
            }
        }
    }
    remove(&mut schema["$defs"]["Proof"], "next");
    schema
}

fn remove(schema: &mut Value, field: &str) {
    schema["properties"].as_object_mut().and_then(|fields| fields.remove(field));
    schema["required"]
        .as_array_mut()
        .into_iter()
        .for_each(|names| names.retain(|name| name != field));
}
