//! The complexity file and the agents file, in the old tool's formats.

use std::collections::BTreeMap;

use automator_text::markdown::escape_cell;
use automator_text::{Diagnostic, json, lines, yaml};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

const VERSION: &str = "1.0.0";

/// The score of each story of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComplexityFile {
    /// In no certain order.
    pub stories: Vec<ScoredStory>,
}

/// One story of a [`ComplexityFile`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScoredStory {
    /// The story, as the range names it.
    pub story_id: String,
    /// Its title.
    #[serde(default, deserialize_with = "or_default")]
    pub title: String,
    /// Its score.
    #[serde(default, deserialize_with = "or_default")]
    pub complexity: Score,
}

/// How complex a story is, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Score {
    /// The sum of the rules that matched.
    #[serde(deserialize_with = "or_default")]
    pub score: i64,
    /// `Low`, `Medium` or `High`, as written. A missing one is `Medium`.
    pub level: String,
    /// The labels of those rules.
    #[serde(deserialize_with = "or_default")]
    pub reasons: Vec<String>,
}

impl Default for Score {
    fn default() -> Self {
        Self { score: 0, level: "Medium".into(), reasons: Vec::new() }
    }
}

impl ScoredStory {
    /// A story with its score, level and reasons.
    pub fn new(story_id: &str, title: &str, score: i64, level: &str, reasons: Vec<String>) -> Self {
        let complexity = Score { score, level: level.into(), reasons };
        Self { story_id: story_id.into(), title: title.into(), complexity }
    }
}

impl ComplexityFile {
    /// Reads the file's text.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        versioned(text)
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        format!("{}\n", with_version(serde_json::json!(self)))
    }
}

/// Who performs each step of each story of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentsFile {
    /// The run's state document.
    #[serde(default, deserialize_with = "or_default")]
    pub state_file: String,
    /// The run's label.
    #[serde(default, deserialize_with = "or_default")]
    pub epic: String,
    /// The run's title.
    #[serde(default, deserialize_with = "or_default")]
    pub epic_name: String,
    /// When the file was written.
    #[serde(default, deserialize_with = "or_default")]
    pub created_at: String,
    /// The stories.
    pub stories: Vec<StoryAgents>,
}

/// One story of an [`AgentsFile`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StoryAgents {
    /// The story, as the range names it.
    pub story_id: String,
    /// Its title.
    #[serde(default, deserialize_with = "or_default")]
    pub title: String,
    /// `low`, `medium` or `high`.
    #[serde(default, deserialize_with = "or_default")]
    pub complexity: String,
    #[serde(default)]
    tasks: BTreeMap<String, Value>,
}

impl StoryAgents {
    /// A story with no step assigned yet.
    pub fn new(story_id: &str, title: &str, level: &str) -> Self {
        let (story_id, title) = (story_id.into(), title.into());
        Self { story_id, title, complexity: level.to_lowercase(), tasks: BTreeMap::new() }
    }

    /// Says who performs a step.
    pub fn assign(
        &mut self,
        step: &str,
        primary: &str,
        fallback: Option<&str>,
        model: Option<&str>,
    ) {
        let fallback = fallback.map_or(Value::Bool(false), Value::from);
        let mut task = serde_json::json!({"primary": primary, "fallback": fallback});
        if let Some(model) = model {
            task["model"] = model.into();
        }
        self.tasks.insert(step.into(), task);
    }

    /// The story's assignments in the shape of an `agentConfig`.
    pub fn agent_config(&self) -> Value {
        serde_json::json!({"perTask": self.tasks})
    }
}

impl AgentsFile {
    /// Reads the file's text: markdown with one fenced block of JSON, or bare JSON.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        automator_text::merge_conflict(text).map_or(Ok(()), Err)?;
        let mut fences = lines(text).filter(|line| line.text.trim_start().starts_with("```"));
        let Some(opening) = fences.find(|line| line.text.to_lowercase().contains("json")) else {
            return versioned(text);
        };
        let end = fences.next().map_or(text.len(), |closing| closing.start);
        // Empty lines stand in for the markdown, so that an error has the file's own line number.
        let padding = "\n".repeat(text[..opening.next].matches('\n').count());
        versioned(&(padding + &text[opening.next..end]))
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        let (state_file, created_at) =
            (yaml::quote(&self.state_file), yaml::quote(&self.created_at));
        // The old helper takes any three backticks for the fence.
        let json = format!("{:#}", with_version(serde_json::json!(self))).replace('`', "\\u0060");
        let name = escape_cell(&self.epic_name).replace('`', "\\`");
        format!(
            "---\nstateFile: {state_file}\ncreatedAt: {created_at}\n---\n\n\
             # Agents Plan: {name}\n\n```json\n{json}\n```\n"
        )
    }
}

/// What only describes a story may be null or of another type without spoiling the file.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(input)?).unwrap_or_default())
}

fn with_version(mut content: Value) -> Value {
    content["version"] = VERSION.into();
    content
}

fn versioned<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    let content: Value = json::parse(text)?;
    match content["version"].as_str().filter(|version| version.split('.').next() != Some("1")) {
        Some(version) => Err(Diagnostic::new(format!("version {version} is newer than {VERSION}"))
            .at(text, json::offset_of(text, &["version"]).unwrap_or(0))
            .with_hint("upgrade story-automator")),
        None => json::parse(text),
    }
}
