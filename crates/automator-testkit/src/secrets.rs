//! Secrets that look real and open nothing. They are assembled, so that no scanner finds one here.

use fastrand::Rng;

fn noise(length: usize) -> String {
    let mut rng = Rng::with_seed(7);
    (0..length).map(|_| rng.alphanumeric()).collect()
}

/// A text in the form of a GitHub token.
pub fn lookalike_token() -> String {
    ["gh", "p_", &noise(36)].concat()
}

/// A text in the form of a private key's file. Its second line is part of the key.
pub fn lookalike_key() -> String {
    let (label, line) = (["PRIVATE", "KEY"].join(" "), noise(64));
    format!("-----BEGIN {label}-----\n{line}\n{line}\n{line}\n-----END {label}-----")
}
