//! JSON that keeps the order of its keys, as the old helper's callers and users' files expect.

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Json {
    Object(Members),
    Array(Vec<Json>),
    Other(Value),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Members(Vec<(String, Json)>);

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::Json::Object(Default::default())$(.with($key, $value))*
    };
}
pub(crate) use object;

impl Json {
    /// Sets a member of an object. One that exists keeps its place.
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Self::Object(Members(members)) = &mut self {
            match members.iter_mut().find(|(name, _)| name == key) {
                Some((_, old)) => *old = value.into(),
                None => members.push((key.to_owned(), value.into())),
            }
        }
        self
    }

    pub fn with_some(self, key: &str, value: Option<impl Into<Self>>) -> Self {
        value.into_iter().fold(self, |json, value| json.with(key, value))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(Members(members)) = self else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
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

impl Serialize for Members {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
