//! Tests of reading and editing text.
#![allow(clippy::unwrap_used)]

mod fuzz;
mod json;
mod limits;
mod markdown;
mod text;
mod yaml;
