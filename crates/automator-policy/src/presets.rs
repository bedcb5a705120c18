use automator_text::{Diagnostic, json};
use camino::Utf8Path;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::hint::choices;
use crate::{AgentConfig, template};

const SUGGESTED: &str = "suggested";
const VERSION: &str = "1.0.0";

/// Saved agent settings, in the format of the old tool's `agent-config-presets.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presets {
    version: String,
    presets: Vec<Preset>,
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preset {
    name: String,
    #[serde(default)]
    created_at: String,
    /// Unchecked until it is used, so that one bad preset does not spoil the others.
    #[serde(default)]
    config: Value,
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

impl Default for Presets {
    fn default() -> Self {
        Self { version: VERSION.into(), presets: Vec::new(), other_keys: Map::new() }
    }
}

impl Presets {
    /// Reads a presets file. A missing one holds none.
    pub fn read(path: &Utf8Path) -> Result<Self, Diagnostic> {
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let text = template::read_text(path)?;
        let presets: Self = json::parse(text.as_str()).map_err(|problem| problem.in_file(path))?;
        if presets.version.split('.').next() != Some("1") {
            let cause = format!("presets version {} is newer than {VERSION}", presets.version);
            return Err(Diagnostic::new(cause).in_file(path).with_hint("upgrade story-automator"));
        }
        Ok(presets)
    }

    /// Writes the file.
    pub fn save(&self, path: &Utf8Path) -> Result<(), automator_fs::FsError> {
        automator_fs::write_atomic(path, format!("{:#}\n", serde_json::json!(self)).as_bytes())
    }

    /// The names of the saved presets.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.presets.iter().map(|preset| preset.name.as_str())
    }

    /// The saved preset of this name, in any letter case, or the built-in `suggested`.
    pub fn config(&self, name: &str) -> Result<AgentConfig, Diagnostic> {
        match self.index_of(name) {
            Some(index) => AgentConfig::from_json(&self.presets[index].config).map_err(|problem| {
                Diagnostic::new(format!("in the preset `{name}`: {}", problem.message()))
                    .with_hint("correct the presets file, or choose another preset")
            }),
            None if name.trim().eq_ignore_ascii_case(SUGGESTED) => Ok(AgentConfig::suggested()),
            None => {
                let known: Vec<_> = self.names().chain([SUGGESTED]).collect();
                let problem = Diagnostic::new(format!("unknown preset `{name}`"));
                Err(problem.with_hint(choices(name, &known)))
            }
        }
    }

    /// Adds a preset, or replaces the settings of the one with this name.
    pub fn insert(&mut self, name: &str, config: &AgentConfig, now: Timestamp) {
        match self.index_of(name) {
            Some(index) => self.presets[index].config = config.to_json(),
            None => self.presets.push(Preset {
                name: name.into(),
                created_at: now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
                config: config.to_json(),
                other_keys: Map::new(),
            }),
        }
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        self.names().position(|saved| saved.trim().to_lowercase() == name)
    }
}
