//! Integration tests.

mod bmad;
mod flows;
mod fuzz;
mod tasks;
