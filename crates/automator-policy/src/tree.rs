//! JSON values as trees whose leaves are whatever is not an object with members.

use serde_json::{Map, Value};

/// The keys that lead to a value.
pub(crate) type Path<'a> = Vec<&'a str>;

pub(crate) fn leaves(tree: &Value) -> Vec<(Path<'_>, &Value)> {
    let mut found = Vec::new();
    for (key, value) in tree.as_object().into_iter().flatten() {
        let below = leaves(value);
        if below.is_empty() {
            found.push((vec![key.as_str()], value));
        }
        found.extend(
            below.into_iter().map(|(rest, leaf)| ([vec![key.as_str()], rest].concat(), leaf)),
        );
    }
    found
}

/// A tree with this one leaf.
pub(crate) fn branch(path: &[&str], leaf: Value) -> Value {
    path.iter().rfold(leaf, |inner, key| Value::Object(Map::from_iter([((*key).into(), inner)])))
}

/// Objects merge key by key; anything else replaces.
pub(crate) fn merge(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) => {
            for (key, value) in upper {
                merge(lower.entry(key).or_insert(Value::Null), value);
            }
        }
        (lower, upper) => *lower = upper,
    }
}
