//! Finds what is wrong with one key of a layer, so that the error can name it.

use std::sync::LazyLock;

use automator_text::{Diagnostic, shortened};
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::hint::choices;
use crate::{Policy, retired, tree};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Policy>().to_value()
});

/// The depth of the first unknown key on `path`, with its error.
pub(crate) fn unknown_key(path: &[&str]) -> Option<(usize, Diagnostic)> {
    let mut schema = &*SCHEMA;
    for (depth, key) in path.iter().enumerate() {
        let mut known = retired::keys_under(&path[..depth]);
        let (named, others) = (&schema["properties"], &schema["additionalProperties"]);
        schema = match named.get(key) {
            Some(inner) => inner,
            None if others.is_object() => others,
            None if known.contains(key) => &Value::Null,
            // A single value is wanted here, which is for `bad_value` to say.
            None if named.is_null() && known.is_empty() => return None,
            None => {
                let current = named.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
                if !named.is_null() {
                    known = current.collect();
                }
                let message = format!("unknown key `{}`", path[..=depth].join("."));
                return Some((depth + 1, Diagnostic::new(message).with_hint(choices(key, &known))));
            }
        };
    }
    None
}

/// Decodes a policy that holds only this value.
pub(crate) fn bad_value(path: &[&str], value: &Value) -> Option<Diagnostic> {
    let cause = match serde_json::from_value::<Policy>(tree::branch(path, value.clone())) {
        Err(error) => in_plain_words(&error.to_string()),
        // Serde would fill a struct's fields from a list, in order.
        Ok(_) if value.is_array() && wants_object(path) => "expected an object, not a list".into(),
        Ok(_) => return None,
    };
    let message = format!("bad value for `{}`: {}", path.join("."), shortened(&cause, 300));
    Some(Diagnostic::new(message).with_hint("correct it, or leave it out to get the default"))
}

/// Whether the policy has keys under `path`.
fn wants_object(path: &[&str]) -> bool {
    let schema = path.iter().fold(&*SCHEMA, |schema, key| {
        schema["properties"].get(key).unwrap_or(&schema["additionalProperties"])
    });
    schema["type"] == "object"
}

fn in_plain_words(cause: &str) -> String {
    let (found, wanted) = cause.rsplit_once(", expected ").unwrap_or((cause, ""));
    let wanted = match wanted {
        "" => return cause.to_owned(),
        "u32" | "u64" => "a whole number that is not negative",
        "f64" => "a number",
        "a boolean" => "true or false",
        "string or map" => "a word",
        "a sequence" => "a list",
        _ if wanted == "a map" || wanted.starts_with("struct ") => "an object",
        _ => wanted,
    };
    let prefixes = ["invalid type: ", "invalid value: ", "unknown variant "];
    let found = prefixes.iter().find_map(|prefix| found.strip_prefix(prefix)).unwrap_or(found);
    format!("expected {wanted}, not {found}")
}
