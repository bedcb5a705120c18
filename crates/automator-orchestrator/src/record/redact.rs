//! Takes secrets out of events, policies and errors.

use std::borrow::Cow;

use automator_core::Record;
use automator_policy::Policy;
use automator_secrets::Secrets;
use automator_text::Diagnostic;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Error;

/// The fields of an event that a run finds things by, or hands back to its workflow. A password that
/// is also part of a story's name must not change them. Every other field is redacted, also a new one.
const KEPT_IN_EVENTS: &[&str] = &[
    "actor",
    "agent",
    "answer",
    "baseline",
    "class",
    "commits",
    "detail",
    "ending",
    "event",
    "item",
    "items",
    "name",
    "saved_ref",
    "step",
    "stop",
    "time",
    "tries",
    "verdict",
    "when_spent",
    "worker",
];

pub(crate) fn redact_record(secrets: &Secrets, record: Record) -> Record {
    redacted(secrets, &record, KEPT_IN_EVENTS).unwrap_or(record)
}

/// `None` if the policy holds no secret.
pub(crate) fn redact_policy(secrets: &Secrets, policy: &Policy) -> Option<Policy> {
    redacted(secrets, policy, &[])
}

/// An error may quote a command, or what one printed.
pub(crate) fn redact_error(secrets: &Secrets, error: Error) -> Error {
    let whole = error.diagnostic();
    let Cow::Owned(message) = secrets.redact(whole.message()) else { return error };
    let mut redacted = Diagnostic::new(message);
    if let Some(path) = whole.path() {
        redacted = redacted.in_file(path);
    }
    if let Some(hint) = whole.hint() {
        redacted = redacted.with_hint(secrets.redact(hint));
    }
    match error {
        Error::Refused(_) => Error::Refused(redacted),
        Error::Failed(_) => Error::Failed(redacted),
    }
}

fn redacted<T: Serialize + DeserializeOwned>(
    secrets: &Secrets,
    whole: &T,
    kept: &[&str],
) -> Option<T> {
    let mut value = serde_json::to_value(whole).ok()?;
    if !redact_value(secrets, &mut value, kept) {
        return None;
    }
    serde_json::from_value(value).ok()
}

/// Says whether it changed anything.
fn redact_value(secrets: &Secrets, value: &mut Value, kept: &[&str]) -> bool {
    let mut has_changed = false;
    match value {
        Value::String(text) => {
            if let Cow::Owned(redacted) = secrets.redact(text) {
                (*text, has_changed) = (redacted, true);
            }
        }
        Value::Array(values) => {
            for value in values {
                has_changed |= redact_value(secrets, value, kept);
            }
        }
        Value::Object(fields) => {
            for (_, value) in fields.iter_mut().filter(|(name, _)| !kept.contains(&name.as_str())) {
                has_changed |= redact_value(secrets, value, kept);
            }
        }
        _ => {}
    }
    has_changed
}
