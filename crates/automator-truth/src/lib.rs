//! What BMAD projects, task folders and flow definitions say.
