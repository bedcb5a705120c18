//! The old tool's hashes and templates.

use md5::{Digest, Md5};

/// The old tool's hash: the first 8 hex digits of the MD5, with CRLF read as LF.
pub(crate) fn old_hash(text: &str) -> String {
    let digest = Md5::digest(text.replace("\r\n", "\n"));
    format!("{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}

/// Replaces each `{{name}}` that `value` knows. What is put in is never read again.
pub(crate) fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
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
