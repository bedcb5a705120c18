use std::fmt;

use sha2::Digest as _;

/// The SHA-256 of a text. It is shown as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes a text, with CRLF read as LF so that a checkout on Windows changes nothing.
    pub fn of(text: &str) -> Self {
        Self(sha2::Sha256::digest(text.replace("\r\n", "\n")).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

/// The old tool's hash: the first 8 hex digits of the MD5.
pub(crate) fn short_md5(text: &str) -> String {
    hex(&md5::Md5::digest(text.replace("\r\n", "\n"))[..4])
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
