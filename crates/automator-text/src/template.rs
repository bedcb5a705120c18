/// Replaces each `{{name}}` that `value` knows. What is put in is never read again.
pub fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = template.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("}}").and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((text, rest)) => filled.extend([text.as_str(), rest]),
            None => filled.extend(["{{", part]),
        }
    }
    filled
}
