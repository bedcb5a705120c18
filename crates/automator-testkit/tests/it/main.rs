//! The kit itself, with a shell in place of the product.
#![allow(clippy::unwrap_used)]

mod agent;
mod model;
mod project;
