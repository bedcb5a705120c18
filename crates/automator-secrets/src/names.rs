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
