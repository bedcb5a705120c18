//! Tells from the name of a variable or an option whether its value is secret.

/// A name that holds one of these, or a word that ends in one, is secret.
const SECRET: &[&str] =
    &["secret", "password", "passwd", "passphrase", "token", "apikey", "credential", "credentials"];
/// These mean a secret only as the last word.
const SECRET_AT_END: &[&str] = &["key", "pass", "pwd", "pw", "pat", "auth", "salt"];
/// These mark a value that is published, or a key that unlocks nothing.
const PUBLIC: &[&str] = &["public", "publishable", "anon", "vite", "site"];
const OTHER_KEYS: &[&str] =
    &["cache", "config", "gpg", "idempotency", "partition", "primary", "project", "sort"];
/// A name that ends in one of these says something about a secret, such as where it is.
const ABOUT: &[&str] = &[
    "algorithm",
    "arn",
    "audience",
    "cmd",
    "command",
    "dir",
    "endpoint",
    "env",
    "expiration",
    "expiry",
    "field",
    "file",
    "header",
    "helper",
    "host",
    "id",
    "in",
    "issuer",
    "length",
    "limit",
    "mode",
    "name",
    "path",
    "prefix",
    "provider",
    "region",
    "store",
    "ttl",
    "type",
    "uri",
    "url",
    "user",
    "username",
    "version",
];

pub(crate) fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let Some((last, before)) = words.split_last() else { return false };
    if name == "pwd" || ABOUT.contains(last) || words.iter().any(|word| PUBLIC.contains(word)) {
        return false;
    }
    if words.iter().any(|word| SECRET.iter().any(|secret| word.ends_with(secret)))
        || name.contains("api_key")
    {
        return true;
    }
    SECRET_AT_END.contains(last) && !before.last().is_some_and(|kind| OTHER_KEYS.contains(kind))
}

/// Whether source code that sets this name to this value holds a credential. Code has many keys and
/// tokens that unlock nothing, so it asks more than [`is_secret`] does.
pub(crate) fn is_credential(name: &str, value: &str) -> bool {
    const KEYS: &[&str] =
        &["access", "account", "api", "encryption", "master", "private", "signing"];
    const TOKENS: &[&str] = &["access", "api", "auth", "bearer", "bot", "refresh"];
    let mut words = String::new();
    for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        words.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some('_'));
        words.push(letter.to_ascii_lowercase());
    }
    let mut from_last = words.rsplit(['_', '-', '.']);
    let (last, before) =
        (from_last.next().unwrap_or_default(), from_last.next().unwrap_or_default());
    let is_long = value.len() >= 20;
    is_secret(&words)
        && match last {
            "key" => is_long && (before == "secret" || KEYS.contains(&before)),
            "token" => is_long && TOKENS.contains(&before),
            "apikey" => is_long,
            "pass" | "pwd" => true,
            _ => {
                ["password", "passwd", "passphrase", "secret"].iter().any(|end| last.ends_with(end))
            }
        }
}
