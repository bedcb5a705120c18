//! JSON that keeps the order of its keys, as the old helper's callers and users' files expect.
//!
//! serde_json's `preserve_order` would do the same, but for every crate of the build, and digests
//! elsewhere rely on its sorted keys.

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Json {
    Object(IndexMap<String, Json>),
    Array(Vec<Json>),
    Other(Value),
}

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::Json::Object(Default::default())$(.with($key, $value))*
    };
}
pub(crate) use object;

impl Json {
    /// Sets a member of an object. One that exists keeps its place.
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Self::Object(members) = &mut self {
            members.insert(key.to_owned(), value.into());
        }
        self
    }

    pub fn with_some(self, key: &str, value: Option<impl Into<Self>>) -> Self {
        value.into_iter().fold(self, |json, value| json.with(key, value))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.get(key)
    }

    pub fn text(&self, key: &str) -> &str {
        match self.get(key) {
            Some(Self::Other(Value::String(text))) => text,
            _ => "",
        }
    }

    pub fn to_value(&self) -> Value {
        serde_json::json!(self)
    }

    /// One line of printable ASCII.
    pub fn compact(&self) -> String {
        ascii(&serde_json::to_string(self).unwrap_or_default())
    }

    pub fn pretty(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

/// Escapes all beyond ASCII in a JSON text, where it can occur only inside strings.
pub(crate) fn ascii(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => escaped.push(byte.into()),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}

macro_rules! from_plain {
    ($($plain:ty),*) => {$(
        impl From<$plain> for Json {
            fn from(value: $plain) -> Self {
                Self::Other(serde_json::json!(value))
            }
        }
    )*};
}
from_plain!(bool, i64, u32, u64, usize, &str, String, &String, Value);
from_plain!(&Utf8Path, Utf8PathBuf, &Utf8PathBuf);

impl<T: Into<Self>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}
