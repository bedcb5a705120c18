//! Integration tests.

mod bmad;
mod checklists;
mod flows;
mod fuzz;
mod tasks;
