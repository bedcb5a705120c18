use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use automator_text::Diagnostic;
use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// Far beyond any real need, and small enough to add to any time without overflow.
const LONGEST: SignedDuration = SignedDuration::from_hours(366 * 24);

/// A length of time above zero, written like `90s`, `2h` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeLimit(SignedDuration);

impl TimeLimit {
    pub(crate) fn minutes(minutes: i64) -> Self {
        Self(SignedDuration::from_mins(minutes))
    }

    /// The length.
    pub fn duration(self) -> Duration {
        self.0.unsigned_abs()
    }
}

impl FromStr for TimeLimit {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let cause = match text.trim().to_lowercase().parse::<SignedDuration>() {
            Ok(length) if length > LONGEST => "is longer than a year",
            Ok(length) if length.is_positive() => return Ok(Self(length)),
            Ok(_) => "must be more than zero",
            Err(_) => "is not a length of time such as `90s`, `2h` or `1h30m`",
        };
        Err(Diagnostic::new(format!("`{text}` {cause}")))
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{:#}", self.0).replace(' ', ""))
    }
}

impl TryFrom<String> for TimeLimit {
    type Error = Diagnostic;

    fn try_from(text: String) -> Result<Self, Diagnostic> {
        text.parse()
    }
}

impl From<TimeLimit> for String {
    fn from(limit: TimeLimit) -> Self {
        limit.to_string()
    }
}

impl JsonSchema for TimeLimit {
    fn schema_name() -> Cow<'static, str> {
        "TimeLimit".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": ["90s", "2h", "1h30m"]})
    }
}
