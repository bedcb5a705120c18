//! What BMAD projects, checklists, task folders and flow definitions say.

pub mod bmad;
pub mod boxes;
pub mod checklists;
pub mod findings;
pub mod flows;
pub mod tasks;
pub mod tickets;
