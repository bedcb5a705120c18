//! Holds output against a published JSON Schema.
//!
//! A validator would let an undescribed field pass, since our schemas leave room for new ones.
//! That is the drift to catch, so this knows just the keywords that they use, and is stricter.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

/// Wants `value` to fit `docs/schemas/NAME.json`, with no field that it does not describe.
#[track_caller]
pub fn assert_fits_schema(name: &str, value: &Value) {
    let path = format!("{}/../../docs/schemas/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let schema: Value = serde_json::from_str(&fs::read_to_string(&path).expect(&path)).unwrap();
    if let Err(misfit) = fits(&schema, &schema, value) {
        panic!("{value}\ndoes not fit {name}.json: {misfit}\nsee `cargo xtask generate`");
    }
}

fn fits(root: &Value, schema: &Value, value: &Value) -> Result<(), String> {
    let described = described(root, schema, value)?;
    let mut fields = value.as_object().into_iter().flatten().map(|(name, _)| name);
    match fields.find(|name| !described.contains(name)) {
        Some(name) if schema != true => Err(format!("`{name}` is not described")),
        _ => Ok(()),
    }
}

/// Checks the value, and gives those of its fields that the schema describes.
fn described<'a>(
    root: &Value,
    schema: &Value,
    value: &'a Value,
) -> Result<BTreeSet<&'a String>, String> {
    check_itself(schema, value)?;
    let mut fields = BTreeSet::new();
    if let Some(pointer) = schema["$ref"].as_str() {
        fields.extend(described(root, root.pointer(&pointer[1..]).unwrap(), value)?);
    }
    for choices in ["oneOf", "anyOf"].iter().filter_map(|keyword| schema[keyword].as_array()) {
        let found = choices.iter().find_map(|choice| described(root, choice, value).ok());
        fields.extend(found.ok_or(format!("{value} is none of the choices"))?);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if let Some(schema) = schema["properties"].get(name).or(schema.get("additionalProperties"))
        {
            fits(root, schema, field).map_err(|misfit| format!("{name}: {misfit}"))?;
            fields.insert(name);
        }
    }
    for (index, item) in list(value).iter().enumerate() {
        if let Some(schema) = schema["prefixItems"].get(index).or(schema.get("items")) {
            fits(root, schema, item)?;
        }
    }
    Ok(fields)
}

fn check_itself(schema: &Value, value: &Value) -> Result<(), String> {
    let is_kind = |kind: &Value| match kind.as_str().unwrap() {
        "array" => value.is_array(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "null" => value.is_null(),
        "number" => value.is_number(),
        "object" => value.is_object(),
        _ => value.is_string(),
    };
    for (keyword, wanted) in schema.as_object().into_iter().flatten() {
        let holds = match keyword.as_str() {
            "type" if wanted.is_string() => is_kind(wanted),
            "type" => list(wanted).iter().any(is_kind),
            "const" => wanted == value,
            "enum" => list(wanted).contains(value),
            "required" => {
                list(wanted).iter().all(|name| value.get(name.as_str().unwrap()).is_some())
            }
            _ => true,
        };
        if !holds {
            return Err(format!("{value} breaks `{keyword}: {wanted}`"));
        }
    }
    Ok(())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
