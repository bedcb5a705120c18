//! Finds secrets in files, and takes them out of text.
//!
//! A secret is known by its value, which [`Secrets`] learns from the user's variables, or by its form, as a
//! provider's token, a private key or a strong password in source code is.
//! [`Secrets::find`] reports only what is very likely real, because each
//! finding stops a commit. [`Secrets::redact`] also takes what is doubtful, because that costs nothing.
//!
//! This crate reads neither files nor the environment, and asks no provider whether a token works.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod assignments;
mod key_file;
mod literals;
mod names;
mod paths;
mod private_key;
mod secrets;
mod tokens;
mod urls;
mod values;

pub use key_file::is_key_file;
pub use secrets::{Finding, Secrets};
pub use values::REDACTED;
