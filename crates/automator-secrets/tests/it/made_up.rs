//! Credentials that look real and are not.

/// Letters and digits that look random.
pub fn noise(length: usize) -> String {
    const ALPHABET: &[u8] = b"aB3cD4eF5gH6iJ7kL8mN9oP2qRsTuVwXyZ";
    (0..length).map(|index| char::from(ALPHABET[index * 7 % ALPHABET.len()])).collect()
}

pub fn token(prefix: &str, length: usize) -> String {
    format!("{prefix}{}", noise(length))
}

pub fn armour(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----")
}

pub fn private_key() -> String {
    armour("RSA PRIVATE KEY", &[noise(64), noise(64), noise(20)].join("\n"))
}
