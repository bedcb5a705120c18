//! Integration tests.

mod bmad;
mod tasks;
mod flows;
