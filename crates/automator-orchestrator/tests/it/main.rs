//! The API as an embedder uses it.
#![allow(clippy::unwrap_used)]

mod own_kind;
