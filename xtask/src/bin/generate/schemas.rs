//! JSON Schemas of the policy and of what `--json` prints.
//!
//! Most come from the types themselves. The small objects that the CLI puts together are described
//! here, and a test of the CLI holds real output against them.

#![expect(dead_code, reason = "these types exist only for their schemas")]

use automator_orchestrator::{
    Attempt, AttemptId, Preview, Record, Report, Review, Status, StoryList, Validation, flows,
    tasks,
};
use automator_policy::Policy;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::{Files, Result};

pub(crate) fn files() -> Result<Files> {
    let schemas = [
        ("policy", Policy::json_schema()),
        ("event", event()),
        ("error", printed::<Failure>()),
        ("stories", printed::<StoryList>()),
        ("plan", printed::<Preview>()),
        ("detach", printed::<Detached>()),
        ("resume-view", printed::<View>()),
        ("status", printed::<Status>()),
        ("report", printed::<Report>()),
        ("logs", printed::<Logs>()),
        ("attach", printed::<Attach>()),
        ("list", printed::<Runs>()),
        ("validate", printed::<Validation>()),
        ("edit", printed::<Edited>()),
        ("task-list", printed::<tasks::Listing>()),
        ("task-status", printed::<TaskStatus>()),
        ("task-new", printed::<Folder>()),
        ("flow-list", printed::<Flows>()),
        ("flow-get", printed::<flows::Flow>()),
        ("flow-status", printed::<flows::Status>()),
        ("flow-save", printed::<File>()),
        ("flow-doctor", printed::<flows::Report>()),
        ("install-skill", printed::<SkillFiles>()),
        ("completions", printed::<Completions>()),
        ("man", printed::<Folder>()),
    ];
    let file = |(name, schema)| {
        Ok((
            format!("docs/schemas/{name}.json").into(),
            serde_json::to_string_pretty(&schema)? + "\n",
        ))
    };
    schemas.into_iter().map(file).collect()
}

fn printed<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<T>().to_value()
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

/// What any command prints when it is refused or fails.
#[derive(JsonSchema)]
struct Failure {
    error: Problem,
}

#[derive(JsonSchema)]
struct Problem {
    /// The cause.
    message: String,
    /// The file concerned.
    file: Option<String>,
    /// The line in it, from 1.
    line: Option<usize>,
    /// What to do next.
    hint: Option<String>,
}

/// What a run prints with `--detach`.
#[derive(JsonSchema)]
struct Detached {
    /// The run's state document.
    state_file: String,
    /// The process that owns the run.
    pid: u32,
    /// The file that gets its output.
    log: String,
}

/// What `resume --view` prints.
#[derive(JsonSchema)]
struct View {
    status: Status,
    /// Null if the run cannot be resumed now.
    review: Option<Review>,
    /// The end of the action log: each entry's time and text.
    log: Vec<(String, String)>,
}

/// What `logs` prints: an attempt with its lines, the list of `--list`, or a line of `--follow`.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Logs {
    One { attempt: Box<Attempt>, lines: Vec<String> },
    List { attempts: Vec<Attempt> },
    Line { attempt: AttemptId, item: String, step: String, line: String },
}

/// What `attach` prints.
#[derive(JsonSchema)]
struct Attach {
    attempt: Attempt,
    /// The program and the arguments that show its tmux session.
    command: Vec<String>,
}

/// What `list` prints.
#[derive(JsonSchema)]
struct Runs {
    /// The latest first.
    runs: Vec<Status>,
    /// One for each document that cannot be read.
    warnings: Vec<String>,
}

/// What `edit` prints.
#[derive(JsonSchema)]
struct Edited {
    /// The run's state document.
    state_file: String,
    /// Each change, in words.
    changes: Vec<String>,
}

/// What `install-skill` prints: the files that it changed.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum SkillFiles {
    Installed { replaced: Vec<String>, written: Vec<String> },
    Removed { restored: Vec<String>, removed: Vec<String> },
}

/// What `completions` prints.
#[derive(JsonSchema)]
struct Completions {
    script: String,
}

/// What `task status` prints: one task, or a list if the target holds none or several.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum TaskStatus {
    One(Box<tasks::Summary>),
    Several(tasks::Listing),
}

/// What `flow list` prints.
#[derive(JsonSchema)]
struct Flows {
    flows: Vec<flows::Summary>,
}

/// The folder that was written.
#[derive(JsonSchema)]
struct Folder {
    folder: String,
}

/// The file that was written.
#[derive(JsonSchema)]
struct File {
    file: String,
}
