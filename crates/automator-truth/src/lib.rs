//! What BMAD projects, task folders and flow definitions say.

pub mod bmad;
pub mod boxes;
pub mod flows;
pub mod tasks;
