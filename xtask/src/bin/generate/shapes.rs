//! The small objects that the CLI puts together. A test of the CLI holds real output against them.
#![expect(dead_code, reason = "these types exist only for their schemas")]

use automator_orchestrator::{
    Attempt, AttemptId, DependencyDraft, Leftover, PlannedPrompt, Preview, Review, Setting, Status,
    flows, tasks,
};
use schemars::JsonSchema;

/// What any command prints when it is refused or fails.
#[derive(JsonSchema)]
pub(crate) struct Failure {
    error: Problem,
}

#[derive(JsonSchema)]
pub(crate) struct Problem {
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
pub(crate) struct Detached {
    /// The run's state document.
    state_file: String,
    /// The process that owns the run.
    pid: u32,
    /// The file that gets its output.
    log: String,
}

/// What `resume --view` prints.
#[derive(JsonSchema)]
pub(crate) struct View {
    status: Status,
    /// Null if the run cannot be resumed now.
    review: Option<Review>,
    /// The end of the action log: each entry's time and text.
    log: Vec<(String, String)>,
}

/// What `logs` prints: an attempt with its lines, the list of `--list`, or a line of `--follow`.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(crate) enum Logs {
    One { attempt: Box<Attempt>, lines: Vec<String> },
    List { attempts: Vec<Attempt> },
    Line { attempt: AttemptId, item: String, step: String, line: String },
}

/// What `attach` prints.
#[derive(JsonSchema)]
pub(crate) struct Attach {
    attempt: Attempt,
    /// The program and the arguments that show its tmux session.
    command: Vec<String>,
}

/// What `list` prints.
#[derive(JsonSchema)]
pub(crate) struct Runs {
    /// The latest first.
    runs: Vec<Status>,
    /// One for each document that cannot be read.
    warnings: Vec<String>,
}

/// What `edit` prints.
#[derive(JsonSchema)]
pub(crate) struct Edited {
    /// The run's state document.
    state_file: String,
    /// Each change, in words.
    changes: Vec<String>,
}

/// What `install-skill` prints: the files that it changed.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(crate) enum SkillFiles {
    Installed { replaced: Vec<String>, written: Vec<String> },
    Removed { restored: Vec<String>, removed: Vec<String> },
}

/// What `completions` prints.
#[derive(JsonSchema)]
pub(crate) struct Completions {
    script: String,
}

/// What `task status` prints: one task, or a list if the target holds none or several.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(crate) enum TaskStatus {
    One(Box<tasks::Summary>),
    Several(tasks::Listing),
}

/// What `flow list` prints.
#[derive(JsonSchema)]
pub(crate) struct Flows {
    flows: Vec<flows::Summary>,
}

/// The folder that was written.
#[derive(JsonSchema)]
pub(crate) struct Folder {
    folder: String,
}

/// The file that was written.
#[derive(JsonSchema)]
pub(crate) struct File {
    file: String,
}

/// What `plan` prints.
#[derive(JsonSchema)]
pub(crate) struct Plan {
    #[schemars(flatten)]
    preview: Preview,
    /// Who pays for each agent.
    payers: Vec<String>,
    /// With `--infer`.
    #[schemars(skip_serializing_if = "Option::is_none")]
    draft: Option<Draft>,
    /// With `--prompts`.
    #[schemars(skip_serializing_if = "Option::is_none")]
    prompts: Option<Vec<PlannedPrompt>>,
    /// With `--mermaid`.
    #[schemars(skip_serializing_if = "Option::is_none")]
    mermaid: Option<String>,
}

#[derive(JsonSchema)]
pub(crate) struct Draft {
    #[schemars(flatten)]
    draft: DependencyDraft,
    /// Whether it was written to the project.
    accepted: bool,
}

/// What `policy` prints.
#[derive(JsonSchema)]
pub(crate) struct Settings {
    /// The project's policy file.
    file: Option<String>,
    settings: Vec<Setting>,
    warnings: Vec<String>,
}

/// What `clean` prints.
#[derive(JsonSchema)]
pub(crate) struct Cleaned {
    /// Whether those that can go were removed.
    removed: bool,
    leftovers: Vec<Leftover>,
}
