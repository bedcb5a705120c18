//! The crate against hand-made projects.
#![allow(clippy::unwrap_used)]

mod changes_checks;
mod copy;
mod environment;
mod find_checks;
mod install;
mod reach;
mod role;
mod scratch;
mod test_code;
mod unseen;
