//! The crate against hand-made projects.
#![allow(clippy::unwrap_used)]

mod copy;
mod environment;
mod install;
mod reach;
mod role;
mod scratch;
