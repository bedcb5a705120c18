//! Reads the frontmatter. Values are as written, so story `1.10` never becomes `1.1`.

use automator_text::yaml::{self, Entry};
use jiff::Timestamp;
use serde_json::Value;

use crate::{Lifecycle, StateDocument, key};

macro_rules! text_getters {
    ($($name:ident: $key:ident),* $(,)?) => {$(
        #[doc = concat!("The value of [`key::", stringify!($key), "`], unless it is absent or blank.")]
        pub fn $name(&self) -> Option<String> {
            self.scalar(key::$key)
        }
    )*};
}

impl StateDocument {
    text_getters! {
        epic: EPIC,
        epic_name: EPIC_NAME,
        status: STATUS,
        current_story: CURRENT_STORY,
        current_step: CURRENT_STEP,
        ai_command: AI_COMMAND,
        agents_file: AGENTS_FILE,
        policy_version: POLICY_VERSION,
        policy_snapshot_file: POLICY_SNAPSHOT_FILE,
        policy_snapshot_hash: POLICY_SNAPSHOT_HASH,
    }

    /// The text of any top-level key, unless it is absent, null or blank.
    pub fn scalar(&self, key: &str) -> Option<String> {
        self.text_at(&[key]).filter(|text| !text.trim().is_empty())
    }

    fn text_at(&self, path: &[&str]) -> Option<String> {
        text_of(self.as_str(), self.entry(path)?)
    }

    /// The items of any top-level list. A text is read as items between commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let Some(entry) = self.entry(&[key]) else { return Vec::new() };
        // The usual spelling is JSON, which is much quicker to read than YAML.
        if let Ok(items) = serde_json::from_str(entry.raw(self.as_str())) {
            return items;
        }
        match self.json(key) {
            Value::Array(items) => items.iter().filter_map(item_text).collect(),
            Value::String(text) => between_commas(&text),
            _ => Vec::new(),
        }
    }

    /// Any top-level value. Bare `true` and `false` in a block are booleans, and numbers are text.
    pub fn json(&self, key: &str) -> Value {
        self.entry(&[key]).map_or(Value::Null, |entry| json_of(self.as_str(), entry))
    }

    /// The meaning of the status, if it has one.
    pub fn lifecycle(&self) -> Option<Lifecycle> {
        Lifecycle::parse(&self.status()?)
    }

    /// The stories, in the order of the run.
    pub fn story_range(&self) -> Vec<String> {
        self.list(key::STORY_RANGE)
    }

    /// The phases that are over.
    pub fn steps_completed(&self) -> Vec<String> {
        self.list(key::STEPS_COMPLETED)
    }

    /// The names of the sessions listed as running.
    pub fn active_sessions(&self) -> Vec<String> {
        self.list(key::ACTIVE_SESSIONS)
    }

    /// When the document was last written.
    pub fn last_updated(&self) -> Option<Timestamp> {
        parse_time(&self.scalar(key::LAST_UPDATED)?)
    }

    /// When the run was planned.
    pub fn created_at(&self) -> Option<Timestamp> {
        parse_time(&self.scalar(key::CREATED_AT)?)
    }

    /// The user's text for every prompt, exactly as given. The old edit menu called it
    /// `customContext`, which serves in its documents where `customInstructions` is empty.
    pub fn custom_instructions(&self) -> String {
        let is_old = self.entry(&[key::FORMAT_VERSION]).is_none();
        let own = self.text_at(&[key::CUSTOM_INSTRUCTIONS]).filter(|text| !text.is_empty());
        own.or_else(|| self.scalar("customContext").filter(|_| is_old)).unwrap_or_default()
    }

    /// Whether the step that writes end-to-end tests is left out.
    pub fn skip_automate(&self) -> Option<bool> {
        as_bool(&self.override_value(key::SKIP_AUTOMATE)?)
    }

    /// How many stories may be worked on at once. It is never 0.
    pub fn max_parallel(&self) -> Option<u32> {
        let count = self.override_value(key::MAX_PARALLEL)?.as_str()?.trim().parse().ok();
        count.filter(|count| *count > 0)
    }

    pub(crate) fn override_value(&self, name: &str) -> Option<Value> {
        let Value::Object(overrides) = self.json(key::OVERRIDES) else { return None };
        let found = overrides.into_iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// The value of `legacyPolicy`. Which policy applies depends on three more keys.
    pub fn legacy_policy(&self) -> Option<bool> {
        as_bool(&self.json(key::LEGACY_POLICY))
    }

    /// The agent and model of each step, or null.
    pub fn agent_config(&self) -> Value {
        self.json(key::AGENT_CONFIG)
    }

    /// The paths of documents for the prompts by name, or null.
    pub fn project_context(&self) -> Value {
        self.json(key::PROJECT_CONTEXT)
    }
}

/// RFC 3339. A time without an offset is UTC.
pub(crate) fn parse_time(text: &str) -> Option<Timestamp> {
    text.trim().parse().or_else(|_| format!("{}Z", text.trim()).parse()).ok()
}

/// The old tool wrote JSON strings, whose surrogate pairs YAML does not know.
fn text_of(text: &str, entry: &Entry) -> Option<String> {
    serde_json::from_str(entry.raw(text)).ok().or_else(|| entry.scalar(text))
}

fn as_bool(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| yaml::Value::Text(value.as_str()?.into()).as_bool())
}

fn item_text(item: &Value) -> Option<String> {
    item.get("sessionId").unwrap_or(item).as_str().map(String::from)
}

fn between_commas(text: &str) -> Vec<String> {
    let items =
        text.split(',').map(|item| item.trim_matches([' ', '\t', '\r', '\n', '"', '\'', '[', ']']));
    items.filter(|item| !item.is_empty()).map(String::from).collect()
}

/// Goes by the scanned structure, so that one bad line spoils only its own value.
pub(crate) fn json_of(text: &str, entry: &Entry) -> Value {
    if !entry.children.is_empty() {
        return entry
            .children
            .iter()
            .rev()
            .map(|child| (&child.key, json_of(text, child)))
            .collect();
    }
    if !entry.items.is_empty() {
        return entry.items.iter().map(|item| json_of(text, item)).collect();
    }
    let raw = entry.raw(text);
    if let Ok(flag) = raw.parse::<bool>() {
        return flag.into();
    }
    match raw.starts_with(['[', '{']).then(|| entry.value(text)) {
        Some(Ok(Some(value))) => from_yaml(value),
        _ => text_of(text, entry).into(),
    }
}

fn from_yaml(value: yaml::Value) -> Value {
    match value {
        yaml::Value::Text(text) => text.into(),
        yaml::Value::List(items) => items.into_iter().map(from_yaml).collect(),
        yaml::Value::Map(pairs) => {
            pairs.into_iter().map(|(key, value)| (key, from_yaml(value))).collect()
        }
    }
}
