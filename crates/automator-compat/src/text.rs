//! The old tool's hashes and templates.

use md5::{Digest, Md5};

/// The old tool's hash: the first 8 hex digits of the MD5, with CRLF read as LF.
pub(crate) fn old_hash(text: &str) -> String {
    let digest = Md5::digest(text.replace("\r\n", "\n"));
    format!("{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}
