//! Tests of reading and editing text.
#![allow(clippy::unwrap_used)]

mod json;
mod markdown;
mod text;
mod yaml;
