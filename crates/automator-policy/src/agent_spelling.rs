//! An [`AgentConfig`] as JSON. Every spelling that the old tool used is read; one is written.

use std::borrow::Cow;
use std::collections::BTreeMap;

use automator_text::Diagnostic;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::agent_config::{AUTO, Entry, Scope};
use crate::hint::choices;
use crate::{AgentConfig, Level, Step};

const ENTRY_KEYS: [&str; 4] = ["primary", "fallback", "model", "modelFor"];
const DEFAULT_KEYS: [&str; 4] =
    ["defaultPrimary", "defaultFallback", "defaultModel", "defaultModelFor"];
const NOBODY: [&str; 6] = ["", AUTO, "runtime", "false", "none", "null"];
const NO_MODEL: [&str; 6] = ["", AUTO, "default", "false", "none", "null"];

type Entries = BTreeMap<Scope, Entry>;

impl AgentConfig {
    /// Reads an `agentConfig` of a state document, a preset or a policy. Null is empty. It does
    /// not know which agents exist.
    pub fn from_json(value: &Value) -> Result<Self, Diagnostic> {
        let mut entries = Entries::new();
        members(value, "agentConfig")?;
        let keys = std::array::from_fn(|index| match value.get(DEFAULT_KEYS[index]) {
            Some(_) => DEFAULT_KEYS[index],
            None => ENTRY_KEYS[index],
        });
        entries.insert(Scope::Default, read_entry(value, keys)?);
        if value["retro"].is_object() {
            entries.insert(Scope::Step(Step::Retro), read_entry(&value["retro"], ENTRY_KEYS)?);
        }
        read_steps(&value["perTask"], Scope::Step, &mut entries)?;
        read_levels(value, &mut entries)?;
        Ok(Self { entries }.tidied())
    }

    /// The settings in today's spelling, with "none" as `false`.
    pub fn to_json(&self) -> Value {
        let mut config = json!({});
        for (scope, entry) in &self.entries {
            let (target, keys) = match scope {
                Scope::Default => (&mut config, DEFAULT_KEYS),
                Scope::Step(step) => (&mut config["perTask"][step.name()], ENTRY_KEYS),
                Scope::Level(level, step) => {
                    (&mut config["complexityOverrides"][level.name()][step.name()], ENTRY_KEYS)
                }
            };
            let Entry { primary, fallback, model, model_for } = entry.clone();
            let fields = [primary.map(Some), fallback, model, model_for.map(Some)];
            for (key, field) in keys.into_iter().zip(fields) {
                if let Some(name) = field {
                    target[key] = name.map_or(Value::Bool(false), Value::String);
                }
            }
        }
        config
    }
}

fn members<'a>(value: &'a Value, what: &str) -> Result<Vec<(&'a String, &'a Value)>, Diagnostic> {
    match value {
        Value::Object(members) => Ok(members.iter().collect()),
        Value::Null => Ok(Vec::new()),
        Value::String(text) if text.is_empty() => Ok(Vec::new()),
        other => Err(Diagnostic::new(format!("`{what}` must hold keys and values, not {other}"))),
    }
}

fn read_levels(config: &Value, entries: &mut Entries) -> Result<(), Diagnostic> {
    let nested = config.get("complexityOverrides");
    for (name, steps) in members(nested.unwrap_or(config), "complexityOverrides")? {
        match Level::named(name) {
            Some(level) => read_steps(steps, |step| Scope::Level(level, step), entries)?,
            None if nested.is_some() => {
                let hint = choices(name, &["low", "medium", "high"]);
                return Err(Diagnostic::new(format!("unknown level `{name}`")).with_hint(hint));
            }
            None => {}
        }
    }
    Ok(())
}

fn read_steps(
    steps: &Value,
    scope: impl Fn(Step) -> Scope,
    entries: &mut Entries,
) -> Result<(), Diagnostic> {
    for (name, entry) in members(steps, "perTask")? {
        let step = Step::named(name).ok_or_else(|| {
            let known: Vec<_> = Step::ALL.iter().map(|step| step.name()).collect();
            Diagnostic::new(format!("unknown step `{name}`")).with_hint(choices(name, &known))
        })?;
        members(entry, name)?;
        entries.insert(scope(step), read_entry(entry, ENTRY_KEYS)?);
    }
    Ok(())
}

fn read_entry(value: &Value, keys: [&str; 4]) -> Result<Entry, Diagnostic> {
    let [primary, fallback, model, model_for] = keys;
    let agent = |key| {
        let name = read_name(value, key, &NOBODY)?;
        Ok::<_, Diagnostic>(name.map(|name| name.map(|name| name.to_lowercase())))
    };
    let or_auto = |name: Option<String>| name.unwrap_or_else(|| AUTO.into());
    Ok(Entry {
        primary: agent(primary)?.map(or_auto),
        fallback: agent(fallback)?,
        model: read_name(value, model, &NO_MODEL)?,
        model_for: agent(model_for)?.map(or_auto),
    })
}

fn read_name(
    entry: &Value,
    key: &str,
    words_for_none: &[&str],
) -> Result<Option<Option<String>>, Diagnostic> {
    match entry.get(key) {
        None => Ok(None),
        Some(Value::Null | Value::Bool(false)) => Ok(Some(None)),
        Some(Value::String(name)) => {
            let name = name.trim();
            let is_none = words_for_none.iter().any(|word| word.eq_ignore_ascii_case(name));
            Ok(Some((!is_none).then(|| name.to_owned())))
        }
        Some(other) => {
            Err(Diagnostic::new(format!("`{key}` must be a name or false, not {other}")))
        }
    }
}

impl Serialize for AgentConfig {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(output)
    }
}

impl<'de> Deserialize<'de> for AgentConfig {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::Object(Map::deserialize(input)?)).map_err(serde::de::Error::custom)
    }
}

fn entry_properties(keys: [&str; 4]) -> Map<String, Value> {
    let descriptions = [
        "The agent to try first. `auto` is the one that the project is set up for.",
        "The agent to try when the first fails, or false for none.",
        "The model of the first agent, or false for its own default.",
        "The agent that the model is for, if it is not the first.",
    ];
    let name = |text| json!({"type": ["string", "boolean", "null"], "description": text});
    keys.into_iter().map(String::from).zip(descriptions.map(name)).collect()
}

fn closed_object(description: &str, properties: Map<String, Value>) -> Value {
    json!({
        "type": "object",
        "description": description,
        "properties": properties,
        "additionalProperties": false,
    })
}

impl JsonSchema for AgentConfig {
    fn schema_name() -> Cow<'static, str> {
        "AgentConfig".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let entry = closed_object("Who performs this step.", entry_properties(ENTRY_KEYS));
        let steps = Step::ALL.iter().map(|step| (step.name().into(), entry.clone())).collect();
        let steps = closed_object("Agents for single steps.", steps);
        let levels = ["low", "medium", "high"].map(|level| (level.into(), steps.clone()));
        let levels = closed_object("Agents by a story's complexity.", Map::from_iter(levels));
        let mut properties = entry_properties(DEFAULT_KEYS);
        properties.extend([("perTask".into(), steps), ("complexityOverrides".into(), levels)]);
        json_schema!({"type": "object", "properties": properties})
    }
}
