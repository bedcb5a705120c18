//! Integration tests.

mod tasks;
mod flows;
