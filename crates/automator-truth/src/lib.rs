//! What BMAD projects, checklists, task folders and flow definitions say.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

pub mod bmad;
pub mod boxes;
pub mod checklists;
pub mod findings;
pub mod flows;
pub mod tasks;
pub mod tickets;
