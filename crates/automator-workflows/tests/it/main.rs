//! Integration tests.

mod flows;
mod tasks;
