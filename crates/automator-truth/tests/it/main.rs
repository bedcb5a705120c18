//! Integration tests.

mod bmad;
mod checklists;
mod findings;
mod flows;
mod fuzz;
mod tasks;
mod tickets;
