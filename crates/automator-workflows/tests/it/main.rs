//! Integration tests.

mod bmad;
mod flows;
mod tasks;
