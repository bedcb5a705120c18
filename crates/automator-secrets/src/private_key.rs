//! Finds private keys in PEM, OpenSSH and PGP armour, also inside a string with `\n` for its line ends.

use std::ops::Range;

const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";
/// The shortest line of key material. Armour wraps its lines at 64 or 70 characters.
const FULL_LINE: usize = 60;

pub(crate) struct PrivateKey {
    pub(crate) range: Range<usize>,
    /// It holds key material, and not `...` or a variable.
    pub(crate) is_real: bool,
}

pub(crate) fn find(text: &str) -> Vec<PrivateKey> {
    text.match_indices(BEGIN).filter_map(|(start, _)| key_at(text, start)).collect()
}

fn key_at(text: &str, start: usize) -> Option<PrivateKey> {
    let (label, rest) = text[start + BEGIN.len()..].split_once(DASHES)?;
    if !label.contains("PRIVATE KEY") || label.contains('\n') {
        return None;
    }
    let body_start = text.len() - rest.len();
    let (body, after) = rest.split_once(DASHES).unwrap_or((rest, ""));
    let footer = format!("END {label}{DASHES}");
    if after.starts_with(&footer) {
        let end = body_start + body.len() + DASHES.len() + footer.len();
        // Code that names both lines may have anything between them, such as a long hash.
        let material: usize =
            body.split(|c| !is_base64(c)).map(str::len).filter(|&length| length >= FULL_LINE).sum();
        return Some(PrivateKey {
            range: start..end,
            is_real: material > 0 && material * 3 > body.len(),
        });
    }
    // The output of a command may be cut in the middle of a key.
    let body = body.split(|c| !is_base64(c) && !"\r\n\\".contains(c)).next()?.trim_end();
    (body.len() >= FULL_LINE)
        .then_some(PrivateKey { range: start..body_start + body.len(), is_real: false })
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}
