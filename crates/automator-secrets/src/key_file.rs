//! Knows the files that are a credential as a whole.

use camino::Utf8Path;

use crate::{paths, private_key, values};

/// No credential is larger, so a larger file is not read.
const LARGEST: usize = 1 << 20;
const SSH_KEYS: &[&str] =
    &["id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"];

/// Whether the whole file is a credential, and not one that projects commit on purpose, such as a test's key.
///
/// `path` is relative to the project.
pub fn is_key_file(path: &Utf8Path, bytes: &[u8]) -> bool {
    if bytes.is_empty() || bytes.len() > LARGEST || paths::is_test_or_example(path) {
        return false;
    }
    let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension, "p12" | "pfx" | "jks" | "keystore") {
        return !name.contains("debug") && !name.contains("trust");
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    match name.as_str() {
        name if SSH_KEYS.contains(&name) => true,
        ".netrc" | "_netrc" => has_netrc_password(text),
        ".pgpass" => settings(text).any(|line| line.splitn(5, ':').nth(4).is_some_and(is_literal)),
        ".git-credentials" => text.contains('@'),
        ".npmrc" => has_literal(text, &["_authToken", "_auth", "_password"]),
        ".pypirc" => has_literal(text, &["password"]),
        _ if extension == "json" => is_service_account(text),
        _ => is_private_key(extension, text),
    }
}

fn is_private_key(extension: &str, text: &str) -> bool {
    // A key may come after its certificate. One in the middle of a source file does not make that file a key.
    let is_armour = text.starts_with("-----BEGIN ") || matches!(extension, "pem" | "key");
    text.starts_with("PuTTY-User-Key-File-") || (is_armour && !private_key::find(text).is_empty())
}

fn is_service_account(text: &str) -> bool {
    text.contains("\"service_account\"") && private_key::find(text).iter().any(|key| key.is_real)
}

fn has_netrc_password(text: &str) -> bool {
    let words: Vec<&str> = settings(text).flat_map(str::split_whitespace).collect();
    words.windows(2).any(|pair| pair[0] == "password" && is_literal(pair[1]))
}

fn has_literal(text: &str, names: &[&str]) -> bool {
    settings(text).filter_map(|line| line.split_once('=')).any(|(name, value)| {
        names.iter().any(|known| name.trim().ends_with(known)) && is_literal(value)
    })
}

fn settings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';']))
}

fn is_literal(value: &str) -> bool {
    let value = value.trim().trim_matches(['"', '\'']);
    !value.is_empty() && !values::is_reference(value)
}
