//! A run's work, as the journal keeps it: `{"KIND": DATA}`.

use std::collections::BTreeMap;

use automator_workflows::kind::{Adoption, Kind, KindSpec};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct Work {
    /// The [`Kind::name`].
    pub kind: String,
    /// Only its kind knows what this means.
    pub data: Value,
}

impl Work {
    pub fn new(kind: &dyn Kind, data: impl Serialize) -> Result<Self> {
        Ok(Self { kind: kind.name().to_owned(), data: serde_json::to_value(data)? })
    }

    /// Its data, if it is of this kind.
    pub fn of_kind<T: DeserializeOwned>(&self, kind: &dyn Kind) -> Option<T> {
        T::deserialize(&self.data).ok().filter(|_| self.kind == kind.name())
    }

    /// Whether the same name means the same item in both.
    pub fn has_same_backlog(&self, other: &Self, spec: &KindSpec) -> bool {
        let backlog = |work: &Self| spec.backlog_of.and_then(|of| of(&work.data));
        self.kind == other.kind && backlog(self) == backlog(other)
    }

    /// The kind that its state document names.
    pub fn shown_kind(&self, spec: &KindSpec) -> &str {
        spec.shown_as.unwrap_or(&self.kind)
    }

    /// How to settle it, if it was taken from a state document and no resume has done that yet.
    pub fn unsettled(&self, spec: &KindSpec) -> Option<&'static dyn Adoption> {
        spec.adoption.filter(|adoption| adoption.is_unsettled(&self.data))
    }
}

impl Serialize for Work {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map([(&self.kind, &self.data)])
    }
}

impl<'de> Deserialize<'de> for Work {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let mut entries = BTreeMap::<String, Value>::deserialize(deserializer)?;
        match entries.pop_first() {
            Some((kind, data)) if entries.is_empty() => Ok(Self { kind, data }),
            _ => Err(D::Error::custom("work must be of exactly one kind")),
        }
    }
}
