//! Edits the frontmatter, in the spelling that the old helper can read too.

use automator_text::{Diagnostic, Text, yaml};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::fields::json_of;
use crate::{Lifecycle, StateDocument, key, timestamp};

/// The keys of `agentConfig` in the order that they are written, then their older spellings.
const AGENT_KEYS: [&str; 13] = [
    "defaultPrimary",
    "defaultFallback",
    "defaultModel",
    "defaultModelFor",
    "perTask",
    "complexityOverrides",
    "primary",
    "fallback",
    "model",
    "retro",
    "low",
    "medium",
    "high",
];

/// Each edit adds the keys that are missing. It fails only where its place is in doubt: the key is
/// given twice, or there is no frontmatter. None of them sets `lastUpdated`; see [`Self::touch`].
impl StateDocument {
    /// Sets any top-level key to a text, number, boolean, null or list. An object sets its own
    /// keys and leaves the others.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Diagnostic> {
        self.set_at(&[key], &value.into())
    }

    /// Sets `lastUpdated`.
    pub fn touch(&mut self, now: Timestamp) -> Result<(), Diagnostic> {
        self.set(key::LAST_UPDATED, timestamp(now))
    }

    /// Sets the status.
    pub fn set_status(&mut self, status: Lifecycle) -> Result<(), Diagnostic> {
        self.set(key::STATUS, status.as_str())
    }

    /// Sets `overrides.skipAutomate`, and shows it under Configuration.
    pub fn set_skip_automate(&mut self, skip: bool) -> Result<(), Diagnostic> {
        self.set(key::OVERRIDES, json!({key::SKIP_AUTOMATE: skip}))?;
        self.refresh_configuration();
        Ok(())
    }

    /// Sets `overrides.maxParallel`, and shows it under Configuration.
    pub fn set_max_parallel(&mut self, count: u32) -> Result<(), Diagnostic> {
        self.set(key::OVERRIDES, json!({key::MAX_PARALLEL: count}))?;
        self.refresh_configuration();
        Ok(())
    }

    /// Sets the user's instructions, and shows them under Configuration.
    pub fn set_custom_instructions(&mut self, instructions: &str) -> Result<(), Diagnostic> {
        self.set(key::CUSTOM_INSTRUCTIONS, instructions)?;
        if instructions.is_empty() && !self.custom_instructions().is_empty() {
            self.set("customContext", "")?;
        }
        self.refresh_configuration();
        Ok(())
    }

    /// Sets `projectContext.NAME`.
    pub fn set_project_document(&mut self, name: &str, path: &str) -> Result<(), Diagnostic> {
        self.set(key::PROJECT_CONTEXT, json!({name: path}))
    }

    /// Records an epic's retrospective as `completed`, or as `skipped` for a reason.
    pub fn set_retrospective(
        &mut self,
        epic: &str,
        skipped_because: Option<&str>,
        time: Timestamp,
    ) -> Result<(), Diagnostic> {
        let status = if skipped_because.is_some() { "skipped" } else { "completed" };
        let reason = skipped_because.unwrap_or_default();
        let outcome = json!({"status": status, "reason": reason, "timestamp": timestamp(time)});
        self.set(key::RETROSPECTIVES, json!({format!("epic-{epic}"): outcome}))
    }

    /// Makes `agentConfig` say what `config` says. Comments and unknown keys beside ours stay.
    pub fn set_agent_config(&mut self, config: &Value) -> Result<(), Diagnostic> {
        let config = if config.is_object() { config } else { &json!({}) };
        self.set_at(&[key::AGENT_CONFIG], config)?;
        for name in AGENT_KEYS {
            self.prune(&[key::AGENT_CONFIG, name], config.get(name))?;
        }
        Ok(())
    }

    /// Removes what lies at or under `path` and is not in `wanted`.
    fn prune(&mut self, path: &[&str], wanted: Option<&Value>) -> Result<(), Diagnostic> {
        let Some(entry) = self.entry(path) else { return Ok(()) };
        let Some(wanted) = wanted else {
            let lines = entry.range.clone();
            return self.edit_yaml(|text| {
                text.replace(lines, "");
                Ok(())
            });
        };
        let names: Vec<_> = entry.children.iter().map(|child| child.key.clone()).collect();
        names.iter().try_for_each(|name| {
            let mut members = wanted.as_object().into_iter().flatten();
            let member = members.find(|(key, _)| key.eq_ignore_ascii_case(name));
            self.prune(&[path, &[name]].concat(), member.map(|(_, value)| value))
        })
    }

    fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Diagnostic> {
        match value {
            Value::Object(members) => self.set_members(path, members),
            _ => self.set_line(path, &spelled(value)),
        }
    }

    fn set_members(
        &mut self,
        path: &[&str],
        members: &Map<String, Value>,
    ) -> Result<(), Diagnostic> {
        self.open_block(path)?;
        let rank = |name: &str| AGENT_KEYS.iter().position(|known| *known == name);
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|(name, value)| (value.is_object(), rank(name)));
        members
            .into_iter()
            .try_for_each(|(name, value)| self.set_at(&[path, &[name]].concat(), value))
    }

    /// Rewrites a map that is on one line, or an empty value, so that keys can be added under it.
    fn open_block(&mut self, path: &[&str]) -> Result<(), Diagnostic> {
        let Some(entry) = self.entry(path).filter(|entry| entry.children.is_empty()) else {
            return Ok(());
        };
        match json_of(self.as_str(), entry) {
            Value::Object(members) if !members.is_empty() => {
                self.set_line(path, "{}")?;
                let retyped = |(name, value): (String, Value)| (name, retyped(value));
                self.set_members(path, &members.into_iter().map(retyped).collect())
            }
            empty if empty == "" || empty == json!([]) => self.set_line(path, "{}"),
            _ => Ok(()),
        }
    }

    fn set_line(&mut self, path: &[&str], value: &str) -> Result<(), Diagnostic> {
        let as_written =
            |depth: usize| self.entry(&path[..=depth]).map_or(path[depth], |entry| &entry.key);
        let path: Vec<String> = (0..path.len()).map(|depth| as_written(depth).to_owned()).collect();
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let found = yaml::find(self.as_str(), &self.entries, &path)?;
        if found.is_some_and(|entry| entry.raw(self.as_str()) == value) {
            return Ok(());
        }
        let within = self.yaml.clone();
        self.edit_yaml(|text| yaml::set_within(text, within, &path, value))
    }

    fn edit_yaml(
        &mut self,
        edit: impl FnOnce(&mut Text) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.missing_delimiters().map_or(Ok(()), Err)?;
        let (old, length) = (self.yaml.clone(), self.as_str().len());
        edit(&mut self.text)?;
        self.yaml.end = old.end + self.as_str().len() - length;
        self.outline.follow(&old, self.yaml.end);
        self.entries = yaml::scan_within(self.as_str(), self.yaml.clone());
        Ok(())
    }
}

/// The values of a one-line map are read as text; booleans and whole numbers go back bare.
fn retyped(value: Value) -> Value {
    let bare = value.as_str().and_then(|text| text.parse::<Value>().ok());
    bare.filter(|bare| bare.is_boolean() || bare.is_u64()).unwrap_or(value)
}

/// A value on one line, as both YAML and JSON.
fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => yaml::quote(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(spelled).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let pair = |(key, value): (&String, &Value)| {
                format!("{}: {}", yaml::quote(key), spelled(value))
            };
            format!("{{{}}}", members.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
